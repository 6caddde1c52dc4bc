"""Splits an answer to a choice into its items, keeping whole any label that has a comma or "and" in it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_SEPARATOR = re.compile(
    r"(?:,(?!\d{3}\b)|[;\n、，；،•]|[.!?]+(?= )|\.{2,}|…|(?<= )(?:[-–—&+/]|and|or|but|plus|as well as"
    r"|y|et|und|oder|n|ou|e|aber|sondern|pero|mais|и|или)(?= )"
    r"|(?<=[a-z])[和と](?=[a-z])|(?<=[a-z]{3})[/+](?=[a-z]{3}))",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s*(?:[-*] )?")


class Clause(NamedTuple):
    text: str
    # The separators since the last clause, in lower case.
    joiner: str


def split_clauses(text: str, options: Sequence[str]) -> Iterator[Clause]:
    longest_first = sorted(options, key=len, reverse=True)
    position, joiner = 0, ""
    while position < len(text):
        bullet = _BULLET.match(text, position)
        assert bullet is not None
        start = bullet.end()
        separator = _SEPARATOR.search(text, _end_of_label(text, start, longest_first))
        if clause := text[start : separator.start() if separator else None].strip():
            yield Clause(clause, joiner)
            joiner = ""
        if not separator:
            return
        position, joiner = separator.end(), f"{joiner} {separator[0].lower()}"


def _end_of_label(text: str, start: int, labels: list[str]) -> int:
    for label in labels:
        end = start + len(label)
        if text[start:end].lower() == label.lower() and not text[end : end + 1].isalnum():
            return end
    return start
