"""Plays a turn as the events of the Messages API."""

import asyncio
import json
import re
import secrets
from collections.abc import AsyncGenerator, Iterator
from dataclasses import replace

from chat.engine.core.model import Usage
from chat.engine.providers.errors import STATUS_OF_TYPE
from chat.testing.cache import count_tokens
from chat.testing.content import Json
from chat.testing.signals import Hold
from chat.testing.signatures import Signer
from chat.testing.turns import (
    Block,
    Drop,
    ErrorEvent,
    HttpError,
    Piece,
    Stall,
    Thinking,
    ToolUse,
    Truncate,
    Turn,
)

Fault = HttpError | Drop | Stall | Truncate

_WORD = re.compile(r"\s*\S+|\s+")
_WIRE_STOP_REASONS = {
    "end": "end_turn",
    "tool-calls": "tool_use",
    "length": "max_tokens",
    "paused": "pause_turn",
}


class Playback:
    def __init__(self, turn: Turn, body: Json, usage: Usage, *, prose_as_thinking: bool) -> None:
        self._turn, self._body, self._usage = turn, body, turn.usage or usage
        self._pieces = _hide_prose(turn.pieces) if prose_as_thinking else list(turn.pieces)
        self._signer = Signer(body)
        self._index = -1
        self._is_in_text = False
        self._output_tokens = 0
        self.reported = Usage()  # By the events so far.

    async def play(self) -> AsyncGenerator[Json | Fault, None]:
        """Yields events. A fault is the last thing yielded, and is the caller's to carry out."""
        for item in self._message():
            if isinstance(item, Hold):
                await item.keep()
                continue
            yield item
            if self._turn.pace and isinstance(item, dict) and item["type"] == "content_block_delta":
                await asyncio.sleep(self._turn.pace)

    def _message(self) -> Iterator[Json | Hold | Fault]:
        pieces = list(self._pieces)
        while pieces and isinstance(first := pieces[0], Hold | HttpError | Drop | Stall):
            yield first
            if not isinstance(pieces.pop(0), Hold):
                return
        message = {"id": f"msg_{secrets.token_hex(12)}", "type": "message", "role": "assistant"}
        self.reported = replace(self._usage, output_tokens=1)
        usage = _wire_usage(self.reported)
        start = {**message, "model": self._body["model"], "content": [], "stop_reason": None, "usage": usage}
        yield {"type": "message_start", "message": start}
        yield {"type": "ping"}
        for piece in pieces:
            if isinstance(piece, ErrorEvent):
                yield {"type": "error", "error": {"type": piece.type, "message": piece.message}}
                return
            if isinstance(piece, Fault):
                yield piece
                return
            yield from self._content(piece)
        yield from self._end_text()
        yield from self._ending()

    def _content(self, piece: str | Thinking | ToolUse | Block | Hold) -> Iterator[Json | Hold]:
        if isinstance(piece, Hold):
            yield piece
        elif isinstance(piece, str):
            if not self._is_in_text:
                self._is_in_text = True
                yield self._start({"type": "text", "text": ""})
            yield from self._deltas("text_delta", "text", piece)
        else:
            yield from self._end_text()
            if isinstance(piece, Thinking):
                yield from self._thinking(piece)
            elif isinstance(piece, ToolUse):
                yield from self._tool_use(piece)
            elif piece.content.get("type") == "redacted_thinking":
                yield self._start({"data": self._signer.sign(""), **piece.content})
            else:
                yield self._start(dict(piece.content))
            yield {"type": "content_block_stop", "index": self._index}

    def _thinking(self, piece: Thinking) -> Iterator[Json | Hold]:
        text = piece.text if self._body.get("thinking", {}).get("display") == "summarized" else ""
        yield self._start({"type": "thinking", "thinking": "", "signature": ""})
        yield from self._deltas("thinking_delta", "thinking", text)
        if piece.hold:
            yield piece.hold
        yield self._delta({"type": "signature_delta", "signature": self._signer.sign(text)})

    def _tool_use(self, piece: ToolUse) -> Iterator[Json | Hold]:
        call_id = piece.id or f"toolu_{secrets.token_hex(12)}"
        text = piece.input
        if not isinstance(text, str):
            text = json.dumps(dict(text), ensure_ascii=False)
        yield self._start({"type": "tool_use", "id": call_id, "name": piece.name, "input": {}})
        yield from self._deltas("input_json_delta", "partial_json", text[: len(text) // 2])
        if piece.hold:
            yield piece.hold
        yield from self._deltas("input_json_delta", "partial_json", text[len(text) // 2 :])

    def _ending(self) -> Iterator[Json]:
        has_calls = any(isinstance(piece, ToolUse) for piece in self._pieces)
        stop = self._turn.stop or ("tool-calls" if has_calls else "end")
        output_tokens = self._usage.output_tokens if self._turn.usage else self._output_tokens
        self.reported = replace(self.reported, output_tokens=output_tokens)
        searches = sum(isinstance(p, Block) and p.content.get("name") == "web_search" for p in self._pieces)
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": _WIRE_STOP_REASONS.get(stop, stop), "stop_sequence": None},
            "usage": {"output_tokens": output_tokens, "server_tool_use": {"web_search_requests": searches}},
        }
        yield {"type": "message_stop"}

    def _end_text(self) -> Iterator[Json]:
        if self._is_in_text:
            self._is_in_text = False
            yield {"type": "content_block_stop", "index": self._index}

    def _start(self, block: Json) -> Json:
        self._index += 1
        return {"type": "content_block_start", "index": self._index, "content_block": block}

    def _deltas(self, kind: str, field: str, text: str) -> Iterator[Json]:
        self._output_tokens += count_tokens(text)
        return (self._delta({"type": kind, field: word}) for word in _WORD.findall(text))

    def _delta(self, delta: Json) -> Json:
        return {"type": "content_block_delta", "index": self._index, "delta": delta}


def error_response(error: HttpError) -> tuple[Json, dict[str, str]]:
    """Returns the body and the headers that the API would send for this error."""
    fallback = "api_error" if error.status >= 500 else "invalid_request_error"
    kind = next((name for name, status in STATUS_OF_TYPE.items() if status == error.status), fallback)
    paths = {"paths": list(error.paths)} if error.paths else {}
    details = {"details": {"error_code": error.code, **paths}} if error.code else {}
    headers = {} if error.retry_after is None else {"retry-after": str(error.retry_after)}
    return {"type": "error", "error": {"type": kind, "message": error.message, **details}}, headers


def _hide_prose(pieces: tuple[Piece, ...]) -> list[Piece]:
    last_call = max((at for at, piece in enumerate(pieces) if isinstance(piece, ToolUse)), default=0)
    return [Thinking() if isinstance(p, str) and at < last_call else p for at, p in enumerate(pieces)]


def _wire_usage(usage: Usage) -> Json:
    return {
        "input_tokens": usage.input_tokens,
        "cache_creation_input_tokens": usage.cache_write_tokens,
        "cache_read_input_tokens": usage.cache_read_tokens,
        "output_tokens": usage.output_tokens,
    }
