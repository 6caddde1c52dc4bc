"""The names of months, weekdays and relative days, from Babel's locale data."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, TypeVar

from .text import Phrases, fold
from .vocabulary import cache_by_language, glossary

T = TypeVar("T")
Unit = Literal["day", "week", "month", "year"]

ENGLISH = ("en",)
# Loading these takes a few tenths of a second, once, so they are tried only after English.
WORLD = (*ENGLISH, *"es fr de it pt nl sv da pl cs ro tr id ru uk el ar he hi ja zh ko".split())  # noqa: SIM905

_DAYS: dict[Unit, int] = {"day": 1, "week": 7, "month": 30, "year": 365}


@dataclass(frozen=True)
class CalendarWords:
    months: dict[str, int]
    weekdays: dict[str, int]
    # "tomorrow", or "in # weeks" with # for the number, to its unit and how many of them per #.
    offsets: dict[str, tuple[Unit, int]]
    offset_pattern: re.Pattern[str]


@cache_by_language
def calendar_words(languages: tuple[str, ...]) -> CalendarWords:
    from babel import Locale
    from babel.dates import format_timedelta, get_relative_name

    months: dict[str, set[int]] = defaultdict(set)
    weekdays: dict[str, set[int]] = defaultdict(set)
    offsets: dict[str, set[tuple[Unit, int]]] = defaultdict(set)
    for names, table in [(months, "dates.months"), (weekdays, "dates.weekdays")]:
        for name, meaning in glossary(table).meanings.items():
            names[name].add(int(meaning))
    for name, meaning in glossary("dates.days").meanings.items():
        offsets[name].add(("day", int(meaning)))
    for locale in map(Locale, languages):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in locale.months[context][width].items():
                    months[fold(name).rstrip(".")].add(number)
                if width == "wide" or locale.language == "en":
                    for number, name in locale.days[context][width].items():
                        weekdays[fold(name).removesuffix("-feira")].add(number)
        for days in range(-2, 3):
            if relative := get_relative_name("day", days, locale=locale):
                offsets[fold(relative)].add(("day", days))
        for unit, length in _DAYS.items():
            # These counts reach every plural form.
            for count in (1, 3, 5, 11, -1, -3, -5, -11):
                delta = timedelta(days=count * length)
                phrase = fold(format_timedelta(delta, unit, 99, add_direction=True, locale=locale))
                if str(abs(count)) in phrase:
                    offsets[shape(phrase)].add((unit, 1 if count > 0 else -1))
    certain = _certain(offsets)
    pattern = Phrases(certain).source.replace(r"\#", r" ?(?<![\d.,])\d{1,4} ?")
    return CalendarWords(_certain(months), _certain(weekdays), certain, re.compile(pattern))


def shape(phrase: str) -> str:
    """Returns the phrase with # for its number."""
    return re.sub(r" ?\d+ ?", "#", phrase)


def _certain(meanings: dict[str, set[T]]) -> dict[str, T]:
    """Leaves out a word with two meanings, such as the Hindi for both yesterday and tomorrow."""
    return {word: next(iter(found)) for word, found in meanings.items() if len(found) == 1}
