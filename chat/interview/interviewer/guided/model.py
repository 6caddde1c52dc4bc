"""Guided mode as a model, so that the loop and the transcript treat its turns as they do Claude's."""

import json
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from chat.agents import ToolCall
from chat.ai import Delta, Reply, Request, Text
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.rows import Row
from chat.interview.expressions.piping import Escaping
from chat.interview.interviewer import record_tool
from chat.interview.interviewer.guided.turn import GuidedTurn
from chat.interview.interviewer.notices import take_unseen
from chat.interview.interviewer.question_card import question_card
from chat.interview.models import Interview

ID = "guided"
Part = Text | ToolCall


@dataclass(frozen=True)
class GuidedModel:
    """Makes the same calls as Claude would, from the interview as it stood when the step opened."""

    parts: tuple[Part, ...]
    id: str = ID

    @classmethod
    def of(cls, interview: Interview) -> "GuidedModel":
        turn = GuidedTurn(interview)
        for path, problem in interview.refused.items():
            turn.refuse(path, problem)
        for reply in interview.unrecorded:
            if not reply.get("has_files"):
                turn.take(reply["key"], reply["text"])
        if with_files := [reply["text"] for reply in interview.unrecorded if reply.get("has_files")]:
            turn.explain_files(came_with_words=any(with_files))
        return cls(tuple(_reply(turn)))

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        yield Reply(self.parts, "tool-calls")


def opening(interview: Interview) -> Sequence[Part]:
    sheet = sheet_of(interview)
    greeting = sheet.spec.greeting
    if sheet.spec.pipes_answers:
        greeting = sheet.walk.top.fill(greeting, Escaping.MARKDOWN)
    parts: list[Part] = [Text(greeting)] if greeting else []
    if sheet.askable:
        return [*parts, _card(sheet.askable[0], "")]
    notices = [notice.get(name) for notice in take_unseen(interview, None) for name in ("text", "help")]
    closing = _("Your answers are filled in already. Please look them over.") if sheet.rows else ""
    return [*parts, *(Text(text) for text in [*notices, closing] if text)]


def _reply(turn: GuidedTurn) -> list[Part]:
    row = turn.next_row()
    if row is None:
        return [_record(turn, say=turn.remark or _closing(turn))]
    card = _card(row, turn.remark, is_asked=row.path == turn.interview.asked_in_prose)
    if not turn.records:
        return [card]
    # A card is drawn before the answers beside it are stored. If those would change it, it waits a step.
    before = sheet_of(turn.interview)
    is_the_same = any(other.path == row.path for other in before.askable) and not row.place.needs
    if is_the_same and not any(passage.place.needs for passage in turn.sheet.walk.passages):
        return [_record(turn), card]
    return [_record(turn, say=turn.remark)] if turn.remark else [_record(turn)]


def _closing(turn: GuidedTurn) -> str:
    if turn.interview.status == Interview.Status.IN_PROGRESS or not turn.interview.unrecorded:
        return _("That’s everything. Please look over your answers.")
    return _("That’s updated.")


def _record(turn: GuidedTurn, **arguments: str) -> ToolCall:
    return _call(record_tool.NAME, {"answers": turn.records, **arguments})


def _card(row: Row, lead: str, *, is_asked: bool = False) -> ToolCall:
    arguments = {"lead": lead, "question": "" if is_asked else row.written, "fieldName": row.path}
    return _call(question_card.name, {name: text for name, text in arguments.items() if text})


def _call(name: str, arguments: dict[str, Any]) -> ToolCall:
    return ToolCall("", name, json.dumps(arguments, ensure_ascii=False))  # The engine gives it an id.
