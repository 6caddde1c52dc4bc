"""Cleaning for text on its way in, and quoting for text on its way to a model."""

import json
import re
from typing import Any

from pydantic_core import to_jsonable_python

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_INVISIBLE = re.compile(r"[\s\u00ad\u200b-\u200f\u2060\ufeff]*")


def clean(text: str) -> str:
    """Replaces NUL and lone surrogates, which Postgres and UTF-8 refuse, with U+FFFD."""
    if (text.isascii() and "\x00" not in text) or not _UNSTORABLE.search(text):
        return text
    # Through UTF-16, so that two halves of a pair that arrived apart are joined rather than replaced.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\x00", "\ufffd")


def clean_json(value: Any) -> Any:
    match value:
        case str():
            return clean(value)
        case dict():
            return {clean_json(key): clean_json(item) for key, item in value.items()}
        case list() | tuple():
            return [clean_json(item) for item in value]
    return value


def to_storable(value: Any) -> Any:
    """Converts whatever a developer's code returns (dates, decimals, models and the like) to clean JSON."""
    return clean_json(to_jsonable_python(clean_json(value), by_alias=True, inf_nan_mode="null"))


def is_blank(text: str) -> bool:
    return _INVISIBLE.fullmatch(text) is not None


def whole_number(text: str) -> int | None:
    """Parses text as a whole number. Returns None if it is not one, or might be too large for Postgres."""
    return int(text) if text.isdecimal() and len(text) < 18 else None


def quote(value: Any) -> str:
    """Returns the value as JSON with angle brackets escaped, so that people's words cannot close a note."""
    return json.dumps(value, ensure_ascii=False).replace("<", "\\u003c").replace(">", "\\u003e")
