"""Removes an interview's answers from the chats that read them, once it is erased or any is made private."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.dispatch import receiver
from procrastinate.contrib.django import app

from chat.background import task
from chat.editor.tools.interviews import find_interviews, interviews_in, read_interview
from chat.interview.results import ChatCopies, interview_erased, made_private

_COPIES = ChatCopies([find_interviews.name, read_interview.name], interviews_in)


@receiver(interview_erased)
def forget_interview(interview_id: UUID, **details: Any) -> None:
    _COPIES.forget(interview_id)


@receiver(made_private)
def forget_private_answers(interviews: QuerySet[Any], **details: Any) -> None:
    _COPIES.forget_all(interviews)


@app.periodic(cron="47 * * * *")
@task("editor.forget_erased_interviews", queueing_lock="editor.forget_erased_interviews")
async def forget_erased_interviews(timestamp: int) -> None:
    await _COPIES.sweep()
