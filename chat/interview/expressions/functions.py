"""The operators and functions: for each, the types that it takes and what it works out.

A missing value gives a missing result, except that a comparison with it is false (so `!=` is true), and
that the functions over lists pass over it.
"""

import math
import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import partial, reduce
from typing import Any

from chat.interview.expressions.patterns import matches
from chat.interview.expressions.values import (
    BOOLEAN,
    DATE,
    NUMBER,
    TEXT,
    Kind,
    Pick,
    Range,
    Type,
    as_number,
    as_text,
    flatten,
    plain,
    spelt_number,
)
from chat.interview.reading.text import comparable

_LONGEST_TEXT = 20_000


@dataclass(frozen=True)
class Parameter:
    kinds: tuple[Kind, ...]
    takes_lists: bool = False


@dataclass(frozen=True)
class Function:
    call: Callable[..., Any]
    parameters: Sequence[Parameter]
    result: Type
    is_variadic: bool = False  # The last parameter can be repeated.
    optional: int = 0
    needs_today: bool = False  # As its first argument.


def equal(left: Any, right: Any) -> bool:
    """Returns whether two values are the same, however each is spelt."""
    is_an_option = isinstance(left, Pick) or isinstance(right, Pick)
    left, right = plain(left), plain(right)
    if left is None or right is None:
        return False
    if isinstance(left, Decimal | Range) or isinstance(right, Decimal | Range):
        return _ordered(operator.le, left, right) and _ordered(operator.ge, left, right)
    number = spelt_number(left)
    # One list can have both "3.1" and "3.10", as versions or as sections.
    if (
        number is not None
        and number == spelt_number(right)
        and (not is_an_option or number == number.to_integral_value())
    ):
        return True
    return _for_comparing(left).strip() == _for_comparing(right).strip()


def _label(value: Any) -> str:
    """Returns the words of the main language, so that no route or value depends on the person's."""
    parts = [
        replace(one, label=one.main_label or one.label) if isinstance(one, Pick) else one
        for one in flatten(value)
    ]
    return as_text(parts, labels=True)[:_LONGEST_TEXT]


def _for_comparing(value: Any) -> str:
    return re.sub(r"\s+", " ", comparable(as_text(value)))


def _ordered(holds: Callable[[Any, Any], bool], left: Any, right: Any) -> bool:
    left, right = plain(left), plain(right)
    if isinstance(left, str) and isinstance(right, str) and None in map(spelt_number, (left, right)):
        return holds(left, right)
    ends = [(one, other) for one in _ends(left) for other in _ends(right)]
    return bool(ends) and all(holds(one, other) for one, other in ends)


def _ends(value: Any) -> list[Decimal]:
    if isinstance(value, Range):
        return [value.low, value.high]
    # Rounded, so that a third of 1, times 3, is 1.
    return [] if (number := as_number(value)) is None else [round(number, 9)]


def _contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, list | Pick):
        return any(equal(single, part) for single in flatten(whole))
    return _in_text(operator.contains, whole, part)


def _in_text(holds: Callable[[str, str], bool], whole: Any, part: Any) -> bool:
    if whole is None or part is None:
        return False
    return holds(_for_comparing(whole), _for_comparing(part))


def _arithmetic(operation: Callable[[Any, Any], Any], *operands: Any) -> Any:
    def step(left: Any, right: Any) -> Any:
        left, right = plain(left), plain(right)
        try:
            if isinstance(left, str) and isinstance(right, str):
                return _days_between(right, left)
            if isinstance(left, str):
                return operation(_day(left), timedelta(days=int(right))).isoformat()
            return as_number(operation(left, right))
        except (ArithmeticError, TypeError):  # A missing value, a range, or a division by zero.
            return None

    return reduce(step, operands)


def _numbers(values: Any) -> list[Decimal]:
    return [number for value in flatten(values) if (number := as_number(value)) is not None]


