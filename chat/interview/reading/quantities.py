"""Reads one amount, range or open bound from the numbers in a sentence."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from .numerals import Numeral
from .speech import NEGATIONS, first_clause, is_refused, last_clause, takes_back
from .text import Glossary, Phrases, words

Side = Literal["min", "max"]

_BOUNDS_BEFORE: Glossary[Side] = Glossary(
    {
        "max": """
            <|<=|≤|under|below|less than|lower than|fewer than|up to|upto|at most|max|maximum|cap|capped
            within|limit|ceiling|sub|menos de|menos que|hasta|máximo|no máximo|até|abaixo de|moins de
            jusqu'à|au plus|unter|bis|bis zu|weniger als|höchstens|maximal|meno di|fino a|massimo|sotto
            minder dan|onder|tot|maximaal|poniżej|mniej niż|до|меньше|менее|максимум|أقل من|حتى|不到|不超过
            最多|少于|低于|最大|최대
        """,
        "min": """
            >|>=|≥|over|above|more than|greater than|higher than|at least|atleast|min|minimum|upwards of
            from|north of|starting at|in excess of|exceed|exceeding|beyond|más de|más que|al menos
            por lo menos|mínimo|no mínimo|desde|a partir de|mais de|acima de|pelo menos|plus de|au moins
            über|ab|mehr als|mindestens|più di|almeno|oltre|meer dan|minstens|vanaf|ponad|powyżej|от|больше
            более|свыше|минимум|أكثر من|على الأقل|超过|至少|最少|最低|최소
        """,
    }
)
_BOUNDS_AFTER: Glossary[Side] = Glossary(
    {
        "max": """
            or less|or under|or below|or fewer|or lower|and under|and below|max|maximum|tops|at most
            at the most|o menos|ou menos|ou moins|oder weniger|como máximo|no máximo|máximo|maximal|максимум
            से कम|तक|以下|以内|未満|まで|이하|미만
        """,
        "min": """
            +|plus|or more|or over|or above|or higher|and up|and above|and over|upwards|min|minimum|at least
            o más|ou mais|ou plus|et plus|oder mehr|o più|como mínimo|mínimo|минимум|से ज़्यादा|से अधिक|以上
            이상
        """,
    }
)
_RANGE_WORDS = Phrases(
    "-|--|~|..|...|to|up to|through|till|until|a|al|à|hasta|até|bis|tot|do|до|إلى|से|到|至|から"
)
_BETWEEN = Phrases("between|btw|entre|zwischen|tra|fra|tussen|między|между|بين")
_AND = Phrases("and|&|y|e|et|und|en|i|и|و")
_APPROXIMATELY = Phrases("about|around|roughly|maybe|approx|say|like|ish|the|of|is|be|would|spend|budget|a")
_PERIOD = re.compile(r"(?:/ ?|\b(?:per|a) )(?:mo|month|year|yr|week|day)\b")
_EXTRAS = Phrases("vat|tax|taxes|gst|fee|fees|iva|mwst|tva|costs|expenses|me|a few|some|contractors")


@dataclass(frozen=True)
class Quantity:
    """An exact amount when `low` and `high` are equal; None is an open end."""

    low: Decimal | None
    high: Decimal | None
    start: int
    end: int
    negated: bool = False

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    @property
    def ends(self) -> list[Decimal]:
        return [end for end in (self.low, self.high) if end is not None]


def find_quantities(
    text: str, numerals: Sequence[Numeral], is_aside: Callable[[Numeral], bool] = lambda numeral: False
) -> list[Quantity]:
    """What the sentence says after its corrections. A range comes back in the order it was typed."""
    found: list[Quantity] = []
    waiting = list(numerals)
    position = 0
    while waiting:
        first = waiting.pop(0)
        before = text[position : first.start]
        is_range = bool(waiting) and _joins_range(before, text[first.end : waiting[0].start])
        last = waiting.pop(0) if is_range else first
        position = last.end
        if is_aside(first) and is_aside(last):
            continue
        if is_range:
            negated = NEGATIONS.occur_in(last_clause(before))
            high = None if re.match(r"¤?\+\W*$", text[last.end :]) else last.value
            quantity = Quantity(_low_end(first, last), high, first.start, last.end, negated)
        else:
            after = text[first.end : waiting[0].start if waiting else None]
            quantity, used = _bounded(first, before, after, is_last=not waiting)
            position += used
        if takes_back(before) and not quantity.negated:
            found.clear()
        found.append(quantity)
    return _combined([quantity for quantity in found if not quantity.negated]) or found[:1]


def _joins_range(before: str, between: str) -> bool:
    joiner = " ".join(_PERIOD.sub("", between.replace("¤", " ")).split())
    joiner = re.sub(r" (?:about|around|maybe)$", "", joiner)
    return joiner in _RANGE_WORDS or (joiner in _AND and _BETWEEN.occur_in(before))


def _low_end(first: Numeral, last: Numeral) -> Decimal:
    """ "5-10k" starts at 5,000, but "500-2k" at 500."""
    if first.scale == 1:
        for scale in (last.scale, 1000 if last.scale >= 10**6 else 1):
            if first.value * scale <= last.value:
                return first.value * scale
    return first.value


def _bounded(numeral: Numeral, before: str, after: str, is_last: bool) -> tuple[Quantity, int]:
    """The number with the bound or negation around it, and how much of `after` that took."""
    clause = last_clause(re.sub(r"\b(max|min|approx|ca)\.", r"\1", before))
    side: Side | None = None
    used = 0
    for meaning, match in _BOUNDS_BEFORE.find(clause):
        if not words(_APPROXIMATELY.remove(clause[match.end() :])):
            side, clause = meaning, clause[: match.start()]
            break
    negated = NEGATIONS.occur_in(clause) or (is_last and is_refused(after))
    if side and negated:
        side, negated = "min" if side == "max" else "max", False
    if not side and (bound := _bound_after(after, is_last)):
        side, used = bound
    low, high = None if side == "max" else numeral.value, None if side == "min" else numeral.value
    return Quantity(low, high, numeral.start, numeral.end, negated), used


def _bound_after(after: str, is_last: bool) -> tuple[Side, int] | None:
    if is_last and re.search(r"\b(?:no|not) more\W*$", after):
        return "max", len(after)
    clause = after if is_last and len(words(after)) <= 4 else first_clause(after)
    for side, match in _BOUNDS_AFTER.find(clause):
        rest = clause[match.end() :].strip(" ¤")
        adds = match[0] in ("+", "plus") and (_EXTRAS.start(rest) or not (is_last or rest))
        if not adds and len(words(clause[: match.start()])) <= 2:
            return side, match.end()
    return None


def _combined(found: list[Quantity]) -> list[Quantity]:
    """Joins "over 1k but under 5k" into one range, and drops repeats."""
    if len(found) == 2:
        floor, ceiling = found if found[0].high is None else reversed(found)
        if floor.high is None and ceiling.low is None:
            return [replace(found[0], low=floor.low, high=ceiling.high, end=found[1].end)]
    return list({(quantity.low, quantity.high): quantity for quantity in found}.values())


def opens_a_range(text: str, quantity: Quantity) -> bool:
    """Whether "between" promised two ends and only one was read."""
    return quantity.is_exact and _BETWEEN.occur_in(text[: quantity.start])
