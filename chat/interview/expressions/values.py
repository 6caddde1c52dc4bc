"""What an expression works on: its types, and the values that have them.

A value is None (no answer), a bool, a `Decimal`, a string, a `Range`, a `Pick`, or a list or a dict of those.
Dates and times are ISO strings, which sort as they should.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from enum import Enum
from typing import Any

from django.utils.translation import gettext_lazy as _

LARGEST = Decimal(10) ** 18
# A leading zero marks a code, such as a postal code, and so is not part of a numeral.
_NUMERAL = re.compile(r"-?(?!0\d)(\d+|\d*\.\d+)")


class Kind(Enum):
    TEXT = "text"
    NUMBER = "number"
    BOOLEAN = "boolean"
    DATE = "date"
    TIME = "time"
    DATETIME = "datetime"
    RECORD = "record"  # It has parts, as an address does.
    NOTHING = "nothing"  # A notice, say, of which one can only ask whether it applies.


_KIND_NAMES = {
    Kind.TEXT: _("text"),
    Kind.NUMBER: _("a number"),
    Kind.BOOLEAN: _("true or false"),
    Kind.DATE: _("a date"),
    Kind.TIME: _("a time"),
    Kind.DATETIME: _("a date and time"),
    Kind.RECORD: _("an answer with several parts"),
    Kind.NOTHING: _("something with no answer"),
}


@dataclass(frozen=True)
class Type:
    kind: Kind
    is_list: bool = False
    options: Mapping[str, str] | None = None  # Labels by value, if no other value is possible.
    parts: Mapping[str, "Type"] = field(default_factory=dict)
    has_scores: bool = False

    def __str__(self) -> str:
        return str(_("a list") if self.is_list else _KIND_NAMES[self.kind])


TEXT, NUMBER, BOOLEAN, DATE = Type(Kind.TEXT), Type(Kind.NUMBER), Type(Kind.BOOLEAN), Type(Kind.DATE)


class Pending(Enum):
    """The value of whatever depends on a question that has yet to be answered."""

    PENDING = "pending"


PENDING = Pending.PENDING


@dataclass(frozen=True, slots=True)
class Range:
    """An amount such as "under $500". A comparison holds only if it holds for all of it."""

    low: Decimal
    high: Decimal


@dataclass(frozen=True, slots=True)
class Pick:
    """An option that was picked, or with no `value`, the person's own words."""

    value: str | Decimal | None
    score: Decimal = Decimal(0)
    label: str = ""
    other: str = ""
    main_label: str = ""  # If `label` is a translation.


def plain(value: Any) -> Any:
    return value.value if isinstance(value, Pick) else value


def flatten(values: Any) -> list[Any]:
    """Returns the single values in any nesting of lists and dicts, without those that are missing."""
    if isinstance(values, dict | list | tuple):
        inner = values.values() if isinstance(values, dict) else values
        return [single for value in inner for single in flatten(value)]
    return [] if values is None else [values]


def as_number(value: Any) -> Decimal | None:
    """Returns the value as a number, or None if it is no number or an absurd one."""
    value = plain(value)
    if isinstance(value, str | int | float):
        try:
            value = Decimal(int(value) if isinstance(value, bool) else str(value).strip())
        except InvalidOperation:
            return None
    return value if isinstance(value, Decimal) and value.is_finite() and abs(value) < LARGEST else None


def spelt_number(value: Any) -> Decimal | None:
    """Returns the number if the value is text that is just a numeral, such as "5.00"."""
    return Decimal(value) if isinstance(value, str) and _NUMERAL.fullmatch(value.strip()) else None


def as_text(value: Any, *, labels: bool = False) -> str:
    match value:
        case Pick():
            return value.other or (labels and value.label) or as_text(value.value)
        case bool():
            return "true" if value else "false"
        case Decimal():
            return f"{round(value, 9).normalize() + 0:f}"
        case list() | dict():
            return ", ".join(as_text(single, labels=labels) for single in flatten(value))
        case Range():
            return ""
    return value or ""


def to_json(value: Any) -> Any:
    """Returns a computed value as it is exported."""
    match value:
        case Pick():
            return {"other": value.other} if value.other else to_json(value.value)
        case Decimal():
            rounded = round(value, 9)
            return int(rounded) if rounded == int(rounded) else float(rounded)
        case list():
            return [to_json(single) for single in value]
        case dict():
            return {name: to_json(part) for name, part in value.items()}
        case Range():
            return None
    return value