def _sum(*values: Any) -> Decimal | None:
    """Adds the numbers. A range has no one amount, so a sum that holds one has none either."""
    has_range = any(isinstance(value, Range) for value in flatten(values))
    return None if has_range else as_number(sum(_numbers(values), Decimal(0)))


def _score(*values: Any) -> Decimal | None:
    scored = [value for value in flatten(values) if not isinstance(value, str)]
    return _sum([value.score if isinstance(value, Pick) else value for value in scored])


def _extreme(pick: Callable[[list[Decimal]], Decimal], *values: Any) -> Decimal | None:
    has_range = any(isinstance(value, Range) for value in flatten(values))
    return pick(numbers) if (numbers := _numbers(values)) and not has_range else None


def _average(*values: Any) -> Decimal | None:
    total, count = _sum(values), len(_numbers(values))
    return total / count if total is not None and count else None


def _round(value: Any, places: Any = 0) -> Decimal | None:
    number, digits = as_number(value), as_number(places)
    if number is None or digits is None:
        return None
    return number.quantize(Decimal(10) ** -min(max(int(digits), -9), 9), ROUND_HALF_UP)


def _of_a_number(operation: Callable[[Decimal], Any], value: Any) -> Decimal | None:
    # Rounded, so that a third of 1, times 3, is not cut down to 0.
    return None if (number := as_number(value)) is None else as_number(operation(round(number, 9)))


def _substring(text: Any, start: Any, end: Any = Decimal(_LONGEST_TEXT)) -> str | None:
    first, last = as_number(start), as_number(end)
    return None if text is None or first is None or last is None else as_text(text)[int(first) : int(last)]


def _join(separator: Any, *values: Any) -> str:
    return as_text(separator)[:100].join(map(as_text, flatten(values)))[:_LONGEST_TEXT]


def _to_date(value: Any) -> str | None:
    value = plain(value)
    try:
        if isinstance(value, Decimal):
            return (date(1970, 1, 1) + timedelta(days=math.floor(value))).isoformat()
        return _day(as_text(value).strip()).isoformat()
    except (OverflowError, ValueError):
        return None


def _day(text: str) -> date:
    return date.fromisoformat(text[:10])


def _days_between(start: str | None, end: str | None) -> Decimal | None:
    return Decimal((_day(end) - _day(start)).days) if start and end else None


def _whole_periods(months: int, start: str | None, end: str | None) -> Decimal | None:
    if not (start and end):
        return None
    first, last = sorted([_day(start), _day(end)])
    whole = ((last.year - first.year) * 12 + last.month - first.month - (last.day < first.day)) // months
    return Decimal(whole if first == _day(start) else -whole)


def _other(value: Any) -> str | None:
    return next((pick.other for pick in flatten(value) if isinstance(pick, Pick) and pick.other), None)


_WITH_A_VALUE = tuple(kind for kind in Kind if kind is not Kind.NOTHING)
_SINGLE = tuple(kind for kind in _WITH_A_VALUE if kind is not Kind.RECORD)
_any, _any_or_list = Parameter(_SINGLE), Parameter(_WITH_A_VALUE, takes_lists=True)
_number, _numbers_or_list = Parameter((Kind.NUMBER,)), Parameter((Kind.NUMBER,), takes_lists=True)
_text, _boolean = Parameter((Kind.TEXT,)), Parameter((Kind.BOOLEAN,))
_date = Parameter((Kind.DATE, Kind.DATETIME))
_sortable = Parameter((Kind.NUMBER, Kind.DATE, Kind.TIME, Kind.DATETIME))

