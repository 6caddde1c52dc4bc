"""Dates told from today, or from another date: "tomorrow", "the 9th", "two weeks after Friday"."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from .calendar_words import CalendarWords, shape
from .outcomes import Certainty
from .speech import Mention
from .text import WORD, words
from .vocabulary import glossary, has_own_words, pattern, phrases
from .written_dates import DAY, step_of

Days = dict[date, Certainty]  # Those that some words could mean, the likeliest first.

_STEP = "(<dates.this>|<dates.next>|<dates.last>)"
_LENGTH = (
    r"(?<![\d.,-])(\d{1,4}) (<units.minute>|<units.hour>|<units.day>|<units.week>|<units.month>|<units.year>)"
)
_IN_A_WEEK = rf"(?:<dates.of> )?(?:<dates.the> )?{_STEP} <units.week>"


def find_relative(text: str, names: CalendarWords, today: date, looks_back: bool) -> Iterator[Mention[Days]]:
    for match in names.offset_pattern.finditer(text):
        unit, step = names.offsets[shape(match[0])]
        count = re.search(r"\d+", match[0]) if "#" in shape(match[0]) else None
        yield Mention(sure(shifted(today, unit, step * (int(count[0]) if count else 1))), *match.span())
    for match in pattern(rf"<dates.in> {_LENGTH}|{_LENGTH} (<dates.after>|<dates.before>)").finditer(text):
        length, named = int(match[1] or match[3]), glossary("units").meanings[match[2] or match[4]]
        day = shifted(today, named, -length if match[5] in phrases("dates.before") else length)
        # "In five hours" may be tomorrow, and "the day after" may count from some other day.
        yield Mention({day: Certainty.LIKELY} if day else {}, *match.span())
    yield from _weekdays(text, names, today, looks_back)
    yield from _days_of_the_month(text, names, today, looks_back)


def moved(mention: Mention[Days], text: str) -> Mention[Days]:
    """Applies any "three days after" that stands just before a date."""
    shift = pattern(rf"(?:<dates.in> )?{_LENGTH} (<dates.after>|<dates.before>) (?:<dates.the> )?$")
    if not (match := shift.search(text[: mention.start])):
        return mention
    length = -int(match[1]) if match[3] in phrases("dates.before") else int(match[1])
    days = {
        shifted(day, glossary("units").meanings[match[2]], length): how for day, how in mention.value.items()
    }
    return Mention({day: how for day, how in days.items() if day}, match.start(), mention.end)


def nearest(days: list[date], today: date, looks_back: bool) -> Days:
    """Returns the coming and the latest of the days that fit. The question says which is likelier."""
    coming, past = [day for day in days if day >= today][:1], [day for day in days if day <= today][-1:]
    ordered = dict.fromkeys([*past, *coming] if looks_back else [*coming, *past])
    return dict(zip(ordered, [Certainty.LIKELY, Certainty.FALLBACK], strict=False))


def sure(day: date | None) -> Days:
    return {day: Certainty.SURE} if day else {}


def shifted(day: date, unit: str, count: int) -> date | None:
    try:
        noon = datetime(day.year, day.month, day.day, 12)
        return (noon + relativedelta(**{f"{unit}s": count})).date()  # type: ignore[arg-type]
    except (ValueError, OverflowError):
        return None


def find_weekdays(text: str, names: CalendarWords) -> Iterator[Mention[int]]:
    for word in WORD.finditer(text):
        # In a sentence, "sat" and "sun" are days only beside a number.
        is_a_day = len(words(text)) <= 3 or re.match(r"[ ,.]+\d", text[word.end() :])
        if word[0] in names.weekdays and (is_a_day or word[0] not in phrases("dates.everyday")):
            yield Mention(names.weekdays[word[0]], *word.span())


def _weekdays(text: str, names: CalendarWords, today: date, looks_back: bool) -> Iterator[Mention[Days]]:
    week = timedelta(days=7)
    for weekday, start, end in find_weekdays(text, names):
        this_week = today + timedelta(days=weekday - today.weekday())
        coming, latest = this_week + week * (this_week <= today), this_week - week * (this_week >= today)
        in_a_week = pattern(rf"[ ,]*{_IN_A_WEEK}").match(text, end) or pattern(
            rf"{_IN_A_WEEK}[ ,]*(?:<dates.on> )?$"
        ).search(text[:start])
        step = (
            in_a_week
            or pattern(rf"{_STEP} $").search(text[:start])
            or pattern(rf" {_STEP}$").match(text, end)
            or pattern(" (<dates.after_a_weekday>)").match(text, end)
        )
        if step:
            start, end = min(start, step.start()), max(end, step.end())
        if in_a_week:
            days = sure(this_week + week * step_of(in_a_week[1]))
        elif step and step_of(step[1]) > 0:
            # On a Monday, "next Friday" is next week's to some people and this week's to others.
            days = _either(this_week + week, coming)
        elif step and step_of(step[1]) < 0:
            days = _either(latest, this_week - week)
        elif this_week == today:
            days = _either(today, latest if looks_back else coming)
        elif step and not looks_back:
            days = sure(coming)
        else:
            days = nearest([latest, coming], today, looks_back)
        yield Mention(days, start, end)


def _either(likelier: date, other: date) -> Days:
    return sure(other) if likelier == other else dict.fromkeys([likelier, other], Certainty.LIKELY)


def _days_of_the_month(
    text: str, names: CalendarWords, today: date, looks_back: bool
) -> Iterator[Mention[Days]]:
    month = rf"(?:<dates.of> )?(?:<dates.the> )?{_STEP} <units.month>"
    weekdays = {weekday.value for weekday in find_weekdays(text, names)}
    for match in pattern(rf"(?<![\d:/.-]){DAY}(?![\d:/-])").finditer(text):
        step = pattern(rf"[ ,]*{month}").match(text, match.end()) or pattern(
            rf"{month}[ ,]*(?:<dates.on> )?(?:<dates.the> )?$"
        ).search(text[: match.start()])
        is_ordinal = match[0] != match[1] or bool(pattern("<dates.the> $").search(text[: match.start()]))
        # In "martes 6", a day has no ordinal's ending.
        is_ordinal = is_ordinal or (
            has_own_words() and "".join(words(text[: match.start()])[-1:]) in names.weekdays
        )
        firsts = [today + relativedelta(day=1, months=ahead) for ahead in range(-14, 15)]
        days = [
            day
            for first in firsts
            if (day := first + relativedelta(day=int(match[1]) or 1)).day == int(match[1])
        ]
        if step:
            wanted = today + relativedelta(months=step_of(step[1]))
            found = next((day for day in days if (day.year, day.month) == (wanted.year, wanted.month)), None)
            yield Mention(sure(found), min(match.start(), step.start()), max(match.end(), step.end()))
        elif is_ordinal:
            fitting = [day for day in days if not weekdays or day.weekday() in weekdays]
            yield Mention(nearest(fitting, today, looks_back), *match.span())
