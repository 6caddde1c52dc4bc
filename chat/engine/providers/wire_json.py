"""JSON that a request can carry. Python reads NaN, 1e999 and lone surrogates; an API reads none of them."""

import json
import math
from typing import Any

from pydantic_core import from_json

_MAX_DEPTH = 64


def encodable(text: str) -> str:
    """Joins the halves of a surrogate pair and replaces lone ones. Unlike `clean`, it keeps NUL."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def dump(value: Any) -> str:
    return json.dumps(_sendable(value, 0), ensure_ascii=False, separators=(",", ":"))


def load_event(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError:  # `from_json` is faster, but refuses half of a surrogate pair.
        return json.loads(text)


def load_object(text: str) -> dict[str, Any] | None:
    """Parses a JSON object. Returns None if the text is not one, or is nested too deeply."""
    try:
        value = _sendable(json.loads(text), 1)  # As deep as it will be inside its block.
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _sendable(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return encodable(value)
    if depth > _MAX_DEPTH:
        raise ValueError(f"JSON is nested more than {_MAX_DEPTH} deep.")
    if isinstance(value, dict):
        return {encodable(key): _sendable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_sendable(item, depth + 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
