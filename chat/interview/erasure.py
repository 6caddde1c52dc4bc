"""Erasing an interview: at the respondent's wish, or when its journey's retention period has passed."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from procrastinate.contrib.django import app

from chat.conversation import housekeeping
from chat.conversation.database import in_database, locked, locked_for
from chat.conversation.errors import NotFound
from chat.conversation.visitors import Visitor
from chat.interview.commands import interview_of
from chat.interview.models import Interview, Journey, Version

PREVIEW_DAYS = 7
_BATCH = 50


def erase_own(visitor: Visitor, conversation_id: UUID) -> None:
    with locked_for(visitor, conversation_id) as conversation:
        interview_of(conversation)
        housekeeping.remove(conversation)


@app.periodic(cron="41 * * * *")
@app.task(name="interview.apply_retention", queueing_lock="retention")
async def apply_retention(timestamp: int) -> None:
    while await in_database(erase_expired):
        pass


def erase_expired() -> int:
    """Erases a batch, and returns its size. The period runs from the last thing that happened in each."""
    now = timezone.now()
    previews_before = now - timedelta(days=PREVIEW_DAYS)
    expired = Q(journey=None, conversation__updated_at__lt=previews_before)
    for journey in Journey.objects.exclude(retention_days=None):
        before = now - timedelta(days=journey.retention_days or 0)
        expired |= Q(journey=journey, conversation__updated_at__lt=before)
        # An unused link holds prefilled answers too.
        journey.personal_links.filter(interview=None, expires_at__lt=before).delete()
    batch = list(Interview.objects.filter(expired).values_list("pk", flat=True)[:_BATCH])
    for conversation_id in batch:
        with suppress(NotFound), locked(conversation_id) as conversation:
            if Interview.objects.filter(
                expired, pk=conversation_id
            ).exists():  # They may just have come back.
                housekeeping.remove(conversation)
    Version.objects.filter(number=None, interviews=None, created_at__lt=previews_before).delete()
    return len(batch)
