"""Small conversions of text that several parts of the interview share."""

import hashlib
import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Replaces NUL and lone surrogates, which Postgres refuses, with U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def digest(secret: str) -> str:
    """Returns the hash under which a link's secret is stored."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def whole_number(text: str) -> int | None:
    """Reads an id or a count from a form. None unless it is a number that Postgres can hold."""
    return int(text) if text.isdecimal() and len(text) < 18 else None
