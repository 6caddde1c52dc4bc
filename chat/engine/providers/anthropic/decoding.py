"""Gathers the events of one streamed message into deltas and a reply."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal

from chat.engine.core.model import Delta, ModelError, Reply, StopReason, UsageSoFar
from chat.engine.core.parts import Opaque, Part, Reasoning, Text, ToolCall
from chat.engine.providers.anthropic.encoding import THINKING_TYPES, Block
from chat.engine.providers.anthropic.sources import sources_in
from chat.engine.providers.errors import from_event, unreadable
from chat.engine.providers.tool_calls import valid_tool_name
from chat.engine.providers.wire_json import dump, encodable, load_event, load_object

_KINDS: dict[str, Literal["text", "reasoning", "tool-call"]] = {
    "text": "text",
    "thinking": "reasoning",
    "redacted_thinking": "reasoning",
    "tool_use": "tool-call",
}
_TEXT_FIELDS = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}
_STOP_REASONS: dict[str | None, StopReason] = {
    "end_turn": "end",
    "stop_sequence": "end",
    "tool_use": "tool-calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "paused",
    "refusal": "refusal",
}
_USAGE_FIELDS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
}


@dataclass(slots=True)
class _Growing:
    index: int
    block: Block
    pieces: list[str] = field(default_factory=list)
    reported: int = 0
    is_closed: bool = False

    def take_delta(self) -> Delta | None:
        text = "".join(self.pieces[self.reported :])
        self.reported = len(self.pieces)
        kind = _KINDS.get(self.block["type"])
        return Delta(self.index, kind, text, self.block.get("name") or "") if kind else None

    def part(self) -> Part:
        block, text = self.block, encodable("".join(self.pieces))
        if block["type"] == "text":
            return Text(text, dump({**block, "text": text}))
        if block["type"] == "thinking":
            return Reasoning(text, dump({**block, "thinking": text}) if block.get("signature") else "")
        if block["type"] in THINKING_TYPES:
            return Reasoning("", dump(block))
        if block["type"] != "tool_use":
            return Opaque(self._with_input(text) if text else dump(block))
        name, arguments = block.get("name") or "", text or dump(block.get("input") or {})
        raw = self._with_input(arguments) if name == valid_tool_name(name) else ""
        return ToolCall(str(block.get("id") or ""), name, arguments, raw)

    def _with_input(self, arguments: str) -> str:
        value = load_object(arguments)
        return "" if value is None else dump({**self.block, "input": value})


class Decoder:
    def __init__(self, model_id: str, so_far: UsageSoFar | None = None) -> None:
        self.so_far = so_far or UsageSoFar()
        self.reply: Reply | None = None  # Set by `message_stop`, and by nothing else.
        self._model_id = model_id
        self._blocks: dict[int, _Growing] = {}
        self._changed: dict[int, _Growing] = {}
        self._stop_reason: str | None = None

    def feed(self, events: Iterable[str]) -> list[Delta]:
        """Takes the data of events that arrived together. Returns one delta for each part that grew."""
        try:
            for data in events:
                if self.reply is None and data:
                    self._handle(load_event(data))
            deltas = [delta for growing in self._changed.values() if (delta := growing.take_delta())]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise unreadable(error) from error
        self._changed.clear()
        return deltas

    def _handle(self, event: dict[str, Any]) -> None:
        match event.get("type"):
            case "content_block_delta":
                self._extend(self._blocks[event["index"]], event["delta"])
            case "content_block_start":
                self._start(event["index"], event["content_block"])
            case "content_block_stop":
                self._blocks[event["index"]].is_closed = True
            case "message_start":
                self.so_far.has_begun = True
                self._count(event["message"].get("usage") or {})
            case "message_delta":
                self._stop_reason = event["delta"].get("stop_reason") or self._stop_reason
                self._count(event.get("usage") or {})
                self.so_far.has_output = bool(self._stop_reason and event.get("usage"))
            case "message_stop":
                self.reply = self._finish()
            case "error":
                raise from_event(event)

    def _start(self, wire_index: int, block: Block) -> None:
        if wire_index in self._blocks:
            raise ValueError(f"block {wire_index} started twice")
        last = next(reversed(self._blocks.values()), None)
        # Citations cut a sentence into blocks, so a run of text blocks is one part.
        goes_on = last is not None and last.block["type"] == block["type"] == "text"
        growing = _Growing(last.index + (not goes_on) if last else 0, block)
        if block["type"] in ("text", "thinking") and block.get(block["type"]):
            growing.pieces.append(block[block["type"]])
        if block["type"] == "server_tool_use" and block.get("name") == "web_search":
            self.so_far.web_searches += 1  # The API's own count comes only at the end.
        self._blocks[wire_index] = self._changed[id(growing)] = growing

    def _extend(self, growing: _Growing, delta: dict[str, Any]) -> None:
        block = growing.block
        if name := _TEXT_FIELDS.get(delta["type"]):
            if text := delta[name]:
                growing.pieces.append(text)
                self._changed[id(growing)] = growing
        elif delta["type"] == "signature_delta":
            block["signature"] = (block.get("signature") or "") + delta["signature"]
        elif delta["type"] == "citations_delta":
            block["citations"] = [*(block.get("citations") or ()), delta["citation"]]

    def _count(self, usage: dict[str, Any]) -> None:
        counts = {
            ours: usage[name] for name, ours in _USAGE_FIELDS.items() if isinstance(usage.get(name), int)
        }
        self.so_far.usage = replace(self.so_far.usage, **counts)  # The counts are cumulative.
        if isinstance(searches := (usage.get("server_tool_use") or {}).get("web_search_requests"), int):
            self.so_far.web_searches = searches

    def _finish(self) -> Reply:
        if self._stop_reason == "schema_enforcement_failed":
            raise ModelError("garbled", "The reply did not fit its schema (schema_enforcement_failed).")
        reason = _STOP_REASONS.get(self._stop_reason, "other")
        calls = [growing for growing in self._blocks.values() if growing.block["type"] == "tool_use"]
        if self._stop_reason == "end_turn" and calls and all(call.is_closed for call in calls):
            reason = "tool-calls"
        elif reason == "tool-calls" and not calls:
            reason = "end"
        blocks = self._blocks.values()
        parts = [_joined(list(run)) for _, run in groupby(blocks, key=lambda growing: growing.index)]
        parts += sources_in([growing.block for growing in blocks])
        usage, searches = self.so_far.usage, self.so_far.web_searches
        return Reply(tuple(parts), reason, usage, self._model_id, web_searches=searches)


def _joined(run: list[_Growing]) -> Part:
    if len(run) == 1:
        return run[0].part()
    texts = [encodable("".join(growing.pieces)) for growing in run]
    blocks = [{**growing.block, "text": text} for growing, text in zip(run, texts, strict=True)]
    return Text("".join(texts), dump({"run": blocks}))
