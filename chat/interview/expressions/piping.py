"""Puts answers into words: "You said {pain}". Doubled braces, `{{pain}}`, stand for themselves."""

import re
from collections.abc import Callable
from enum import Enum, auto
from urllib.parse import quote

from chat.interview.expressions.syntax import PATH, Reference

_PIPE = re.compile(rf"\{{\{{({PATH})\}}\}}|\{{({PATH})\}}")
_LONGEST = 500
_MARKDOWN = re.compile(r"[!-/:-@\[-`{-~]")


class Escaping(Enum):
    """What the words are, which decides how a person's own words are kept inert in them."""

    TEXT = auto()
    MARKDOWN = auto()
    URL = auto()

    def escape(self, text: str) -> str:
        if self is Escaping.URL:
            return quote(text, safe="")
        line = " ".join(text.split())
        line = line if len(line) <= _LONGEST else f"{line[: _LONGEST - 1]}…"
        return _MARKDOWN.sub(r"\\\g<0>", line) if self is Escaping.MARKDOWN else line


def piped_in(text: str) -> list[Reference]:
    return [Reference.to(found[2]) for found in _PIPE.finditer(text) if found[2]]


def has_braces(text: str) -> bool:
    return _PIPE.search(text) is not None


def fill(text: str, words_for: Callable[[Reference], str]) -> str:
    return _PIPE.sub(lambda found: words_for(Reference.to(found[2])) if found[2] else found[0][1:-1], text)


def escape_braces(text: str) -> str:
    """Returns words in which nothing will be taken for a pipe."""
    return re.sub(rf"\{{{PATH}\}}", r"{\g<0>}", text)
