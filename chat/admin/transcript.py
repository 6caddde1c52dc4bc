"""A whole conversation as staff read it: what the person saw, and what went on behind it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chat.admin.labels import CAUSES, ENDINGS
from chat.engine.agents.agent import Agent
from chat.engine.agents.ask_user import ask_user
from chat.engine.core.calls import Call, ToolState
from chat.engine.core.parts import Note, Post, ToolCall
from chat.engine.transcript import reading
from chat.models import Conversation, Message
from chat.web.live.pieces import Piece, show_message


@dataclass(frozen=True)
class ShownCall:
    call: Call
    arguments: str  # As the model wrote them.
    is_question: bool
    is_waiting: bool
    kind = "call"

    @property
    def input(self) -> str:
        return self.arguments if self.call.input is None else _pretty(self.call.input)

    @property
    def output(self) -> str:
        return self.call.output if isinstance(self.call.output, str) else _pretty(self.call.output)

    @property
    def cause(self) -> str:
        return str(CAUSES.get(self.call.cause, self.call.cause)) if self.call.cause else ""


@dataclass(frozen=True)
class Entry:
    message: Message
    notes: Sequence[str]
    pieces: Sequence[Piece | ShownCall]
    run_number: int | None


def transcript_context(conversation: Conversation, agent: Agent) -> dict[str, Any]:
    runs = list(conversation.runs.order_by("pk").prefetch_related("incidents"))
    numbers: dict[int | None, int] = {run.pk: number for number, run in enumerate(runs, 1)}
    messages = list(conversation.messages.order_by("pk").prefetch_related("calls"))
    turns = [_entry(message, agent, numbers.get(message.run_id)) for message in messages]
    return {
        "turns": [turn for turn in turns if turn.message.current],
        "branches": _chains([turn for turn in turns if not turn.message.current]),
        "waiting": reading.waiting(conversation),
        "runs": [(run, ENDINGS.get(run.ending, run.ending)) for run in runs],
        "incident_count": sum(len(run.incidents.all()) for run in runs),
        "models": sorted({message.model for message in messages if message.model}),
        "tools": [(spec, _pretty(spec.schema)) for spec in conversation.setup.specs],
    }


def _entry(message: Message, agent: Agent, run_number: int | None) -> Entry:
    notes = [part.text for part in message.parts if isinstance(part, Note)]
    notes += [
        part.as_note().text for part in message.parts if isinstance(part, Post) and part.source == "event"
    ]
    pieces = show_message(message, list(message.calls.all()), agent, with_reasoning=True).pieces
    return Entry(message, notes, [_with_detail(piece, message) for piece in pieces], run_number)


def _with_detail(piece: Piece, message: Message) -> Piece | ShownCall:
    part, call = message.parts[piece.index], piece.call
    if call is None or not isinstance(part, ToolCall):
        return piece
    is_question = call.name == ask_user.name and call.state is not ToolState.OUTPUT_ERROR
    return ShownCall(call, part.arguments, is_question, piece.is_waiting)


def _chains(turns: Sequence[Entry]) -> list[list[Entry]]:
    """Groups turns, given oldest first, into chains in which each turn is the child of the one before."""
    by_last: dict[int | None, list[Entry]] = {}
    for turn in turns:
        by_last[turn.message.pk] = [*by_last.pop(turn.message.parent_id, []), turn]
    return list(by_last.values())


def _pretty(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
