"""A time of day."""

import datetime
import re
from collections.abc import Callable

from django.utils.translation import gettext as _

from .locales import has_a_24_hour_clock, locale
from .number_words import with_digits
from .outcomes import Found, Reading, Unclear
from .text import blank, fold
from .vocabulary import glossary, pattern, phrases, rewrite

_CLOCK = re.compile(r"(?<![\d:.])(\d\d?)(?:([:.h -]?)(\d\d)(?::\d\d)?|(h))?(?![\d:])")
_SPOKEN = r"(?<![\d:])(\d\d?) (<times.past>|<times.to>) (\d\d?)(?![\d:])"
_HALF = "(?:<times.halves.am>|<times.halves.pm>)"
_DAY_PART = rf"(?:(?:<times.inside> )*{_HALF})"
# A time that cannot be part of a date.
_BESIDE_A_DAY = (
    r"(?:(?<=\d)t|(?:<times.at> ?)?(?<![\d:/.-]))(?:"
    r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:z\b| ?[+-]\d\d:?\d\d)?|\d\d?h(?:\d\d)?\b"
    rf"|\d\d?(?:[.-]\d\d)?(?= ?(?:{_HALF}|<times.oclock>)))(?: ?<times.oclock>)?(?: ?[ap]\.?m\b\.?)?"
    r"|<times.at> \d\d?(?:[ .-]\d\d)?\b(?![:/.-]\d)"
)


def read(text: str, is_allowed: Callable[[str], bool] = lambda time: True) -> Found:
    """Finds each time, as "HH:MM". Where only one of "3 am" and "3 pm" `is_allowed`, "3" means that one."""
    folded = pattern(_SPOKEN).sub(_as_clock, _prepared(fold(text)))
    clocks = list(_CLOCK.finditer(folded))
    halves = list(glossary("times.halves").find(folded))
    rest = pattern("<times.oclock>").sub(lambda word: " " * len(word[0]), folded)
    for _half, match in halves:
        rest = blank(rest, *match.span())
    readings = []
    for clock in clocks:
        beside = sorted(halves, key=lambda half: (half[1].start() < clock.start(), half[1].start()))[:1]
        times = _times(
            clock, beside[0][0] if beside else "", at_night=phrases("times.night").occur_in(folded)
        )
        times = [time for time in times if is_allowed(time)] or times
        readings += [Reading.at(time, rest, *clock.span(), is_sure=len(times) == 1) for time in times]
    return readings or Unclear("no_time", _("What time exactly? For example, 2:30 pm or 14:30."))


def times_beside_a_day(text: str) -> str:
    """Returns the words for the time, in a message that also has a day."""
    folded = _prepared(fold(text))
    found = [match[0].lstrip("t") for match in pattern(_BESIDE_A_DAY).finditer(folded)]
    return (
        " , ".join(found) + " " + " ".join(match[0] for _half, match in glossary("times.halves").find(folded))
    )


def blank_times(folded: str) -> str:
    """Returns the text without its times, which a date does not need. "Tonight" names a day, so it stays."""
    folded = pattern(_BESIDE_A_DAY).sub(" ", rewrite("times.rewrites", folded))
    return pattern(rf"(<dates.days.0>|<dates.days.-1>)|{_DAY_PART}").sub(
        lambda found: found[1] or " ", folded
    )


def show(value: str) -> str:
    if found := locale():
        from babel.dates import format_time

        return format_time(datetime.time.fromisoformat(value), "short", locale=found)
    hour, minute = value.split(":")
    return f"{int(hour) % 12 or 12}:{minute} {'am' if int(hour) < 12 else 'pm'}"


def _prepared(folded: str) -> str:
    return rewrite("times.rewrites", with_digits(folded))


def _times(clock: re.Match[str], half: str, *, at_night: bool) -> list[str]:
    hour, minute = int(clock[1]), int(clock[3] or 0)
    if hour > 23 or minute > 59 or (hour > 12 and half == "am") or (hour == 0 and half == "pm"):
        return []
    if at_night and (hour < 6 or hour == 12):
        half = "am"
    if half:
        hours = [hour % 12 + (12 if half == "pm" else 0)]
    elif hour > 12 or _is_by_24_hours(clock):
        hours = [hour]
    else:  # The daytime one first.
        hours = sorted([hour % 12, hour % 12 + 12], key=lambda hour: not 7 <= hour < 19)
    return [f"{hour:02}:{minute:02}" for hour in hours]


def _is_by_24_hours(clock: re.Match[str]) -> bool:
    """Returns whether an hour up to 12 is written as on the 24-hour clock."""
    has_an_h = "h" in (clock[2], clock[4])
    if not has_a_24_hour_clock():
        return clock[1].startswith("0") or has_an_h
    # Where "h" is how any time is written, "3h" may well be in the afternoon.
    return (
        clock[1].startswith("0")
        or (has_an_h and int(clock[1]) > 6)
        or (len(clock[1]) == 2 and bool(clock[3]))
    )


def _as_clock(found: re.Match[str]) -> str:
    minutes, hour = int(found[1]), int(found[3])
    if found[2] in phrases("times.past"):
        return f"{hour}:{minutes:02}"
    # "10 to 11" may be a span, and "quarter to 12 pm" is in the morning.
    is_doubtful = minutes <= 12 or hour in (0, 12) or minutes > 30
    return found[0] if is_doubtful else f"{hour - 1 or 12}:{60 - minutes:02}"
