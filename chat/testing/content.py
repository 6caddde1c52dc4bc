"""Helpers for reading a request body, which the checker, the signatures and the cache share."""

from typing import Any

Json = dict[str, Any]

THINKING = ("thinking", "redacted_thinking")


def blocks_of(content: str | list[Json]) -> list[Json]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return content


def unmarked(block: Json) -> Json:
    return {name: value for name, value in block.items() if name != "cache_control"}
