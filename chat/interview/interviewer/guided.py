"""The server's own turns. They make the calls that Claude would, so a model can join at any point."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from chat.agents import ToolCall
from chat.ai import Reply, Text
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.interviewer import record_tool
from chat.interview.interviewer.actions import Action, Ask
from chat.interview.interviewer.events import Shown
from chat.interview.interviewer.notices import take_due_notices
from chat.interview.interviewer.question_card import question_card
from chat.interview.interviewer.state import Offer, State
from chat.interview.interviewer.transitions import carry_out
from chat.interview.models import Interview

ID = "guided"
Part = Text | ToolCall


def reply_for(action: Action) -> Reply:
    """Returns the reply that says what the policy has decided."""
    return Reply(_calls_for(action), "tool-calls", model=ID)


def opening(interview: Interview, state: State) -> Sequence[Part]:
    sheet = sheet_of(interview)
    parts: list[Part] = [Text(sheet.greeting)] if sheet.greeting else []
    if sheet.askable:
        return [*parts, _card(state, sheet.askable[0].path)]
    carry_out(interview, Shown(""))  # Which raises the alerts that the prefilled answers call for.
    notices = [notice.get(name) for notice in take_due_notices(interview) for name in ("text", "help")]
    closing = _("Your answers are filled in already. Please look them over.") if sheet.rows else ""
    has_private = bool(sheet.spec.outline.private)  # One of which may be piped into a notice.
    return [*parts, *(Text(text, private=has_private) for text in [*notices, closing] if text)]


def _calls_for(action: Action) -> tuple[ToolCall, ...]:
    state = action.state
    receipts = [_record(state)] if state.receipts else []
    match action.next:
        case Ask(path):
            return (*receipts, _card(state, path, lead=state.remark))
        case Offer(path=path, is_private=is_private):
            card = _card(state, path, lead=state.remark)
            return (*receipts, replace(card, private=card.private or is_private))
    return (_record(state, say=state.remark or _closing(state)),)


def _closing(state: State) -> str:
    if not state.has_reviewed:
        return _("That’s everything. Please look over your answers.")
    return _("That’s updated.") if state.stored_this_turn else _("Nothing has changed.")


def _record(state: State, **arguments: str) -> ToolCall:
    """Returns a call that shows the receipts. Its answers, stored already, are for a model to read."""
    rows = [row for path in state.receipts if (row := state.sheet.row(path))]
    answers = [
        {"key": row.path, "said": row.answer.said}
        | ({"value": row.shown} if row.answer.value is not None else {"state": row.answer.state})
        for row in rows
        if row.answer
    ]
    is_private = state.reply_is_private or any(row.is_private for row in rows)
    return _call(record_tool.NAME, {"answers": answers, **arguments}, is_private=is_private)


def _card(state: State, path: str, *, lead: str = "") -> ToolCall:
    row = state.sheet.row(path)
    question = row.written if row and path != state.asked_in_prose else ""
    arguments = {"lead": lead, "question": question, "fieldName": path}
    is_private = bool((row and row.is_private) or (lead and state.reply_is_private))
    given = {name: text for name, text in arguments.items() if text}
    return _call(question_card.name, given, is_private=is_private)


def _call(name: str, arguments: dict[str, Any], *, is_private: bool) -> ToolCall:
    """Returns a call with no id, which the engine gives it."""
    return ToolCall("", name, json.dumps(arguments, ensure_ascii=False), private=is_private)
