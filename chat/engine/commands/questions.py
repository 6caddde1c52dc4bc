"""Answers what a tool asked the person in the middle of a call."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from chat.engine.access.visitors import Visitor
from chat.engine.agents.mcp.question_form import QuestionForm
from chat.engine.core.text import clean
from chat.engine.errors import Conflict, NotFound, Refusal
from chat.engine.runs.lifecycle import ensure_run
from chat.engine.transcript import history, reading
from chat.engine.transcript.locking import locked_for


def answer_question(
    visitor: Visitor, conversation_id: UUID, *, call_id: str, number: int, data: Mapping[str, Any]
) -> None:
    """Records the answer to a call's question, counted from 1. The first answer stands."""
    with locked_for(visitor, conversation_id) as conversation:
        row = reading.find_call(conversation, clean(call_id))
        if row is None or not 0 < number <= len(row.questions):
            raise NotFound(_("There is no such card in this conversation."))
        call, answer = row.as_call(), None
        question = call.questions[number - 1]
        if not data.get("skip"):
            form = QuestionForm(data, schema=question.schema)
            if not form.is_valid():
                raise Refusal(form.problem)
            answer = form.answer
        if question.action in ("accept", "decline"):
            if question.answer != answer:
                raise Conflict(_("This card already has another answer, which was kept."))
            return
        if question is not call.open_question or not row.message.current:
            raise Conflict(_("This card has closed. You can type your answer instead."))
        call.answer("decline" if answer is None else "accept", answer)
        history.save_call(conversation, call)
        ensure_run(conversation)
