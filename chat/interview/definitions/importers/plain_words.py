"""Fits the words of a format that has no markup into a journey's fields."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.source import Source, quoted
from chat.interview.expressions.piping import escape_braces
from chat.interview.reading.text import comparable

Words = dict[str, str]  # By language code, the main language first. One that is not known has the code "".

_ADDRESS_OR_MARK = re.compile(r"(https?://[^\s<>]+)|[\\`*_\[\]<~|]|&(?=#?\w+;)|^[#>=]|^-(?=[- ]*$)", re.M)


def one_line(text: str) -> str:
    return escape_braces(" ".join(text.split()))


def as_markdown(text: str) -> str:
    """Returns Markdown that shows the text as it is."""
    text = "\n".join(line.strip() for line in text.split("\n"))
    return escape_braces(_ADDRESS_OR_MARK.sub(lambda found: found[1] or f"\\{found[0]}", text))


def main_text(words: Words) -> str:
    return next(iter(words.values()), "")


def changed(words: Words, change: Callable[[str], str]) -> Words:
    return {code: change(text) for code, text in words.items()}


def joined(parts: Iterable[Words], separator: str) -> Words:
    """Joins the parts in each language. One that lacks a language gives its main text."""
    parts = [part for part in parts if main_text(part)]
    codes = dict.fromkeys(code for part in parts for code in part)
    return {code: separator.join(part.get(code) or main_text(part) for part in parts) for code in codes}


def for_file(words: Words, limit: int, source: Source | None = None) -> str | Words:
    """Returns the words as a journey file has them. If any are cut, that is a loss of the `source`."""
    if source and any(len(text) > limit for text in words.values()):
        source.lose(_("Its words are cut at %(limit)s characters.") % {"limit": f"{limit:,}"})
    cut = changed(words, lambda text: shorten(text, limit))
    return cut if len(cut) > 1 else main_text(cut)


def title_and_help(field: str, title: Words, help: Words, source: Source) -> dict[str, Any]:
    """Returns a one-line field and `help`, which is Markdown. A long title is given whole in the help."""
    line = changed(title, one_line)
    if any(len(text) > 1000 for text in line.values()):
        help = joined([changed(title, as_markdown), help], "\n\n")
    return {field: for_file(line, 1000), "help": for_file(help, 10_000, source)}


class OptionLabels:
    """Hands out the labels of one list of options, so that no two read the same."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._counts: dict[tuple[str, str], int] = {}

    def take(self, words: Words) -> dict[str, Any]:
        """Returns an option's `label`, and for a long one its `description`."""
        whole = changed(words, lambda text: one_line(text) or "…")
        option = {"label": for_file({code: self._unique(code, text) for code, text in whole.items()}, 200)}
        if any(len(text) > 190 for text in whole.values()):
            option["description"] = for_file(whole, 500, self._source)
        return option

    def _unique(self, code: str, text: str) -> str:
        label = shorten(text, 190)
        name = (code, comparable(label))
        count = self._counts[name] = self._counts.get(name, 0) + 1
        if count == 1:
            return label
        self._source.lose(_("Options that read %(label)s are numbered.") % {"label": quoted(label)})
        return self._unique(code, f"{shorten(label, 180)} ({count})")
