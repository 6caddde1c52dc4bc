"""Gathers the chunks of one streamed completion into deltas and a reply."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from chat.engine.core.model import Delta, ModelError, Reply, StopReason, Usage
from chat.engine.core.parts import Part, Reasoning, Text, ToolCall
from chat.engine.providers.errors import from_event, unreadable
from chat.engine.providers.wire_json import dump, encodable, load_event

Kind = Literal["text", "reasoning", "tool-call"]

_STOP_REASONS: dict[str, StopReason] = {
    "stop": "end",
    "tool_calls": "end",
    "length": "length",
    "content_filter": "refusal",
}


@dataclass(slots=True)
class _Growing:
    index: int
    kind: Kind
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    reported: int = 0

    def take_delta(self) -> Delta:
        text, self.reported = "".join(self.pieces[self.reported :]), len(self.pieces)
        return Delta(self.index, self.kind, text, self.name)

    def part(self) -> Part:
        text = encodable("".join(self.pieces))
        if self.kind == "tool-call":
            return ToolCall(self.id, self.name, text or "{}")
        return Text(text) if self.kind == "text" else Reasoning(text)


class Decoder:
    def __init__(self, model_id: str) -> None:
        self.reply: Reply | None = None  # Set by "[DONE]", and by nothing else.
        self._model_id = model_id
        self._parts: list[_Growing] = []
        self._open: dict[Hashable, _Growing] = {}
        self._changed: dict[int, _Growing] = {}
        self._usage = Usage()
        self._finish_reason = ""
        self._has_refused = False

    def feed(self, events: Iterable[str]) -> list[Delta]:
        try:
            for data in events:
                if data.strip() == "[DONE]":
                    self.reply = self._finish()
                elif self.reply is None and data:
                    self._handle(load_event(data))
            deltas = [growing.take_delta() for growing in self._changed.values()]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise unreadable(error) from error
        self._changed.clear()
        return deltas

    def _handle(self, chunk: dict[str, Any]) -> None:
        if chunk.get("error"):
            raise from_event(chunk)
        if usage := chunk.get("usage"):
            self._usage = _usage(usage)
        for choice in (chunk.get("choices") or ())[:1]:
            delta = choice.get("delta") or {}
            # OpenAI shows no reasoning, and the others differ on its name.
            if text := delta.get("reasoning_content") or delta.get("reasoning"):
                self._grow("reasoning", "reasoning").pieces.append(text)
            if text := delta.get("content") or delta.get("refusal"):
                self._grow("text", "text").pieces.append(text)
            for call in delta.get("tool_calls") or ():
                self._extend_call(call)
            self._has_refused |= bool(delta.get("refusal"))
            self._finish_reason = choice.get("finish_reason") or self._finish_reason

    def _extend_call(self, call: dict[str, Any]) -> None:
        key, call_id, function = call.get("index"), str(call.get("id") or ""), call.get("function") or {}
        if call_id and key in self._open and self._open[key].id not in ("", call_id) and function.get("name"):
            del self._open[key]  # Some servers give every call the same index.
        growing = self._grow(key, "tool-call")
        growing.id, growing.name = growing.id or call_id, growing.name or str(function.get("name") or "")
        if arguments := function.get("arguments"):
            growing.pieces.append(arguments if isinstance(arguments, str) else dump(arguments))

    def _grow(self, key: Hashable, kind: Kind) -> _Growing:
        if key not in self._open:
            self._open[key] = _Growing(len(self._parts), kind)
            self._parts.append(self._open[key])
        growing = self._changed[self._open[key].index] = self._open[key]
        return growing

    def _finish(self) -> Reply:
        if self._finish_reason in ("", "error"):
            raise ModelError("connection", "The stream ended without finishing the message.")
        reason = "refusal" if self._has_refused else _STOP_REASONS.get(self._finish_reason, "other")
        if reason == "end" and any(growing.kind == "tool-call" for growing in self._parts):
            reason = "tool-calls"
        return Reply(tuple(growing.part() for growing in self._parts), reason, self._usage, self._model_id)


def _usage(usage: dict[str, Any]) -> Usage:
    details = usage.get("prompt_tokens_details") or {}
    read, written = int(details.get("cached_tokens") or 0), int(details.get("cache_write_tokens") or 0)
    fresh = max(int(usage.get("prompt_tokens") or 0) - read - written, 0)
    return Usage(fresh, int(usage.get("completion_tokens") or 0), read, written)
