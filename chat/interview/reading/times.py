"""A time of day."""

import re
from collections.abc import Callable

from django.utils.translation import gettext as _

from .number_words import with_digits
from .outcomes import Unclear, Value
from .speech import COURTESY, HEDGES, NEGATIONS, ask_which, either
from .text import Glossary, fold, words

_HALF_OF_DAY = Glossary(
    {
        "am": "am|a.m.|a.m|morning",
        "pm": "pm|p.m.|p.m|afternoon|evening|tonight|night",
    }
)
_NAMED = {"noon": "12:00 pm", "midday": "12:00 pm", "midnight": "12:00 am"}
_SPOKEN = re.compile(r"\b(?:a )?(half|quarter|\d\d?)(?: minutes?)? (past|after|to) (\d\d?)(?![\d:])")
_CLOCK = re.compile(r"(?<![\d:.])(\d\d?)(?:([:.h ]?)(\d\d)(?::\d\d)?|(h))?(?![\d:])")
_BESIDE_A_DAY = re.compile(
    r"(?:\bat |(?<![\d:/.-]))(?:\d\d?(?::\d\d(?: ?[ap]\.?m\b\.?)?|(?:\.\d\d)? ?[ap]\.?m\b\.?|h\d\d\b)"
    r"|noon|midday|midnight)|\bat \d\d?\b(?![:/.-]\d)",
    re.IGNORECASE,
)
_SHIFTS = re.compile(r"\b(?:before|after|until|till|by|from|between|in \d+|hours? (?:ago|later)|minutes?)\b")


def read(text: str, is_allowed: Callable[[str], bool] = lambda time: True) -> Value | Unclear:
    """Returns "HH:MM". Where only one of "3 am" and "3 pm" `is_allowed`, "3" means that one."""
    folded = with_digits(HEDGES.remove(COURTESY.remove(fold(text))))
    folded = re.sub(r"\b(?:12 )?(noon|midday|midnight)\b", lambda found: _NAMED[found[1]], folded)
    folded = _SPOKEN.sub(_as_clock, folded)
    clocks = list(_CLOCK.finditer(folded))
    halves = {half for half, _match in _HALF_OF_DAY.find(folded)}
    if len(clocks) > 1:
        return ask_which([clock[0] for clock in clocks])
    is_moved = _SHIFTS.search(folded) or NEGATIONS.occur_in(folded) or "half" in words(folded)
    if not clocks or len(halves) > 1 or is_moved:
        return _ask_for_time()
    readings = _readings(clocks[0], next(iter(halves), ""), at_night="night" in folded)
    readings = [reading for reading in readings if is_allowed(reading)] or readings
    if len(readings) > 1:
        return Unclear("am_or_pm", _("Is that %(times)s?") % {"times": either([*map(show, readings)])})
    return Value(readings[0]) if readings else _ask_for_time()


def split_off(text: str) -> tuple[str, str] | None:
    """Returns the words for the day and those for the time, if there is just one time among them."""
    found = list(_BESIDE_A_DAY.finditer(text))
    if len(found) != 1:
        return None
    rest = f"{text[: found[0].start()]} {text[found[0].end() :]}"
    half = " ".join(match[0] for _half, match in _HALF_OF_DAY.find(fold(rest)))
    return rest, f"{found[0][0]} {half}"


def show(value: str) -> str:
    hour, minute = value.split(":")
    return f"{int(hour) % 12 or 12}:{minute} {_('am') if int(hour) < 12 else _('pm')}"


def _readings(clock: re.Match[str], half: str, *, at_night: bool) -> list[str]:
    hour, minute = int(clock[1]), int(clock[3] or 0)
    if hour > 23 or minute > 59 or (hour > 12 and half == "am") or (hour == 0 and half == "pm"):
        return []
    if at_night and (hour < 6 or hour == 12):
        half = "am"
    is_24_hour = hour > 12 or clock[1].startswith("0") or "h" in (clock[2], clock[4])
    if half:
        hours = [hour % 12 + (12 if half == "pm" else 0)]
    else:
        hours = [hour] if is_24_hour else [hour % 12, hour % 12 + 12]
    return [f"{hour:02}:{minute:02}" for hour in hours]


def _as_clock(found: re.Match[str]) -> str:
    minutes, hour = int({"half": "30", "quarter": "15"}.get(found[1], found[1])), int(found[3])
    if found[2] != "to":
        return f"{hour}:{minutes:02}"
    # "10 to 11" may be a span, and "quarter to 12 pm" is in the morning.
    is_doubtful = (found[1].isdecimal() and minutes <= 12) or hour in (0, 12) or minutes > 30
    return found[0] if is_doubtful else f"{hour - 1 or 12}:{60 - minutes:02}"


def _ask_for_time() -> Unclear:
    return Unclear("no_time", _("What time exactly? For example, 2:30 pm or 14:30."))
