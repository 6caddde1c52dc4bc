"""Turns what a person typed into a clean value, or into a question that names what is unclear.

The rule is the right value or a question, never a wrong value.
"""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from . import choice, dates, email, money, number, url, yes_no
from .no_value import read_no_value
from .outcomes import NoValue, Unclear, Value
from .picks import exact_option
from .positions import read_positions
from .text import fold, tidy

__all__ = ["QUESTION_TYPES", "NoValue", "Unclear", "Value", "display", "parse"]

QUESTION_TYPES = ("text", "number", "money", "url", "email", "date", "yes_no", "choice")

# These bound the work. A longer message is not one value, and only text is kept at any length.
_MAX_LENGTH = {
    "number": 500,
    "money": 500,
    "date": 500,
    "yes_no": 500,
    "email": 500,
    "url": 2000,
    "choice": 2000,
}
_READERS: dict[str, Callable[[str], Value | Unclear]] = {
    "text": Value,
    "number": number.read,
    "money": money.read,
    "url": url.read,
    "email": email.read,
    "yes_no": yes_no.read,
}
_WRITERS: dict[str, Callable[[Any], str]] = {
    "number": number.show,
    "money": money.show,
    "date": dates.show,
    "yes_no": yes_no.show,
    "choice": choice.show,
}


def parse(
    typed: str,
    type: str,
    *,
    options: Sequence[str] = (),
    multi: bool = False,
    allow_other: bool = True,
    today: date | None = None,
) -> Value | NoValue | Unclear:
    """Reads an answer to a question of one of QUESTION_TYPES. No string makes it raise.

    For types other than `choice`, `options` are chips: naming one gives the value of its label, and
    `multi` and `allow_other` play no part. Relative dates count from `today`, by default the server's.
    """
    _check_type(type)
    text = tidy(typed)
    if not text:
        return Unclear("empty", _("That came through blank. What would you like to say?"))
    label = exact_option(text, options) if len(text) <= _MAX_LENGTH["choice"] else None
    if label is not None and type in ("choice", "text"):
        return Value([label] if multi and type == "choice" else label)
    if type != "text" and _is_too_long(text, _MAX_LENGTH[type]):
        return Unclear("too_long", _("That is more than I can take in here. Could you give just the answer?"))
    if type == "choice":
        return choice.read(text, options, multi=multi, allow_other=allow_other)
    text = tidy(label or _chip_at_position(text, options) or text)
    if declined := read_no_value(text, type):
        return declined
    return dates.read(text, today or date.today()) if type == "date" else _READERS[type](text)


def display(value: Any, type: str) -> str:
    """How a stored value reads to a person. `parse` reads it back as the same value."""
    _check_type(type)
    return _WRITERS.get(type, str)(value)


def _is_too_long(text: str, limit: int) -> bool:
    # One ligature can fold into eighteen letters.
    return len(text) > limit or len(fold(text)) > limit


def _chip_at_position(text: str, options: Sequence[str]) -> str | None:
    if not options or len(text) > 100:
        return None
    places = read_positions(fold(text), len(options), bare_numbers=False) or []
    return options[places[0]] if len(places) == 1 and 0 <= places[0] < len(options) else None


def _check_type(type: str) -> None:
    if type not in QUESTION_TYPES:
        raise ValueError(f"Unknown question type {type!r}: expected one of {', '.join(QUESTION_TYPES)}.")
