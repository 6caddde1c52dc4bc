"""Replies that go through a whole list: a ranking, or a pick for each row of a matrix."""

import re
from collections.abc import Sequence

from .speech import content_words
from .text import EDGE, fold, words
from .vocabulary import glossary, phrases

_NUMBERING = re.compile(r"(?<!\S)\d\d?[.)](?= )")


def in_order(text: str, labels: Sequence[str]) -> list[str] | None:
    """Returns the labels as the text orders them. None if it says anything else, or says "last" too soon."""
    folded = fold(text)
    numbering = [int(mark[:-1]) for mark in _NUMBERING.findall(folded)]
    if numbering != list(range(1, len(numbering) + 1)):
        return None
    folded = _NUMBERING.sub(" ", folded)
    named, gaps = _split(folded, labels)
    if not named and re.fullmatch(r"\d\d?(?:[ ,>]+\d\d?)+", folded):  # By their places on the card.
        places = [int(place) for place in re.findall(r"\d+", folded)]
        return [labels[place - 1] for place in places] if all(0 < p <= len(labels) for p in places) else None
    is_out_of_order = _names_place(gaps[2:], "1") or _names_place(gaps[:-2], "-1")
    return named if named and _are_joiners(gaps) and not is_out_of_order and "<" not in text else None


def by_row(text: str, rows: Sequence[str], options: Sequence[str]) -> dict[str, list[str]] | None:
    """Reads "Food: good, service: poor", or "good, poor", or "all good". None if it says anything else."""
    folded = fold(text)
    named, gaps = _split(folded, [*rows, *options])
    is_for_all = " ".join(content_words(" ".join(gaps))) in phrases("options.all")
    if len(named) == 1 and named[0] in options and is_for_all:
        return dict.fromkeys(rows, named)
    if not named or not _are_joiners(gaps):
        return None
    if not set(named) & set(rows):
        return (
            {row: [pick] for row, pick in zip(rows, named, strict=True)} if len(named) == len(rows) else None
        )
    picks: dict[str, list[str]] = {}
    for name in named:
        if name in rows and name not in picks:
            picks[name] = []
        elif name in options and picks:
            picks[next(reversed(picks))].append(name)
        else:
            return None
    return picks if all(picks.values()) else None


def _split(folded: str, labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """Returns the labels that the text names, in its order, and the text around them."""
    by_folded = {fold(label): label for label in labels}
    longest_first = sorted(by_folded, key=len, reverse=True)
    pieces = re.split(rf"{EDGE}(?<!\d)({'|'.join(map(re.escape, longest_first))})(?!\d){EDGE}", folded)
    return [by_folded[piece] for piece in pieces[1::2]], pieces[::2]


def _are_joiners(gaps: Sequence[str]) -> bool:
    return not words(phrases("options.sequence").remove(" ".join(gaps)))


def _names_place(gaps: Sequence[str], place: str) -> bool:
    return any(found == place for found, _match in glossary("options.places").find(" ".join(gaps)))
