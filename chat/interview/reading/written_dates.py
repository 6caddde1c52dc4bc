"""Dates that name their day and month: "2027-03-04", "25/1/27", "le 4 mars 2027"."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from django.utils.timezone import get_current_timezone_name

from .calendar_words import ENGLISH, CalendarWords, calendar_words
from .locales import writes_day_first
from .speech import Mention
from .text import LETTER
from .vocabulary import pattern, phrases


class Written(NamedTuple):
    """A date as it was typed: it may lack parts, or not exist."""

    year: int | None
    month: int
    day: int | None


_MONTH_FIRST = ("US", "PH")
_YEAR_FIRST = re.compile(r"(?<![\d/.])(\d{4}) ?[-/. 年년] ?(\d\d?) ?[-/. 月월] ?(\d\d?)(?!\d)[日号일]?")
_COMPACT = re.compile(r"(?<!\d)((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?) ?[-/. ] ?(\d\d?)(?: ?[-/. ] ?(\d{4})|[-/.](\d\d))(?![\d/])")
_EASTERN_PART = re.compile(r"(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월](?: ?(\d\d?) ?[日号일])?")
_NO_YEAR = re.compile(r"(?<![\d/.-])(\d\d?)[/.](\d\d?)(?![\d/])")
_NO_YEAR_WITH_A_DASH = re.compile(r"(?<![\d/.-])(\d\d?)-(0?[1-9]|1[0-2])(?![\d/-])")
DAY = r"(\d\d?)(?:<numbers.ordinal_endings>|°|o\b)?"
_DAY_BEFORE = rf"(?<![\d:]){DAY}[ ./-]{{0,2}}(?:<dates.of> )?$"
_DAY_AFTER = rf"[ ,./-]{{0,2}}(?:<dates.the> )?{DAY}(?![\d:])"
_YEAR_AFTER = (
    r"[ ,./-]{0,3}(?:<dates.of> )?(?:(\d{4})|'?(\d\d)(?![a-z]| [a-z])"
    r"|(<dates.this>|<dates.next>|<dates.last>) <units.year>)(?![\d:])"
)
_YEAR_BEFORE = re.compile(r"(?<!\d)(\d{4})[ ,./-]{1,2}$")


def find_written(
    text: str, names: CalendarWords, today: date, *, typos: bool
) -> list[Mention[tuple[Written, ...]]]:
    """Returns each date in the text, with every way to read it."""
    found: list[Mention[tuple[Written, ...]]] = []
    for mention in (*_numeric(text, today), *_named(text, names, today, typos), *_partial(text)):
        if not any(mention.start < other.end and other.start < mention.end for other in found):
            found.append(mention)
    return sorted(found, key=lambda mention: mention.start)


def step_of(word: str) -> int:
    """Returns 1 for "next", -1 for "last" and 0 for "this"."""
    return (word in phrases("dates.next")) - (word in phrases("dates.last"))


def _numeric(text: str, today: date) -> Iterator[Mention[tuple[Written, ...]]]:
    for match in (*_YEAR_FIRST.finditer(text), *_COMPACT.finditer(text)):
        yield Mention((Written(*map(int, match.groups())),), *match.span())
    for match in _YEAR_LAST.finditer(text):
        year = int(match[3]) if match[3] else _full_year(int(match[4]), today)
        yield Mention(_both_orders(year, int(match[1]), int(match[2])), *match.span())


def _partial(text: str) -> Iterator[Mention[tuple[Written, ...]]]:
    for match in _EASTERN_PART.finditer(text):
        year, day = (int(part) if part else None for part in (match[1], match[3]))
        yield Mention((Written(year, int(match[2]), day),), *match.span())
    with_a_dash = _NO_YEAR_WITH_A_DASH.finditer(text) if writes_day_first() else ()
    for match in (*_NO_YEAR.finditer(text), *with_a_dash):
        yield Mention(_both_orders(None, int(match[1]), int(match[2])), *match.span())


def _named(
    text: str, names: CalendarWords, today: date, typos: bool
) -> Iterator[Mention[tuple[Written, ...]]]:
    for word in re.finditer(rf"{LETTER}+", text):
        month = names.months.get(word[0]) or (_misspelled_month(word[0]) if typos else None)
        if month is None or word[0] in phrases("dates.everyday"):
            continue
        start, end = word.span()
        day = year = None
        if match := pattern(_DAY_BEFORE).search(text[:start]):
            day, start = int(match[1]), match.start()
        elif match := pattern(_DAY_AFTER).match(text, end):
            day, end = int(match[1]), match.end()
        if match := pattern(_YEAR_AFTER).match(text, end):
            if match[3]:
                year = today.year + step_of(match[3])
            else:
                year = int(match[1]) if match[1] else _full_year(int(match[2]), today)
            end = match.end()
        elif match := _YEAR_BEFORE.search(text[:start]):
            year, start = int(match[1]), match.start()
        if day is None and (last := pattern("<dates.last_day> $").search(text[:start])):
            day, start = monthrange(year or today.year, month)[1], last.start()
        # With no number beside it, "may" or "ago" is just a word.
        if day is not None or year is not None:
            yield Mention((Written(year, month, day),), start, end)


def _misspelled_month(word: str) -> int | None:
    from rapidfuzz.distance import OSA

    if len(word) < 5:
        return None
    months = calendar_words(ENGLISH).months
    return next((months[name] for name in months if len(name) >= 5 and OSA.distance(word, name) == 1), None)


def _both_orders(year: int | None, first: int, second: int) -> tuple[Written, ...]:
    orders = dict.fromkeys([Written(year, second, first), Written(year, first, second)])
    country = _country_of(get_current_timezone_name())
    if writes_day_first():
        # Where the country's habit is not the language's, both orders are offered.
        if second <= 12 and country not in _MONTH_FIRST:
            return (Written(year, second, first),)
    elif country in (*_MONTH_FIRST, "001"):  # With no country, English goes by the habit of the US.
        orders = dict.fromkeys(reversed(orders))
    return tuple(order for order in orders if order.month <= 12) or (Written(year, second, first),)


def _country_of(time_zone: str) -> str:
    from babel.core import get_global

    return str(get_global("zone_territories").get(time_zone, "001"))


def _full_year(short: int, today: date) -> int:
    """Returns the year with those last digits that is at most twenty years ahead."""
    latest = today.year + 20
    return latest - (latest - short) % 100
