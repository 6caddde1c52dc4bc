"""Finds the option whose range holds a typed number: "3" is in "2-10", "6 weeks" in "1-3 months"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from .currencies import SHARED, distinct, mark_currencies
from .locales import language
from .number_words import with_digits
from .outcomes import Certainty, Reading
from .quantities import find_quantities
from .text import LETTER, fold
from .vocabulary import glossary, phrases, rewrite

_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 30, "quarter": 90, "year": 360}
_INFINITY = Decimal("Infinity")
_HAIR = Decimal("1e-6")


@dataclass(frozen=True)
class Span:
    low: Decimal
    high: Decimal
    currency: str | None = None
    days: int | None = None
    before: str = ""
    after: str = ""


def has_ranges(labels: Sequence[str]) -> bool:
    """Returns whether the options are mostly numbers, so that a typed number is an amount and not a place."""
    return 2 * sum(bool(_spans(label)) for label in labels) >= len(labels) > 0


def find_holding(text: str, labels: Sequence[str]) -> list[Reading]:
    """Returns the positions of the options that each amount in the text could be in."""
    ranges = {at: spans[0] for at, label in enumerate(labels) if len(spans := _spans(label)) == 1}
    readings = []
    for typed in _spans(text):
        inside, touching = _holding(typed, ranges)
        is_comparable = all(
            (not typed.currency or span.currency in (None, typed.currency))
            and bool(typed.days) <= bool(span.days)
            for span in map(ranges.__getitem__, inside)
        )
        certainty = Certainty.SURE if inside and is_comparable else Certainty.LIKELY
        readings += [Reading(at, typed.before, typed.after, certainty) for at in inside or touching]
    return readings


def _holding(typed: Span, ranges: dict[int, Span]) -> tuple[list[int], list[int]]:
    """Returns the options that hold all of the amount, and those that hold a part of it."""
    inside, touching = [], []
    for at, span in ranges.items():
        ratio = Decimal(typed.days) / span.days if typed.days and span.days else 1
        low, high = (round(end * ratio, 9) if abs(end) < 10**12 else end for end in (typed.low, typed.high))
        if span.low <= low and high <= span.high:
            inside.append(at)
        elif span.low <= high and low <= span.high:
            touching.append(at)
    # "Within 1 month" lies inside "Within 3 months": the tighter one is meant.
    if len(inside) > 1 and len({ranges[at].low for at in inside}) == 1:
        inside = [min(inside, key=lambda at: ranges[at].high * (ranges[at].days or 1))]
    return inside, touching


def _spans(text: str) -> tuple[Span, ...]:
    return _spans_in(text, language())


@lru_cache(maxsize=512)
def _spans_in(text: str, _language: str) -> tuple[Span, ...]:
    """Returns the ranges of numbers in the text.

    Cached by the whole language code, since "es" and "es-mx" write numbers differently.
    """
    folded = fold(text)
    if alone := phrases("options.alone").pattern.search(folded):
        return (Span(Decimal(1), Decimal(1), before=folded[: alone.start()], after=folded[alone.end() :]),)
    marked, currencies = mark_currencies(rewrite("dates.rewrites", with_digits(folded)), text)
    named = distinct([mention.value for mention in currencies])
    currency, spans = SHARED.get(named[0], named)[0] if named else None, []
    for quantity in find_quantities(marked, text):
        before, after = marked[: quantity.start].replace("¤", " "), marked[quantity.end :].replace("¤", " ")
        if re.match(LETTER, after) or any(numeral.rival for numeral in quantity.numerals):
            continue
        hair = _HAIR if phrases("numbers.strict").start(marked[quantity.start :]) else 0
        low = -_INFINITY if quantity.low is None else quantity.low + (hair if quantity.high is None else 0)
        high = _INFINITY if quantity.high is None else quantity.high - (hair if quantity.low is None else 0)
        unit = glossary("units").pattern.match(after.lstrip(" -"))
        days = _DAYS.get(glossary("units").meanings[unit[0]]) if unit else None
        spans.append(
            Span(low, high, currency, days, before, unit.string[unit.end() :] if unit and days else after)
        )
    return tuple(spans)
