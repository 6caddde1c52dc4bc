"""Finds the option whose range holds a typed number: "3" is in "2-10", "6 weeks" in "1-3 months"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from .currencies import SHARED, distinct, mark_currencies
from .number_words import with_digits
from .numerals import Unreadable, find_numerals
from .quantities import find_quantities
from .speech import HEDGES
from .text import LETTER, Glossary, Phrases, fold

_DAYS = Glossary(
    {
        1: "day|days|días|jours|tage|tagen",
        7: "week|weeks|wk|wks|semana|semanas|semaines|wochen",
        30: "month|months|mo|mos|mes|meses|mois|monate|monaten",
        90: "quarter|quarters",
        360: "year|years|yr|yrs|año|años|ans|jahr|jahre|jahren",
    }
)
_ALONE = Phrases("just me|only me|solo|myself|on my own")
_STRICT = Phrases("under|below|less than|fewer than|over|above|more than|<|>")
_INFINITY = Decimal("Infinity")
_HAIR = Decimal("1e-6")


@dataclass(frozen=True)
class Span:
    low: Decimal
    high: Decimal
    currency: str | None = None
    days: int | None = None


def has_ranges(options: Sequence[str]) -> bool:
    """Whether the options are mostly numbers, so that a typed number is an amount and not a place."""
    return 2 * sum(_read_span(label) is not None for label in options) >= len(options) > 0


def options_holding(text: str, options: Sequence[str]) -> list[str] | None:
    """The options that the typed amount could be in, or None when the text is no comparable amount."""
    typed = _read_span(text)
    if typed is None:
        return None
    spans = {label: span for label in options if (span := _read_span(label))}
    if any(typed.currency and span.currency not in (None, typed.currency) for span in spans.values()):
        return list(spans)
    inside, touching, is_above_all = [], [], True
    for label, span in spans.items():
        ratio = Decimal(typed.days) / span.days if typed.days and span.days else 1
        low, high = (round(end * ratio, 9) if abs(end) < 10**12 else end for end in (typed.low, typed.high))
        is_above_all = is_above_all and low > span.high
        if span.low <= low and high <= span.high:
            inside.append(label)
        elif span.low <= high and low <= span.high:
            touching.append(label)
    # "Within 1 month" lies inside "Within 3 months": the tighter one is meant.
    if len(inside) > 1 and len({spans[label].low for label in inside}) == 1:
        return [min(inside, key=lambda label: spans[label].high * (spans[label].days or 1))]
    # Only an amount above every range is one that the options do not cover.
    if not inside and len(touching) < 2 and (touching or not is_above_all):
        return list(options)
    return inside or touching


@lru_cache(maxsize=512)
def _read_span(text: str) -> Span | None:
    folded = fold(text)
    if _ALONE.occur_in(folded) and not re.search(r"\d|\b(?:and|plus|not)\b", folded):
        return Span(Decimal(1), Decimal(1))
    folded = re.sub(r"^(in |within |about |under |over )?an? (?=week|month|year)", r"\g<1>1 ", folded)
    marked, currencies = mark_currencies(with_digits(HEDGES.remove(folded)), text)
    try:
        numerals = find_numerals(marked)
    except Unreadable:
        return None
    quantities = find_quantities(marked, numerals)
    if len(quantities) != 1 or quantities[0].negated or any(numeral.rival for numeral in numerals):
        return None
    quantity = quantities[0]
    after = marked[quantity.end :]
    if re.match(LETTER, after):
        return None
    hair = _HAIR if _STRICT.occur_in(marked) else 0
    low = -_INFINITY if quantity.low is None else quantity.low + (hair if quantity.high is None else 0)
    high = _INFINITY if quantity.high is None else quantity.high - (hair if quantity.low is None else 0)
    named = distinct([mention.value for mention in currencies])
    days = next((days for days, match in _DAYS.find(after.lstrip(" +-")) if match.start() == 0), None)
    return Span(low, high, SHARED.get(named[0], named)[0] if named else None, days)
