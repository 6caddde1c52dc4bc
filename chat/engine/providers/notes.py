"""Wire formats have no role for the server's notes, so they travel as tagged text in the person's turn."""

import re

_TAG_START = re.compile(r"<(?=[\s/\u00ad\u200b-\u200f\u2060\ufeff]*note\b)", re.IGNORECASE)


def wrap_note(text: str) -> str:
    return f"<note>{defuse(text)}</note>"


def defuse(text: str) -> str:
    """Escapes `<note>` tags, so that the text cannot open or close a note."""
    return _TAG_START.sub("&lt;", text)
