import json
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from chat.agents import ToolCall
from chat.ai import Delta, Reply, Request, Text
from chat.interview.interviewer import record_tool
from chat.interview.interviewer.guided.turn import GuidedTurn
from chat.interview.interviewer.question_card import question_card
from chat.interview.models import Interview, Question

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
        for reply in interview.unrecorded:
            if not reply.get("has_files"):
                turn.take(reply["key"], reply["text"])
        if with_files := [reply["text"] for reply in interview.unrecorded if reply.get("has_files")]:
            turn.explain_files(came_with_words=any(with_files))
        return cls(tuple(_reply(turn)))

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        yield Reply(self.parts, "tool-calls")


def opening(greeting: str, question: Question | None) -> Sequence[Part]:
    parts: list[Part] = [Text(greeting)] if greeting else []
    if question is None:
        return [*parts, Text(_("Your answers are filled in already. Please look them over."))]
    return [*parts, _card(question, "") if question.card_options else Text(question.question)]


def _reply(turn: GuidedTurn) -> list[Part]:
    question = turn.next_question()
    if question is None:
        return [_record(turn, say=turn.remark or _closing(turn))]
    if question.card_options:
        return [*([_record(turn)] if turn.records else []), _card(question, turn.remark)]
    asks_already = turn.doubted is question and turn.remark_asks
    say = turn.remark if asks_already else f"{turn.remark}\n\n{question.question}".strip()
    return [_record(turn, next=question.key, say=say)]


def _closing(turn: GuidedTurn) -> str:
    if turn.interview.status == Interview.Status.IN_PROGRESS or not turn.interview.unrecorded:
        return _("That’s everything. Please look over your answers.")
    return _("That’s updated.")


def _record(turn: GuidedTurn, **arguments: str) -> ToolCall:
    return _call(record_tool.NAME, {"answers": turn.records, **arguments})


def _card(question: Question, lead: str) -> ToolCall:
    arguments = {
        "question": question.question,
        "options": question.card_options[:6],
        "multiSelect": question.multi,
        "fieldName": question.key,
    }
    return _call(question_card.name, {"lead": lead, **arguments} if lead else arguments)


def _call(name: str, arguments: dict[str, Any]) -> ToolCall:
    return ToolCall("", name, json.dumps(arguments, ensure_ascii=False))  # The engine gives it an id.