FUNCTIONS = {
    "not": Function(lambda value: not value, [_boolean], BOOLEAN),
    "=": Function(equal, [_any, _any], BOOLEAN),
    "!=": Function(lambda left, right: not equal(left, right), [_any, _any], BOOLEAN),
    "<": Function(partial(_ordered, operator.lt), [_sortable, _sortable], BOOLEAN),
    "<=": Function(partial(_ordered, operator.le), [_sortable, _sortable], BOOLEAN),
    ">": Function(partial(_ordered, operator.gt), [_sortable, _sortable], BOOLEAN),
    ">=": Function(partial(_ordered, operator.ge), [_sortable, _sortable], BOOLEAN),
    "+": Function(partial(_arithmetic, operator.add), [_number], NUMBER, is_variadic=True),
    "-": Function(partial(_arithmetic, operator.sub), [_number], NUMBER, is_variadic=True),
    "*": Function(partial(_arithmetic, operator.mul), [_number], NUMBER, is_variadic=True),
    "/": Function(partial(_arithmetic, operator.truediv), [_number], NUMBER, is_variadic=True),
    "answered": Function(lambda value: bool(flatten(value)), [_any_or_list], BOOLEAN),
    # Only a condition of format 1 uses this. No expression can spell it.
    "is among": Function(
        lambda whole, part: any(equal(single, part) for single in flatten(whole)),
        [_any_or_list, _any],
        BOOLEAN,
    ),
    "contains": Function(_contains, [Parameter(_SINGLE, takes_lists=True), _any], BOOLEAN),
    "starts_with": Function(partial(_in_text, str.startswith), [_text, _text], BOOLEAN),
    "ends_with": Function(partial(_in_text, str.endswith), [_text, _text], BOOLEAN),
    "count": Function(
        lambda value: Decimal(len(value if isinstance(value, list) else flatten(value))),
        [_any_or_list],
        NUMBER,
    ),
    "sum": Function(_sum, [_numbers_or_list], NUMBER, is_variadic=True),
    "average": Function(_average, [_numbers_or_list], NUMBER, is_variadic=True),
    "min": Function(partial(_extreme, min), [_numbers_or_list], NUMBER, True),
    "max": Function(partial(_extreme, max), [_numbers_or_list], NUMBER, True),
    "score": Function(_score, [_any_or_list], NUMBER, is_variadic=True),
    "round": Function(_round, [_number, _number], NUMBER, optional=1),
    "floor": Function(partial(_of_a_number, math.floor), [_number], NUMBER),
    "truncate": Function(partial(_of_a_number, math.trunc), [_number], NUMBER),
    "abs": Function(partial(_of_a_number, abs), [_number], NUMBER),
    "mod": Function(partial(_arithmetic, operator.mod), [_number, _number], NUMBER),
    "power": Function(partial(_arithmetic, operator.pow), [_number, _number], NUMBER),
    "matches": Function(lambda text, pattern: matches(as_text(text), pattern), [_text, _text], BOOLEAN),
    "substring": Function(_substring, [_text, _number, _number], TEXT, optional=1),
    "join": Function(_join, [_text, _any_or_list], TEXT, is_variadic=True),
    "label": Function(_label, [_any_or_list], TEXT),
    "numbers": Function(_numbers, [Parameter(_SINGLE, takes_lists=True)], Type(Kind.NUMBER, is_list=True)),
    "date": Function(_to_date, [_any], DATE),
    "number": Function(as_number, [_any], NUMBER),
    "length": Function(
        lambda text: Decimal(len(unicodedata.normalize("NFC", as_text(text)))), [_text], NUMBER
    ),
    "text": Function(
        lambda *values: "".join(map(as_text, values))[:_LONGEST_TEXT], [_any_or_list], TEXT, True
    ),
    "other": Function(_other, [_any_or_list], TEXT),
    "today": Function(date.isoformat, [], DATE, needs_today=True),
    "age": Function(
        lambda today, born: _whole_periods(12, born, today.isoformat()), [_date], NUMBER, needs_today=True
    ),
    "days_between": Function(_days_between, [_date, _date], NUMBER),
    "months_between": Function(partial(_whole_periods, 1), [_date, _date], NUMBER),
    "years_between": Function(partial(_whole_periods, 12), [_date, _date], NUMBER),
}
