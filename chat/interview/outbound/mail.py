"""One email for each completed interview, to the addresses that staff set on its journey."""

import asyncio
from contextlib import suppress
from uuid import UUID

from django.core.mail import EmailMessage
from django.urls import NoReverseMatch, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from procrastinate import RetryStrategy
from procrastinate.contrib.django import app

from chat.agents import in_database
from chat.conf import setting
from chat.conversations import NotFound, locked
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.rows import Row
from chat.interview.models import Interview


def notify(interview: Interview) -> None:
    if interview.journey and interview.journey.recipients:
        send_notification.defer(conversation=str(interview.pk))


@app.task(name="interview.send_notification", retry=RetryStrategy(max_attempts=15, exponential_wait=2))
async def send_notification(conversation: str) -> None:
    unsent = Interview.objects.filter(pk=UUID(conversation), notified_at=None)
    if message := await in_database(lambda: _compose(unsent.first())):
        await asyncio.to_thread(message.send)
        await in_database(_mark_sent, UUID(conversation))


def _compose(interview: Interview | None) -> EmailMessage | None:
    """What the person wrote goes only in the plain-text body, never in a header."""
    if interview is None or interview.journey is None:
        return None
    sheet = sheet_of(interview)
    lines = [_line(row, interview) for row in sheet.settled]
    lines += [f"{value.label}\n{value.shown}" for value in sheet.all_derived()]
    try:
        path = reverse("admin:interview_journey_interview", args=[interview.journey_id, interview.pk])
    except NoReverseMatch:  # A project without the admin.
        path = interview.conversation.get_absolute_url()
    return EmailMessage(
        subject=_("Completed: %(title)s") % {"title": interview.version.title},
        body="\n\n".join([*lines, (setting("JOURNEY_URL") or "") + path]),
        to=interview.journey.recipients,
        # Fixed, so that a copy sent again after a crash is known for the same message.
        headers={"Message-ID": f"<{interview.pk}@journey.invalid>", "Auto-Submitted": "auto-generated"},
    )


def _line(row: Row, interview: Interview) -> str:
    return "\n".join([row.label, row.shown, *([row.exported(interview.pk)["url"]] if row.file_id else [])])


def _mark_sent(conversation_id: UUID) -> None:
    with suppress(NotFound), locked(conversation_id):
        Interview.objects.filter(pk=conversation_id).update(notified_at=timezone.now())
