"""One day of the calendar."""

import math
import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from dateutil.easter import easter
from django.utils.translation import gettext as _

from .calendar_words import ENGLISH, WORLD, CalendarWords, calendar_words
from .locales import language, locale
from .number_words import with_digits
from .outcomes import Certainty, Found, Reading, Unclear
from .relative_dates import Days, find_relative, find_weekdays, moved, nearest, sure
from .speech import Mention, content_words
from .text import blank, fold, words
from .times import blank_times
from .vocabulary import glossary, has_own_words, own_phrases, pattern, phrases, rewrite, vocabulary_language
from .written_dates import Written, find_written

_YEAR_IN_WORDS = r"(?:\b([12]) )?<numbers.magnitudes.1000>(?: (?:<numbers.and> )?(\d{1,3})\b)?"


class _NoDay(Exception):
    """A date was written, and gives no day. Its argument is the `Unclear` that says why."""


def read(text: str, today: date, wording: str = "") -> Found:
    """Finds each day. The question's `wording` says whether "March 4" is likelier to be past or to come."""
    folded = rewrite(
        "dates.rewrites", blank_times(with_digits(_ordinals_in_digits(rewrite("dates.ordinals", fold(text)))))
    )
    folded = " ".join(folded.split())
    if has_own_words():
        folded = pattern(_YEAR_IN_WORDS).sub(lambda year: f"{year[1] or 1}{int(year[2] or 0):03}", folded)
    doubt = _ask_for_day()
    best: list[Reading] = []
    # Other languages take a moment to load, so they are tried only if the first leaves words over.
    own = tuple(dict.fromkeys([*ENGLISH, vocabulary_language()]))
    for languages, typos in [(own, False), (own if has_own_words() else WORLD, False), (own, True)]:
        names = calendar_words(languages)
        try:
            mentions = _find(folded, names, today, fold(wording), typos)
        except _NoDay as error:
            doubt = error.args[0]
            continue
        readings = list(_readings(folded, mentions, names, is_sure=not typos))
        best = readings if _words_left(readings) < _words_left(best) else best
        if not _words_left(best):
            break
    return best or doubt


def _words_left(readings: list[Reading]) -> float:
    return min((len(content_words(f"{one.before} {one.after}")) for one in readings), default=math.inf)


def show(value: str) -> str:
    day = date.fromisoformat(value)
    return _show(Written(day.year, day.month, day.day))


def _find(text: str, names: CalendarWords, today: date, wording: str, typos: bool) -> list[Mention[Days]]:
    is_a_birth = own_phrases("wording.birth").occur_in(wording)
    is_past, is_to_come = (own_phrases(f"wording.looks_{way}").occur_in(wording) for way in ("back", "ahead"))
    looks_back = is_a_birth or (is_past and not is_to_come)
    written = find_written(text, names, today, typos=typos)
    for day, match in glossary("dates.holidays").find(text):
        year = re.match(r",? (\d{4})", text[match.end() :])
        holiday = Written(int(year[1]) if year else None, *map(int, day.split("-")))
        written.append(Mention((holiday,), match.start(), match.end() + (year.end() if year else 0)))
    movable = []
    for offset, match in glossary("dates.easter").find(text):
        year = re.match(r",? ([12]\d{3})", text[match.end() :])
        years = [int(year[1])] if year else range(today.year - 1, today.year + 2)
        feasts = [easter(one) + timedelta(days=int(offset)) for one in years]
        days = sure(feasts[0]) if year else nearest(feasts, today, looks_back)
        movable.append(Mention(days, match.start(), match.end() + (year.end() if year else 0)))
    found = [Mention(_days(one.value, today, looks_back, is_a_birth), one.start, one.end) for one in written]
    found = [moved(one, text) for one in [*found, *movable, *find_relative(text, names, today, looks_back)]]
    kept: list[Mention[Days]] = []
    for mention in sorted(found, key=lambda one: one.start - one.end):
        if mention.value and not any(
            mention.start < other.end and other.start < mention.end for other in kept
        ):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)


