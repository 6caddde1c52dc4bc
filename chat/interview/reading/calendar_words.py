"""The names of months, weekdays and relative days, from Babel's locale data."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Literal, TypeVar

from .text import Phrases, fold

T = TypeVar("T")
Unit = Literal["day", "week", "month", "year"]

ENGLISH = ("en",)
# Loading these takes a few tenths of a second, once, so they are tried only after English.
WORLD = (*ENGLISH, *"es fr de it pt nl sv da pl cs ro tr id ru uk el ar he hi ja zh ko".split())  # noqa: SIM905

_DAYS: dict[Unit, int] = {"day": 1, "week": 7, "month": 30, "year": 365}
_INFORMAL_DAYS = {
    0: "right away|immediately|tonight",
    1: "tmrw|tmr|tomorow|tommorow|tommorrow|2moro",
    2: "day after tomorrow",
    -2: "day before yesterday",
}


@dataclass(frozen=True)
class CalendarWords:
    months: dict[str, int]
    weekdays: dict[str, int]
    # "tomorrow", or "in # weeks" with # for the number, to its unit and how many of them per #.
    offsets: dict[str, tuple[Unit, int]]
    offset_pattern: re.Pattern[str]


@cache
def calendar_words(languages: tuple[str, ...]) -> CalendarWords:
    from babel import Locale
    from babel.dates import format_timedelta, get_relative_name

    months: dict[str, set[int]] = defaultdict(set, sept={9}, setiembre={9}, maerz={3}, mrz={3}, janner={1})
    weekdays: dict[str, set[int]] = defaultdict(set, tues={1}, weds={2}, thur={3}, thurs={3})
    offsets: dict[str, set[tuple[Unit, int]]] = defaultdict(set)
    for days, listing in _INFORMAL_DAYS.items():
        for phrase in listing.split("|"):
            offsets[phrase].add(("day", days))
    for locale in map(Locale, languages):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in locale.months[context][width].items():
                    months[fold(name).rstrip(".")].add(number)
                if width == "wide" or locale.language == "en":
                    for number, name in locale.days[context][width].items():
                        weekdays[fold(name).removesuffix("-feira")].add(number)
        for days in range(-2, 3):
            if name := get_relative_name("day", days, locale=locale):
                offsets[fold(name)].add(("day", days))
        for unit, length in _DAYS.items():
            # These counts reach every plural form.
            for count in (1, 3, 5, 11, -1, -3, -5, -11):
                delta = timedelta(days=count * length)
                phrase = fold(format_timedelta(delta, unit, 99, add_direction=True, locale=locale))
                if str(abs(count)) in phrase:
                    offsets[shape(phrase)].add((unit, 1 if count > 0 else -1))
    certain = _certain(offsets)
    pattern = Phrases(certain).pattern.pattern.replace(r"\#", r" ?(?<![\d.,])\d{1,4} ?")
    return CalendarWords(_certain(months), _certain(weekdays), certain, re.compile(pattern))


def shape(phrase: str) -> str:
    """The phrase with # for its number."""
    return re.sub(r" ?\d+ ?", "#", phrase)


def _certain(meanings: dict[str, set[T]]) -> dict[str, T]:
    """Leaves out a word with two meanings, such as the Hindi for both yesterday and tomorrow."""
    return {word: next(iter(found)) for word, found in meanings.items() if len(found) == 1}
