"""Simulates the prompt cache, by exact prefix. Nothing expires, and a token is four characters of JSON."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from chat.engine.core.model import Usage
from chat.testing.content import Json, blocks_of, unmarked

MIN_TOKENS = 512
_LOOK_BACK = 20


def count_tokens(text: str) -> int:
    return -(-len(text) // 4)


class PromptCache:
    def __init__(self) -> None:
        self._stored: set[bytes] = set()

    def use(self, body: Json) -> Usage:
        digest = hashlib.sha256(body["model"].encode())
        prefixes: list[tuple[bytes, int]] = []
        markers: list[int] = []
        total = 0
        for context, block in _blocks(body):
            text = json.dumps(unmarked(block), ensure_ascii=False)
            digest.update(f"{context}{text}".encode())
            total += count_tokens(text)
            if block.get("cache_control"):
                markers.append(len(prefixes))
            prefixes.append((digest.digest(), total))
        if body.get("cache_control"):
            markers.append(len(prefixes) - 1)

        nearby = (prefix for at in markers for prefix in prefixes[max(at - _LOOK_BACK, 0) : at + 1])
        read = max((tokens for key, tokens in nearby if key in self._stored), default=0)
        marked = dict(prefixes[at] for at in markers if prefixes[at][1] >= MIN_TOKENS)
        self._stored.update(marked)
        written = max(marked.values(), default=read) - read
        return Usage(input_tokens=total - read - written, cache_read_tokens=read, cache_write_tokens=written)


def _blocks(body: Json) -> Iterator[tuple[Any, Json]]:
    for block in [*body.get("tools", []), *blocks_of(body.get("system", []))]:
        yield "", block
    settings = [body.get(name) for name in ("tool_choice", "thinking", "output_config")]
    for message in body["messages"]:
        for block in blocks_of(message["content"]):
            yield (message["role"], settings), block