def _readings(
    text: str, mentions: list[Mention[Days]], names: CalendarWords, is_sure: bool
) -> Iterator[Reading]:
    # In "Sunday 5 September", the weekday says the same thing again, or else is in doubt.
    weekdays = [one for one in mentions if _is_only_a_name(text[one.start : one.end])]
    weekdays = [one for one in weekdays if any(find_weekdays(text[one.start : one.end], names))]
    if len(weekdays) == 1 and len(mentions) == 2:
        [weekday], [other] = weekdays, [one for one in mentions if one not in weekdays]
        wanted = next(iter(weekday.value)).weekday()
        if fitting := [day for day in other.value if day.weekday() == wanted]:
            certainty = min(other.value[fitting[0]], Certainty.LIKELY)
            text, mentions = (
                blank(text, weekday.start, weekday.end),
                [other._replace(value={fitting[0]: certainty})],
            )
        else:
            mentions = [other, weekday._replace(value=dict.fromkeys(weekday.value, Certainty.FALLBACK))]
    for mention in mentions:
        for day, certainty in mention.value.items():
            certainty = max(certainty, Certainty.SURE if is_sure else Certainty.LIKELY)
            yield Reading(day.isoformat(), text[: mention.start], text[mention.end :], certainty)


def _is_only_a_name(text: str) -> bool:
    """Returns whether it is one word. In a language with its own words, "this" or "next" may go with it."""
    return len(words(phrases("dates.this", "dates.next").remove(text) if has_own_words() else text)) == 1


def _days(orders: tuple[Written, ...], today: date, looks_back: bool, is_a_birth: bool) -> Days:
    days: Days = {}
    for year, month, day in orders:
        if year is None and is_a_birth:
            raise _NoDay(Unclear("no_year", _("Which year is that? Please give the whole date.")))
        fitting = []
        for one in [year] if year else range(today.year - 4, today.year + 5):
            with suppress(ValueError):
                fitting += [date(one, month, day or 0)] if _is_a_likely_year(one, today) else []
        certainty = Certainty.SURE if len(orders) == 1 else Certainty.LIKELY
        days |= dict.fromkeys(fitting, certainty) if year else nearest(fitting, today, looks_back)
    if not days:
        raise _NoDay(_why_not(orders[0], today))
    return days


def _is_a_likely_year(year: int, today: date) -> bool:
    return 1000 <= year <= today.year + 100 and not _may_be_hijri(year)


def _may_be_hijri(year: int) -> bool:
    return 1300 <= year < 1600 and language().partition("-")[0] in ("ar", "fa", "ps", "ur")


def _why_not(written: Written, today: date) -> Unclear:
    year, month, day = written
    if year is not None and _may_be_hijri(year):
        return Unclear("no_such_date", _("Please give the date in the Gregorian calendar."))
    if year is not None and not _is_a_likely_year(year, today):
        return Unclear("no_such_date", _("I read the year as %(year)d. Could you check it?") % {"year": year})
    if not 1 <= month <= 12:
        return Unclear("no_such_date", _("That date isn’t on the calendar. Which day did you mean?"))
    facts = {"month": _show(written._replace(day=None)), "length": monthrange(year or 2000, month)[1]}
    if day is None:
        return Unclear("no_day", _("Which day in %(month)s? Please give the whole date.") % facts)
    return Unclear("no_such_date", _("%(month)s has %(length)d days. Which day did you mean?") % facts)


def _ordinals_in_digits(folded: str) -> str:
    from text_to_num import alpha2digit  # type: ignore[import-untyped]

    def in_digits(match: re.Match[str]) -> str:
        digits = alpha2digit(match[0], "en", threshold=0)
        return digits if re.fullmatch(r"\d\d?[a-z]{2}", digits) else match[0]

    return re.sub(r"[a-z]+", in_digits, re.sub(r"[a-z]+ty[ -][a-z]+", in_digits, folded))


def _show(written: Written) -> str:
    from babel.dates import format_date, format_skeleton, get_month_names

    if found := locale():
        day = date(written.year or 2000, written.month, written.day or 1)
        if written.day:
            return format_date(day, "long", found)
        month = format_date(day, "LLLL", found)
        has_a_year = written.year and "yMMMM" in found.datetime_skeletons
        return (
            format_skeleton("yMMMM", day, locale=found)
            if has_a_year
            else f"{month} {written.year or ''}".strip()
        )
    year = None if written.year is None else f"{written.year:04}"
    parts = (written.day, get_month_names(locale="en")[written.month], year)
    return " ".join(str(part) for part in parts if part)


def _ask_for_day() -> Unclear:
    return Unclear("no_day", _("Which day exactly? Please give the day, the month by name, and the year."))
