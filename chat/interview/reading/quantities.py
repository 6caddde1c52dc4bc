"""Finds the amounts, ranges and open bounds among the numbers in a sentence."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from .numerals import Numeral, Unreadable, find_numerals
from .speech import content_words, first_clause, last_clause, negations_in
from .text import words
from .vocabulary import glossary, pattern, phrases


@dataclass(frozen=True)
class Quantity:
    """An exact amount when `low` and `high` are equal. None is an open end."""

    low: Decimal | None
    high: Decimal | None
    start: int  # Its span takes in words such as "up to".
    end: int
    numerals: tuple[Numeral, ...]
    is_sure: bool = True

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    @property
    def ends(self) -> list[Decimal]:
        return list(dict.fromkeys(end for end in (self.low, self.high) if end is not None))


def find_quantities(text: str, typed: str) -> list[Quantity]:
    """Reads folded text that has digits for number words. A range comes back in the order it was typed."""
    try:
        waiting = find_numerals(text, typed)
    except Unreadable:
        return []
    found: list[Quantity] = []
    while waiting:
        first, position = waiting.pop(0), found[-1].end if found else 0
        if waiting and _joins_range(text[position : first.start], text[first.end : waiting[0].start]):
            last = waiting.pop(0)
            opening = pattern("<numbers.between> ?¤? ?$").search(text, position, first.start)
            start = opening.start() if opening else first.start
            found.append(Quantity(_low_end(first, last), last.value, start, last.end, (first, last)))
        else:
            found.append(_bounded(first, text, position, waiting[0].start if waiting else len(text)))
    return _combined(found, text)


def _joins_range(before: str, between: str) -> bool:
    joiner = phrases("speech.approximations").remove(between.replace("¤", " ")) or between.strip(" ¤")
    is_between = joiner in phrases("numbers.and") and phrases("numbers.between").occur_in(before)
    return is_between or joiner in phrases("numbers.to")


def _low_end(first: Numeral, last: Numeral) -> Decimal:
    """Returns 5,000 for "5-10k", but 500 for "500-2k"."""
    if first.scale == 1:
        for scale in (last.scale, 1000 if last.scale >= 10**6 else 1):
            if first.value * scale <= last.value:
                return first.value * scale
    return first.value


def _bounded(numeral: Numeral, text: str, earliest: int, latest: int) -> Quantity:
    """Returns the number with any "under" before it, or "or more" after it."""
    side, start, end, is_sure = "", numeral.start, numeral.end, True
    for meaning, match in glossary("numbers.bounds_before").find(text[: numeral.start]):
        between = text[match.end() : numeral.start].replace("¤", " ")
        if not side and match.start() >= earliest and not content_words(between):
            side, start = meaning, match.start()
    clause = last_clause(text[earliest:start])
    if side and (negations := negations_in(clause)):  # "No more than", or "can't go over".
        is_sure = not content_words(clause[negations[-1].end() :])
        side, start = "min" if side == "max" else "max", start - len(clause) + negations[-1].start()
    after = text[numeral.end : latest]
    for meaning, match in glossary("numbers.bounds_after").find(after):
        # "3k plus VAT" adds something, and "3k plus" is open.
        adds = match[0] in phrases("speech.conjunctions") and words(first_clause(after[match.end() :]))
        if not (side or adds or after[: match.start()].strip(" ,¤")):
            side, end = meaning, numeral.end + match.end()
    low, high = None if side == "max" else numeral.value, None if side == "min" else numeral.value
    return Quantity(low, high, start, end, (numeral,), is_sure)


def _combined(found: list[Quantity], text: str) -> list[Quantity]:
    """Joins "over 1k but under 5k" into one range."""
    if len(found) == 2 and not re.search(r"[.;!?] ", text[found[0].end : found[1].start]):
        floor, ceiling = found if found[0].high is None else reversed(found)
        if floor.high is None and ceiling.low is None:
            numerals = (*found[0].numerals, *found[1].numerals)
            return [replace(found[0], low=floor.low, high=ceiling.high, end=found[1].end, numerals=numerals)]
    return found
