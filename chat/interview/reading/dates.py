"""One day of the calendar."""

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import date
from typing import Any

from django.utils.dates import MONTHS, WEEKDAYS
from django.utils.translation import gettext as _

from .calendar_words import ENGLISH, WORLD, CalendarWords, calendar_words
from .outcomes import Unclear, Value
from .relative_dates import find_relative, find_weekdays, spelled_plainly
from .speech import HEDGES, Mention, ask_instead, ask_which, either, meant
from .text import Phrases, fold, words
from .written_dates import Written, find_written

_TIME = re.compile(
    r"(?:(?<=\d)t|(?<![\d:]))\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?(?:z| ?[+-]\d\d:?\d\d)?"
    r"|(?<![\d/.-])\d\d?(?:\.\d\d)? ?(?:[ap]m\b|[ap]\.m\.|uhr\b|oclock\b|h(?:\d\d)?\b)"
)
# Beside a date, these mean some other day than the one that is named.
_SHIFTS = Phrases("""
    before|after|prior|earlier|later|until|between|week|weeks|weekend|month|months|year|years|days|half
    every|fortnight|or|vor|nach|avant|après|antes|después|depois|dopo|prima|до|после|semana|semaine|woche
    неделе
""")
_ORDINAL = re.compile(
    r"\b(?:(?:twenty|thirty)[ -])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf"
    r"|[a-z]{3,5}teen|twentie|thirtie)th)\b"
)


def read(text: str, today: date) -> Value | Unclear:
    folded = _ORDINAL.sub(_ordinal_digits, _TIME.sub(" ", HEDGES.remove(fold(text))))
    folded = re.sub(r"\b(?:primero|primeiro|premier|primo)\b", "1", " ".join(folded.split()))
    outcome = _read(folded, calendar_words(ENGLISH), today)
    if outcome is None or (isinstance(outcome, Unclear) and outcome.cause == "no_day"):
        outcome = _read(folded, calendar_words(WORLD), today)
    return outcome or _ask_for_day()


def show(value: str) -> str:
    day = date.fromisoformat(value)
    return _show(Written(day.year, day.month, day.day))


def _read(text: str, names: CalendarWords, today: date) -> Value | Unclear | None:
    if written := find_written(text, names, today):
        return _read_written(text, written, names, today)
    text = spelled_plainly(text)
    if written := find_written(text, names, today):
        return _read_written(text, written, names, today)
    relative = sorted(find_relative(text, names, today), key=lambda mention: mention.start)
    if not relative:
        return None
    candidates = meant(text, relative)
    if not candidates:
        return ask_instead(show(relative[0].value[0].isoformat()))
    # "Tomorrow, Friday" names one day twice.
    agreed = set.intersection(*map(set, candidates))
    days = [day.isoformat() for day in sorted(agreed or set().union(*candidates))]
    if len(days) > 1:
        return _ask_which_reading([*map(show, days)]) if agreed else ask_which([*map(show, days)])
    rest = _around(text, relative)
    if any(word in names.weekdays for word in words(text)):
        rest = re.sub(r"\b(?:next|last|this) week\b", "", rest)
    names_month = any(word in names.months and len(word) > 3 for word in words(rest))
    return _ask_for_day() if names_month or _moves_the_day(rest) else Value(days[0])


def _read_written(
    text: str, written: list[Mention[tuple[Written, ...]]], names: CalendarWords, today: date
) -> Value | Unclear:
    candidates = meant(text, written)
    if not candidates:
        return ask_instead(_show(written[0].value[0]))
    if len(candidates) > 1:
        return ask_which([_show(readings[0]) for readings in candidates])
    readings = candidates[0]
    if len(readings) > 1 and all(reading.day and reading.month for reading in readings):
        return _ask_which_reading([_show(reading) for reading in readings])
    day = _as_date(readings[0], today)
    if isinstance(day, Unclear):
        return day
    rest = _around(text, written)
    if _moves_the_day(rest):
        return _ask_for_day()
    if any(weekday.value != day.weekday() for weekday in find_weekdays(rest, names)):
        question = _("%(date)s is a %(weekday)s. Which day did you mean?")
        return Unclear("weekday", question % {"date": _show(readings[0]), "weekday": WEEKDAYS[day.weekday()]})
    return Value(day.isoformat())


def _as_date(written: Written, today: date) -> date | Unclear:
    year, month, day = written
    if year is not None and not 1000 <= year <= today.year + 100:
        return Unclear("no_such_date", _("I read the year as %(year)d. Could you check it?") % {"year": year})
    if not 1 <= month <= 12:
        return Unclear("no_such_date", _("That date isn't on the calendar. Which day did you mean?"))
    if day is None:
        question = _("Which day in %(month)s? Please give the whole date.")
        return Unclear("no_day", question % {"month": _show(written)})
    length = monthrange(year or 2000, month)[1]
    if not 1 <= day <= length:
        question = _("%(month)s has %(length)d days. Which day did you mean?")
        return Unclear(
            "no_such_date", question % {"month": _show(written._replace(day=None)), "length": length}
        )
    if year is None:
        years = either([_show(written._replace(year=today.year + ahead)) for ahead in (0, 1)])
        return Unclear("no_year", _("Which year is that: %(dates)s, or another?") % {"dates": years})
    return date(year, month, day)


def _around(text: str, mentions: Sequence[Mention[Any]]) -> str:
    for mention in mentions:
        text = text[: mention.start] + " " * (mention.end - mention.start) + text[mention.end :]
    return text


def _moves_the_day(rest: str) -> bool:
    return re.search(r"\d", rest) is not None or _SHIFTS.occur_in(rest.replace("or rather", ""))


def _ordinal_digits(match: re.Match[str]) -> str:
    from text_to_num import alpha2digit  # type: ignore[import-untyped]

    return str(alpha2digit(match[0], "en", threshold=0))


def _show(written: Written) -> str:
    year = None if written.year is None else f"{written.year:04}"
    return " ".join(
        str(part) for part in (written.day, MONTHS.get(written.month, written.month), year) if part
    )


def _ask_which_reading(shown: list[str]) -> Unclear:
    return Unclear("ambiguous_date", _("Is that %(dates)s?") % {"dates": either(shown)})


def _ask_for_day() -> Unclear:
    return Unclear("no_day", _("Which day exactly? Please give the day, the month by name, and the year."))
