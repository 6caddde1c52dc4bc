"""Removes an erased interview's answers from the chats that read them."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.dispatch import receiver
from procrastinate.contrib.django import app

from chat.agents import in_database
from chat.background import task
from chat.conversations import Conversation, NotFound, locked, redact
from chat.editor.tools.interviews import find_interviews, interviews_in, read_interview
from chat.interview.results import interview_erased, which_are_erased

_READERS = [find_interviews.name, read_interview.name]


@receiver(interview_erased)
def forget_interview(interview_id: UUID, **details: Any) -> None:
    """Redacts each chat that read the interview, in the transaction that erases it."""
    for conversation_id in _chats(calls__for_model__contains=str(interview_id)):
        _redact_if_needed(conversation_id)


@app.periodic(cron="47 * * * *")
@task("editor.forget_erased_interviews", queueing_lock="editor.forget_erased_interviews")
async def forget_erased_interviews(timestamp: int) -> None:
    """Redacts the chats whose interviews went with no signal: under an earlier release, or by SQL."""
    for conversation_id in await in_database(list, _chats()):
        await in_database(_redact_if_needed, conversation_id)


def _chats(**filters: str) -> "QuerySet[Conversation, UUID]":
    # Only users have editor chats. Saying so lets Postgres pass over the calls of every guest's interview.
    chats = Conversation.objects.filter(user__isnull=False, calls__name__in=_READERS, **filters)
    # In one order, so that two erasures cannot deadlock.
    return chats.order_by("pk").values_list("pk", flat=True).distinct()


def _redact_if_needed(conversation_id: UUID) -> None:
    # Checked first with no lock, since taking it moves a chat to the top of its owner's list.
    if _first_erased_reading(Conversation(pk=conversation_id)):
        with suppress(NotFound), locked(conversation_id) as conversation:
            if call_id := _first_erased_reading(conversation):
                redact(conversation, since=call_id)


def _first_erased_reading(conversation: Conversation) -> str | None:
    """Returns the id of the first call that gave the model answers from an interview that is now erased."""
    calls = conversation.calls.filter(name__in=_READERS).order_by("pk")
    readings = {call.call_id: interviews_in(call.for_model) for call in calls if call.for_model}
    erased = which_are_erased({each for read in readings.values() for each in read})
    return next((call_id for call_id, read in readings.items() if read & erased), None)
