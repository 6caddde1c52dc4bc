"""Erasing an interview: at the respondent's wish, or when its journey's retention period has passed."""

from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.db.models.signals import post_delete
from django.dispatch import Signal, receiver
from django.utils import timezone
from procrastinate.contrib.django import app

from chat import conversations
from chat.agents import in_database
from chat.background import task
from chat.conversations import NotFound, Visitor, locked, locked_for
from chat.interview.answers import recent_sheets
from chat.interview.answers.answer_sheet import interview_of
from chat.interview.answers.beginning import interviews_of
from chat.interview.models import Interview, Journey, Version

PREVIEW_DAYS = 7
WAITING_DAYS = 1
_BATCH = 50

# Sent with `interview_id`, in the transaction that erases it, to apps that have copied its answers.
interview_erased = Signal()


@receiver(post_delete, sender=Interview)
def _announce(instance: Interview, **details: Any) -> None:
    """Sends `interview_erased` however the row went, be it with its conversation or with its user."""
    recent_sheets.forget(instance.pk)
    interview_erased.send(Interview, interview_id=instance.pk)


def erase_own(visitor: Visitor, conversation_id: UUID) -> None:
    """Erases the visitor's interview, and their others on the journey unless it is for shared devices."""
    with locked_for(visitor, conversation_id) as conversation:
        interview = interview_of(conversation)
        theirs = interviews_of(visitor, interview.version.journey_id)
        others = (
            list(theirs.filter(version__resume=True).values_list("pk", flat=True))
            if interview.version.resume and not interview.version.is_preview
            else []
        )
        conversations.remove(conversation)
    for other in others:
        with suppress(NotFound):
            conversations.erase(other)


@app.periodic(cron="41 * * * *")
@task("interview.apply_retention", queueing_lock="journey.retention")
async def apply_retention(timestamp: int) -> None:
    while await in_database(erase_expired):
        pass


def erase_expired() -> int:
    """Erases a batch, and returns its size. The period runs from the last thing that happened in each."""
    now = timezone.now()
    previews_before = now - timedelta(days=PREVIEW_DAYS)
    expired = Q(journey=None, conversation__updated_at__lt=previews_before)
    # A message that no worker has read yet is a sign of a person too.
    never_begun = Q(journey=None, version__number__isnull=False, conversation__inputs=None)
    expired |= never_begun & Q(conversation__updated_at__lt=now - timedelta(days=WAITING_DAYS))
    for journey in Journey.objects.exclude(retention_days=None):
        before = now - timedelta(days=journey.retention_days or 0)
        expired |= Q(journey=journey, conversation__updated_at__lt=before)
        # An unused link holds prefilled answers too.
        is_old = Q(expires_at__lt=before) | Q(expires_at=None, created_at__lt=before)
        is_being_mailed = Q(invitee__due_at__isnull=False) | Q(invitee__mailed_at__gte=before)
        journey.personal_links.filter(is_old, interview=None).exclude(is_being_mailed).delete()
    batch = list(Interview.objects.filter(expired).values_list("pk", flat=True)[:_BATCH])
    for conversation_id in batch:
        with suppress(NotFound), locked(conversation_id) as conversation:
            if Interview.objects.filter(
                expired, pk=conversation_id
            ).exists():  # They may just have come back.
                conversations.remove(conversation)
    Version.objects.filter(number=None, interviews=None, created_at__lt=previews_before).delete()
    return len(batch)
