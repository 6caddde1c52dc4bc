"""Removes an erased interview's quotes from these chats, and a deleted journey's chats."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models.signals import post_delete
from django.dispatch import receiver
from procrastinate.contrib.django import app

from chat import conversations
from chat.background import task
from chat.interview.models import Journey
from chat.interview.results import ChatCopies, interview_erased
from chat.interview.workspace.asking.access import AGENT_NAME, chats_about
from chat.interview.workspace.asking.boxes import interviews_in
from chat.interview.workspace.asking.tools import QUOTING_TOOLS

_COPIES = ChatCopies(QUOTING_TOOLS, interviews_in, agent=AGENT_NAME, keeps_title=True)


@receiver(interview_erased)
def forget_interview(interview_id: UUID, **details: Any) -> None:
    _COPIES.forget(interview_id)


@app.periodic(cron="49 * * * *")
@task("interview.forget_erased_quotes", queueing_lock="interview.forget_erased_quotes")
async def forget_erased_quotes(timestamp: int) -> None:
    await _COPIES.sweep()


@receiver(post_delete, sender=Journey)
def erase_chats(instance: Journey, **details: Any) -> None:
    for conversation_id in chats_about(instance.pk).order_by("pk").values_list("pk", flat=True):
        with suppress(conversations.NotFound):
            conversations.erase(conversation_id)
