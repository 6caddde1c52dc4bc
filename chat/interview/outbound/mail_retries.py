"""Keeps track of the tries to send an email to staff, be it about one interview or a digest."""

from collections.abc import Callable
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet

from chat.background import MailFailure, pause_after
from chat.interview.models.notifications import Email

EmailT = TypeVar("EmailT", bound=Email)


def record_try(
    row: QuerySet[EmailT], ticket: int, failure: MailFailure | None, enqueue: Callable[[EmailT, int], None]
) -> None:
    """Stores how a try went. If another is due, calls `enqueue` with the email and the seconds to wait."""
    with transaction.atomic():
        email = row.select_for_update().first()
        if email is None or (failure and email.ticket != ticket):
            return
        if failure is None:
            email.status, email.problem = Email.Status.SENT, ""
        else:
            email.failures, email.problem = email.failures + 1, failure.problem
            if not failure.is_permanent and (pause := pause_after(email.failures)):
                enqueue(email, pause)
                return
            email.status = Email.Status.FAILED
        email.save()


def start_again(row: QuerySet[EmailT], enqueue: Callable[[EmailT, int], None]) -> None:
    """Enqueues the email with new retries, unless it has been sent meanwhile."""
    with transaction.atomic():
        for email in row.select_for_update().exclude(status=Email.Status.SENT):
            email.status, email.failures, email.problem = Email.Status.PENDING, 0, ""
            enqueue(email, 0)
