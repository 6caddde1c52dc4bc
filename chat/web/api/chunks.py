"""Compares a growing reply with what a client has been sent, and yields the difference as chunks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from chat.engine.core.calls import Call, Cause, ToolState
from chat.web.api.parts import TEXT_TYPES, Json, card_text, is_shown, outcome, source_part
from chat.web.live.pieces import Piece, ShownMessage

_Place = tuple[str, int]  # A type of text, and which of that type it is. A retry may move its index.


@dataclass
class _SentText:
    id: str
    type: str
    text: str = ""
    is_open: bool = True


class ChunkWriter:
    def __init__(self) -> None:
        self.states: dict[str, ToolState] = {}  # Of calls, as the client knows them.
        self.depth = -1
        self.is_in_step = False
        self._is_stored = False
        self._texts: dict[_Place, _SentText] = {}
        self._step_calls: list[str] = []
        self._have_spoken: set[str] = set()
        self._numbers = count()

    def write(self, message: ShownMessage) -> Iterator[Json]:
        if message.depth > self.depth:
            yield from self._end_step()
            self.depth, self.is_in_step, self._is_stored, self._step_calls = message.depth, True, False, []
            yield {"type": "start-step"}
        is_growing, seen = message.depth == self.depth and not self._is_stored, Counter[str]()
        calls = {piece.index: piece.call for piece in message.pieces if piece.call and _is_run_here(piece)}
        for piece in message.pieces:
            if piece.call and is_shown(piece):
                if piece.call.id not in self.states and (text := card_text(piece)):
                    yield from _whole_text(f"{piece.call.id}-card", text)
                yield from self._call(piece.call)
            elif piece.kind == "prose" and piece.index in calls:
                yield from self._tools_words(calls[piece.index], piece.text)
            elif is_growing and (kind := TEXT_TYPES.get(piece.kind)):
                seen[kind] += 1
                yield from self._text((kind, seen[kind]), piece.text, is_whole=bool(message.stored))
        if is_growing and message.stored:
            self._is_stored = True
            for place in [place for place in self._texts if place[1] > seen[place[0]]]:
                yield from self._discard(place)
            self._texts = {}
            yield from map(source_part, message.sources)

    def finish(self) -> Iterator[Json]:
        is_settled = self._step_calls and all(self.states[call].is_final for call in self._step_calls)
        yield from self._end_step()
        if is_settled:  # A client posts again by itself while the last step ends on finished calls.
            yield {"type": "start-step"}
            yield {"type": "data-done", "data": {}}  # A client does not keep a step that is empty.
            yield {"type": "finish-step"}

    def _end_step(self) -> Iterator[Json]:
        for place in list(self._texts):
            yield from self._discard(place)
        if self.is_in_step:
            self.is_in_step = False
            yield {"type": "finish-step"}

    def _text(self, place: _Place, text: str, *, is_whole: bool) -> Iterator[Json]:
        """Yields the chunks that bring one text or reasoning part up to date.

        A retried step continues the part that was sent, for as long as its words are the same.
        """
        sent = self._texts.get(place)
        if sent and (sent.text.strip() == text.strip() or (sent.text.startswith(text) and not is_whole)):
            text = text if sent.is_open and text.startswith(sent.text) else sent.text
        elif sent and not (sent.is_open and text.startswith(sent.text)):
            yield from self._discard(place)
            sent = None
        if sent is None:
            for earlier in self._texts.values():
                yield from _close(earlier) if earlier.type == "reasoning" else ()
            sent = self._texts[place] = _SentText(f"{self.depth}-{next(self._numbers)}", place[0])
            yield {"type": f"{sent.type}-start", "id": sent.id}
        if more := text[len(sent.text) :]:
            sent.text = text
            yield {"type": f"{sent.type}-delta", "id": sent.id, "delta": more}
        if is_whole:
            yield from _close(sent)

    def _tools_words(self, call: Call, text: str) -> Iterator[Json]:
        """Yields the text of a tool's `says` argument, once the call has succeeded.

        The page withdraws that text if the call fails, but a client could not.
        """
        if call.state is ToolState.OUTPUT_AVAILABLE and call.id not in self._have_spoken:
            self._have_spoken.add(call.id)
            yield from _whole_text(call.id, text)

    def _discard(self, place: _Place) -> Iterator[Json]:
        """Closes a part, and tells the client that it no longer counts.

        The format cannot take a part back.
        """
        sent = self._texts.pop(place)
        yield from _close(sent)
        yield {"type": "data-discarded", "data": {"type": sent.type, "text": sent.text}}

    def _call(self, call: Call) -> Iterator[Json]:
        known, this = self.states.get(call.id), {"toolCallId": call.id}
        if known == call.state:
            return
        self.states[call.id] = call.state
        if known is None:
            self._step_calls.append(call.id)
            named = {**this, "toolName": call.name}
            yield {"type": "tool-input-start", **named}
            if call.cause in (Cause.INVALID, Cause.CUT_OFF):
                yield {"type": "tool-input-error", **named, "input": call.input or {}, **outcome(call)}
                return
            yield {"type": "tool-input-available", **named, "input": call.input}
        if call.approval and not call.approval.approved and known is not ToolState.APPROVAL_REQUESTED:
            yield {"type": "tool-approval-request", "approvalId": call.id, **this}
        if call.state.is_final:
            yield {"type": f"tool-{call.state}", **this, **outcome(call)}


def _is_run_here(piece: Piece) -> bool:
    return piece.tool is not None and piece.tool.function is not None


def _whole_text(part_id: str, text: str) -> Iterator[Json]:
    yield {"type": "text-start", "id": part_id}
    yield {"type": "text-delta", "id": part_id, "delta": text}
    yield {"type": "text-end", "id": part_id}


def _close(sent: _SentText) -> Iterator[Json]:
    if sent.is_open:
        sent.is_open = False
        yield {"type": f"{sent.type}-end", "id": sent.id}
