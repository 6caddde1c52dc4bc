"""Dates told from today: "tomorrow", "in two weeks", "next Friday"."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from .calendar_words import CalendarWords, Unit, shape
from .number_words import with_digits
from .speech import Mention
from .text import WORD, Phrases, words

# Every day that a phrase could mean.
Readings = tuple[date, ...]

_NEXT = Phrases("next|próximo|próxima|que viene|prochain|nächsten|nächster|prossimo|volgende|следующий")
_LAST = Phrases("last|past|pasado|passado|passada|dernier|letzten|letzter|scorso|afgelopen|прошлый")
_UNITS = r"(?:day|week|month|year)s?"
_REWRITES = [
    (r"(\d\d?) thang (\d\d?),? (?:nam )?(\d{4})", r"\3-\2-\1"),
    (r"^(?:right )?now\W*$", "today"),
    (r"\ba fortnight\b", "2 weeks"),
    (rf"\ban? (?={_UNITS}\b)", "1 "),
    (r"\b(?:un|una|une|uma?|einer|einem) (?=seman|semaine|settiman|woche|mes|mois|monat)", "1 "),
    (r"\bчерез (?=неделю|месяц|год)", "через 1 "),
    (r"\bin (?:about|around|roughly|exactly) ", "in "),
    (r"\ben (?=\d+ (?:dia|semana|mes))", "dentro de "),
    (r"\bdaqui a (?=\d)", "em "),
    (rf"(?:\bin )?(?<![\d.,-])(\d+ {_UNITS}) from (?:now|today)\b", r"in \1"),
]


def spelled_plainly(folded: str) -> str:
    text = re.sub(r"(\d?)十(\d?)", lambda tens: (tens[1] or "1") + (tens[2] or "0"), with_digits(folded))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return re.sub(r"\b(\d\d?) weeks? (?:from )?tomorrow\b", lambda m: f"in {int(m[1]) * 7 + 1} days", text)


def find_relative(text: str, names: CalendarWords, today: date) -> Iterator[Mention[Readings]]:
    for match in names.offset_pattern.finditer(text):
        unit, step = names.offsets[shape(match[0])]
        count = re.search(r"\d+", match[0]) if "#" in shape(match[0]) else None
        if day := _shifted(today, unit, step * (int(count[0]) if count else 1)):
            yield Mention((day,), *match.span())
    for weekday, start, end in find_weekdays(text, names):
        yield Mention(_weekday(weekday, text, today), start, end)


def find_weekdays(text: str, names: CalendarWords) -> Iterator[Mention[int]]:
    for word in WORD.finditer(text):
        # In a sentence, "sat" and "sun" are not days.
        if word[0] in names.weekdays and (len(word[0]) > 3 or not word[0].isascii() or len(words(text)) <= 3):
            yield Mention(names.weekdays[word[0]], *word.span())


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
