"""Gathers the chunks of one streamed completion into deltas and a reply."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from chat.engine.core.model import Delta, ModelError, Reply, StopReason, Usage, UsageSoFar
from chat.engine.core.parts import Part, Reasoning, Text, ToolCall
from chat.engine.core.reply_check import new_call_id
from chat.engine.providers.errors import from_event, unreadable
from chat.engine.providers.openai.reasoning import ReasoningFields
from chat.engine.providers.wire_json import dump, encodable, load_event, load_object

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
    raw: str = ""

    def take_delta(self) -> Delta:
        text, self.reported = "".join(self.pieces[self.reported :]), len(self.pieces)
        return Delta(self.index, self.kind, text, self.name)

    def part(self) -> Part:
        text = encodable("".join(self.pieces))
        if self.kind == "tool-call":
            return ToolCall(self.id or new_call_id(), self.name, text or "{}", self.raw)
        return Text(text) if self.kind == "text" else Reasoning(text, self.raw)

    def is_followed_by(self, call_id: str, name: str) -> bool:
        """Whether a delta at this call's index starts another call. Some servers use one index for all."""
        if not (name and self.name):
            return False
        if call_id and self.id:
            return call_id != self.id
        return name != self.name or (not self.id and load_object("".join(self.pieces)) is not None)


class Decoder:
    def __init__(self, model_id: str, so_far: UsageSoFar | None = None) -> None:
        self.so_far = so_far or UsageSoFar()
        self.reply: Reply | None = None  # Set by "[DONE]", and by nothing else.
        self._model_id = model_id
        self._parts: list[_Growing] = []
        self._open: dict[Hashable, _Growing] = {}
        self._changed: dict[int, _Growing] = {}
        self._reasoning = ReasoningFields()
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
        if usage := chunk.get("usage"):
            self.so_far.usage = _usage(usage)
            # A server that counts as it goes sends a count with each delta.
            self.so_far.has_output = bool(self._finish_reason) or not chunk.get("choices")
        if chunk.get("error"):
            raise from_event(chunk)
        self.so_far.has_begun = True
        for choice in (chunk.get("choices") or ())[:1]:
            delta = choice.get("delta") or {}
            # OpenAI shows no reasoning, and the others differ on its name.
            thought = delta.get("reasoning_content") or delta.get("reasoning") or ""
            if thought or delta.get("reasoning_details"):
                self._grow("reasoning", "reasoning").pieces.append(thought)
                self._reasoning.add(delta)
            if text := delta.get("content") or delta.get("refusal"):
                self._grow("text", "text").pieces.append(text)
            for call in delta.get("tool_calls") or ():
                self._extend_call(call)
            self._has_refused |= bool(delta.get("refusal"))
            self._finish_reason = choice.get("finish_reason") or self._finish_reason

    def _extend_call(self, call: dict[str, Any]) -> None:
        key, call_id, function = call.get("index"), str(call.get("id") or ""), call.get("function") or {}
        name = str(function.get("name") or "")
        if key in self._open and self._open[key].is_followed_by(call_id, name):
            del self._open[key]
        growing = self._grow(key, "tool-call")
        growing.id, growing.name = growing.id or call_id, growing.name or name
        if extra := call.get("extra_content"):  # Gemini's signature.
            growing.raw = dump({"extra_content": extra})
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
        if "reasoning" in self._open:
            self._open["reasoning"].raw = self._reasoning.raw()
        parts = tuple(growing.part() for growing in self._parts)
        return Reply(parts, reason, self.so_far.usage, self._model_id)


def _usage(usage: dict[str, Any]) -> Usage:
    details = usage.get("prompt_tokens_details") or {}
    read, written = int(details.get("cached_tokens") or 0), int(details.get("cache_write_tokens") or 0)
    prompt, completion, total = (
        int(usage.get(f"{n}_tokens") or 0) for n in ("prompt", "completion", "total")
    )
    # Gemini counts its thinking only in the total.
    return Usage(max(prompt - read - written, 0), max(completion, total - prompt), read, written)
