"""Sends the invitations and reminders that are due, one at a time, at the site's rate.

What is due is in `Invitee.due_at`, so no job holds any state. A crash can repeat only the mail in flight.
"""

import time
from asyncio import sleep
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from procrastinate.contrib.django import app

from chat.agents import in_database
from chat.background import MailFailure, pause_after, send_email, task
from chat.conf import setting
from chat.interview.invitations.letters import in_language_for, letter_for
from chat.interview.models import Interview, Invitee, Journey, Mailing
from chat.interview.text import digest

_LOCK = "journey.invitations"  # The queue runs one job with a lock at a time, over all its workers.
_TAKEN_FOR = timedelta(seconds=45)  # A mail whose sender has died is due again after this.
_UNSENT_LIST_DAYS = 1


def seconds_between_mails() -> float:
    rate = setting("JOURNEY_INVITATIONS_PER_MINUTE")
    return 60 / rate if rate else 0.0


def wake_sender() -> None:
    send_due.configure(lock=_LOCK).defer()


@app.periodic(cron="* * * * *", lock=_LOCK, queueing_lock=_LOCK)
@task("interview.send_invitations")
async def send_due(timestamp: int = 0) -> None:
    while invitee := await in_database(_take_next):
        began = time.monotonic()
        if email := await in_database(_email_for, invitee):
            # Fixed, so that a copy sent again after a crash is known for the same message.
            name = digest(f"{invitee.secret} {invitee.mails_sent}")[:32]
            failure = await send_email(invitee.email, **email, message_id=f"<{name}@journey.invalid>")
            await in_database(_record, invitee, failure)
            await sleep(seconds_between_mails() - (time.monotonic() - began))


@app.periodic(cron="43 * * * *")
@task("interview.forget_unsent_lists")
async def forget_unsent_lists(timestamp: int) -> None:
    before = timezone.now() - timedelta(days=_UNSENT_LIST_DAYS)
    await in_database(Mailing.objects.filter(created_at__lt=before, invitees=None).delete)


@transaction.atomic
def _take_next() -> Invitee | None:
    due = Invitee.objects.filter(due_at__lte=timezone.now()).order_by("due_at")
    pk = due.select_for_update(no_key=True, skip_locked=True).values_list("pk", flat=True).first()
    if pk is None:
        return None
    rows = Invitee.objects.filter(pk=pk)
    invitee = (
        rows.select_related("address", "mailing__journey__published").defer("mailing__journey__draft").get()
    )
    # It counts as failed until it is recorded, so that a mail which always ends its job comes less often.
    wait = _TAKEN_FOR * 2 ** min(invitee.failures, 16)
    rows.update(due_at=timezone.now() + wait, failures=invitee.failures + 1)
    return invitee


def _email_for(invitee: Invitee) -> Mapping[str, Any] | None:
    """Returns the mail, or else puts it off or drops it."""
    journey, row = invitee.mailing.journey, Invitee.objects.filter(pk=invitee.pk)
    has_finished = Interview.objects.filter(
        personal_link=invitee.pk, status=Interview.Status.COMPLETED
    ).exists()
    if has_finished or invitee.address.has_opted_out:
        row.update(due_at=None, problem="")
    elif journey.state is Journey.State.SCHEDULED:
        row.update(due_at=journey.opens_at, failures=invitee.failures)
    elif not journey.is_open:
        row.update(
            due_at=None,
            problem="" if invitee.mails_sent else _("The journey had closed before this was sent."),
        )
    else:
        with in_language_for(invitee):
            return letter_for(invitee).as_email()
    return None


@transaction.atomic
def _record(invitee: Invitee, failure: MailFailure | None) -> None:
    row, now = Invitee.objects.filter(pk=invitee.pk, mails_sent=invitee.mails_sent), timezone.now()
    if failure:
        pause = None if failure.is_permanent else pause_after(invitee.failures + 1)
        due_at = now + timedelta(seconds=pause) if pause else None
        # Unless its mail was stopped meanwhile.
        row.exclude(due_at=None).update(due_at=due_at, failures=invitee.failures + 1, problem=failure.problem)
        return
    # From this mail, and not from the first, so that reminders do not bunch up after an outage.
    days = [0, *invitee.mailing.reminder_days][invitee.mails_sent : invitee.mails_sent + 2]
    due_at = now + timedelta(days=days[1] - days[0]) if len(days) == 2 else None
    row.exclude(due_at=None).update(due_at=due_at)
    row.update(mailed_at=now, mails_sent=invitee.mails_sent + 1, failures=0, problem="")
