"""A message as the templates see it. A stored message and a draft take the same shape."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from pydantic_core import from_json

from chat.engine.agents.agent import Agent
from chat.engine.agents.cards import Card
from chat.engine.agents.mcp.question_form import QuestionForm
from chat.engine.core.calls import Call, Cause, Question, ToolState, waits_its_turn
from chat.engine.core.parts import File, Post, Reasoning, Source, Text, ToolCall
from chat.engine.core.text import clean
from chat.engine.core.tools import Tool
from chat.engine.events.types import Draft
from chat.models import Message
from chat.models import ToolCall as CallRow
from chat.web.live.markdown import render, without_outside_links

_GENERIC_TEMPLATE = "chat/cards/tool.html"


@dataclass(slots=True)
class Piece:
    kind: Literal["said", "prose", "reasoning", "call", "file", "post"]
    index: int
    text: str = ""
    call: Call | None = None
    tool: Tool | None = None
    file: File | None = None
    post: Post | None = None
    outside_links: bool = True
    is_waiting: bool = False  # For an earlier call of its step.

    @property
    def html(self) -> SafeString:
        return self.restrict(render(self.text))

    def restrict(self, html: str) -> SafeString:
        return SafeString(html) if self.outside_links else without_outside_links(html)

    @property
    def template(self) -> str:
        """The template that draws this call.

        A card's own template draws every state, as does that of a tool with `says` that needs no approval.
        Any other tool gets the generic template, and its own draws only the result. So does a call that is
        waiting for its turn, or was skipped.
        """
        if self.is_waiting or (self.call and self.call.cause is Cause.SKIPPED):
            return _GENERIC_TEMPLATE
        draws_all = self.tool and (
            self.tool.function is None or (self.tool.says and not self.tool.needs_approval)
        )
        return (draws_all and self.tool and self.tool.template) or _GENERIC_TEMPLATE

    @property
    def tool_title(self) -> str:
        return self.call.name.replace("_", " ") if self.call else ""

    @property
    def progress(self) -> str:
        if self.call and self.call.progress and self.call.progress.text:
            return self.call.progress.text
        if self.tool and self.tool.progress and self.call and self.call.input is not None:
            with suppress(LookupError, ValueError, AttributeError, TypeError):
                return _(self.tool.progress).format_map(self.call.input)[:200]
        return _("Using %(name)s…") % {"name": self.tool_title}

    @property
    def arguments(self) -> list[tuple[str, Any]]:
        given = self.call.input if self.call and self.call.input else {}
        return [(name, value) for name, value in given.items() if value is not None]

    @property
    def questions(self) -> list[tuple[Question, QuestionForm, list[str]]]:
        """What the tool has asked, each with its form and its answer in words."""
        asked = [(one, QuestionForm(schema=one.schema)) for one in (self.call.questions if self.call else ())]
        return [(question, form, form.in_words(question.answer or {})) for question, form in asked]

    @property
    def form(self) -> Any:
        if isinstance(self.tool, Card) and self.call and self.call.input is not None:
            return self.tool.form(shown=self.call.input)
        return None


@dataclass(slots=True)
class ShownMessage:
    depth: int
    role: str
    pieces: list[Piece]
    stored: Message | None = None
    siblings: Sequence[int] = field(default_factory=list)  # The ids of this and its alternatives.

    @property
    def sources(self) -> list[Source]:
        return [part for part in self.stored.parts if isinstance(part, Source)] if self.stored else []

    @property
    def has_posts(self) -> bool:
        return self.stored is not None and any(isinstance(part, Post) for part in self.stored.parts)

    @property
    def position(self) -> int:
        assert self.stored
        return self.siblings.index(self.stored.pk) + 1

    @property
    def previous(self) -> int | None:
        return self.siblings[self.position - 2] if self.position > 1 else None

    @property
    def next(self) -> int | None:
        return self.siblings[self.position] if self.position < len(self.siblings) else None


def show_message(
    message: Message, rows: Sequence[CallRow], agent: Agent, *, with_reasoning: bool
) -> ShownMessage:
    calls = {row.call_id: row.as_call() for row in rows}
    pieces: list[Piece] = []
    for index, part in enumerate(message.parts):
        match part:
            case Text():
                pieces.append(Piece("said" if message.role == "user" else "prose", index, part.text))
            case Post() if part.source != "event":
                pieces.append(Piece("post", index, part.text, post=part))
            case File() if not part.from_tool:
                pieces.append(Piece("file", index, part.name, file=part))
            case Reasoning() if with_reasoning:
                pieces.append(Piece("reasoning", index, part.text))
            case ToolCall():
                call = calls[part.id]
                tool = agent.find_tool(call.name)
                if agent.calls_in_order and waits_its_turn(call, list(calls.values())):
                    pieces.append(Piece("call", index, call=call, tool=tool, is_waiting=True))
                else:
                    arguments = call.input if call.state is not ToolState.OUTPUT_ERROR else None
                    pieces += _call_pieces(index, call, tool, arguments)
    return ShownMessage(message.depth, message.role, _visible(pieces, agent), message)


def show_draft(draft: Draft, agent: Agent, *, with_reasoning: bool) -> ShownMessage:
    pieces: list[Piece] = []
    for index, part in draft.parts.items():
        if part.kind == "text":
            pieces.append(Piece("prose", index, part.text))
        elif part.kind == "reasoning" and with_reasoning:
            pieces.append(Piece("reasoning", index, part.text))
        elif part.kind == "tool-call":
            call = Call("", clean(part.tool), state=ToolState.INPUT_STREAMING)
            tool = agent.find_tool(part.tool)
            pieces += _call_pieces(
                index, call, tool, _read_partial(part.text) if tool and tool.says else None
            )
    return ShownMessage(draft.depth, "assistant", _visible(pieces, agent))


def _call_pieces(index: int, call: Call, tool: Tool | None, arguments: Any) -> Iterator[Piece]:
    said = arguments.get(tool.says) if tool and isinstance(arguments, dict) else None
    prose = [Piece("prose", index, said)] if isinstance(said, str) else []
    shown = [Piece("call", index, call=call, tool=tool)]
    # A card's words lead up to it; a server tool's words follow from what it did.
    yield from prose + shown if isinstance(tool, Card) else shown + prose


def _read_partial(arguments: str) -> Any:
    try:
        return from_json(arguments, allow_partial="trailing-strings")
    except (ValueError, TypeError):
        return None


def _visible(pieces: list[Piece], agent: Agent) -> list[Piece]:
    for piece in pieces:
        piece.outside_links = agent.outside_links
    return [piece for piece in pieces if piece.call or (piece.text and not piece.text.isspace())]
