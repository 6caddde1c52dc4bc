"""Dates told from today: "tomorrow", "in two weeks", "next Friday"."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from .calendar_words import CalendarWords, Unit, shape
from .number_words import with_digits
from .speech import Mention
from .text import WORD, Phrases

# Every day that a phrase could mean.
Readings = tuple[date, ...]

_NEXT = Phrases("next|próximo|próxima|que viene|prochain|nächsten|nächster|prossimo|volgende|следующий")
_LAST = Phrases("last|past|pasado|passado|passada|dernier|letzten|letzter|scorso|afgelopen|прошлый")
_UNITS = r"(?:day|week|month|year)s?"
_REWRITES = [
    (r"\ba fortnight\b", "2 weeks"),
    (rf"\ban? (?={_UNITS}\b)", "1 "),
    (r"\b(?:un|una|une|uma?|einer|einem) (?=seman|semaine|settiman|woche|mes|mois|monat)", "1 "),
    (r"\bчерез (?=неделю|месяц|год)", "через 1 "),
    (r"\bin (?:about|around|roughly|exactly) ", "in "),
    (r"\ben (?=\d+ (?:dia|semana|mes))", "dentro de "),
    (r"\bdaqui a (?=\d)", "em "),
    (r"\b1 week (?:from )?tomorrow\b", "in 8 days"),
    (rf"(?:\bin )?(?<![\d.,-])(\d+ {_UNITS}) from (?:now|today)\b", r"in \1"),
]


def spelled_plainly(folded: str) -> str:
    text = with_digits(folded)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


def find_relative(text: str, names: CalendarWords, today: date) -> Iterator[Mention[Readings]]:
    for match in names.offset_pattern.finditer(text):
        unit, step = names.offsets[shape(match[0])]
        count = re.search(r"\d+", match[0]) if "#" in shape(match[0]) else None
        if day := _shifted(today, unit, step * (int(count[0]) if count else 1)):
            yield Mention((day,), *match.span())
    for word in WORD.finditer(text):
        if word[0] in names.weekdays:
            yield Mention(_weekday(names.weekdays[word[0]], text, today), *word.span())


def _weekday(weekday: int, text: str, today: date) -> Readings:
    week = timedelta(days=7)
    this_week = today + timedelta(days=weekday - today.weekday())
    coming = this_week if this_week > today else this_week + week
    if "next week" in text:
        return (this_week + week,)
    if "last week" in text:
        return (this_week - week,)
    # On a Monday, "next Friday" is this week's to some people and next week's to others.
    if _NEXT.occur_in(text):
        return tuple(sorted({coming, this_week + week}))
    if _LAST.occur_in(text):
        return (this_week if this_week < today else this_week - week,)
    return (today, coming) if this_week == today else (coming,)


def _shifted(today: date, unit: Unit, count: int) -> date | None:
    try:
        if unit in ("day", "week"):
            return today + timedelta(days=count * (7 if unit == "week" else 1))
        year, month = divmod(today.year * 12 + today.month - 1 + count * (12 if unit == "year" else 1), 12)
        return date(year, month + 1, min(today.day, monthrange(year, month + 1)[1]))
    except (ValueError, OverflowError):
        return None
