"""Removes an erased interview's answers from the chats that read them."""

from typing import Any
from uuid import UUID

from django.dispatch import receiver
from procrastinate.contrib.django import app

from chat.background import task
from chat.editor.tools.interviews import find_interviews, interviews_in, read_interview
from chat.interview.results import ChatCopies, interview_erased

_COPIES = ChatCopies([find_interviews.name, read_interview.name], interviews_in)


@receiver(interview_erased)
def forget_interview(interview_id: UUID, **details: Any) -> None:
    _COPIES.forget(interview_id)


@app.periodic(cron="47 * * * *")
@task("editor.forget_erased_interviews", queueing_lock="editor.forget_erased_interviews")
async def forget_erased_interviews(timestamp: int) -> None:
    await _COPIES.sweep()
