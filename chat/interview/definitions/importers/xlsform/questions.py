"""Gives a question its type, and that type's own settings: options, limits, checks and default."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.trees import TRUE, all_of, call
from chat.interview.definitions.importers.xlsform.form import Field
from chat.interview.definitions.importers.xlsform.logic import is_dynamic
from chat.interview.definitions.importers.xlsform.terms import constant
from chat.interview.expressions.syntax import Call, Literal, Node, Reference
from chat.interview.expressions.values import as_number
from chat.interview.reading.numerals import simplest

Item = dict[str, Any]

_TYPES: dict[str, Item] = {
    "integer": {"type": "number", "whole": True},
    "decimal": {"type": "number"},
    "date": {"type": "date"},
    "time": {"type": "time"},
    "datetime": {"type": "datetime"},
    "image": {"type": "file", "accept": ["image"]},
    "file": {"type": "file"},
    "rank": {"type": "ranking"},
}
_CALENDARS = {"ethiopian", "coptic", "islamic", "bikram-sambat", "myanmar", "persian", "buddhist"}


def settings_of(field: Field, *, has_choices: bool) -> tuple[Item, Node]:
    """Returns the question's type and settings, and any check that the type itself needs."""
    name = field.type.name
    for what in _differences(field):
        field.lose(what)
    if field.type.list_name and not has_choices:
        problem = _("Its choices, “%(list)s”, are not in the workbook, so the answer is typed.")
        field.lose(problem % {"list": field.type.list_name})
        return {"type": "text"}, TRUE
    if name in ("select_one", "select_multiple", "acknowledge"):
        return {"type": "choice", "multi": name == "select_multiple", "other": field.type.or_other}, TRUE
    if name == "range":
        return _range(field)
    return dict(_TYPES.get(name, {"type": "long_text" if "multiline" in field.appearance else "text"})), TRUE


def take_limits(item: Item, check: Node) -> Node:
    """Moves a number's simple bounds into its `min` and `max`, and returns the rest of the check."""
    if item["type"] != "number":
        return check
    rest = []
    for part in check.arguments if isinstance(check, Call) and check.name == "and" else [check]:
        match part:
            case Call("<" | "<=" | ">" | ">=" as operator, (Reference((key,)), Literal(Decimal() as bound))):
                side, is_strict = "min" if ">" in operator else "max", "=" not in operator
                is_exact = not is_strict or (item.get("whole") and bound == int(bound))
                if key == item["key"] and side not in item and is_exact and abs(bound) < 10**14:
                    item[side] = simplest(bound + is_strict * (1 if side == "min" else -1))
                    continue
        rest.append(part)
    return all_of(rest)


def default_of(field: Field, item: Item) -> Any:
    """Returns the default as an export would hold it, or None."""
    text = field.record["default"]
    if not text:
        return None
    if is_dynamic(text) or item["type"] == "file":
        field.lose(
            _("Its default, %(text)s, is left out. Only a fixed value can be one.") % {"text": text[:80]}
        )
        return None
    if item.get("multi") or item["type"] == "ranking":
        return text.split()
    if item["type"] in ("number", "scale") and (number := as_number(text)) is not None:
        return simplest(number)
    if item["type"] in ("time", "datetime"):
        return re.sub(r"(\d\d:\d\d):\d\d.*", r"\1", text)
    return text


def _parameters(field: Field) -> dict[str, str]:
    return dict(
        re.findall(r"([\w-]+) ?= ?([^\s;,]+)", " ".join(field.record["parameters"][:500].lower().split()))
    )


def _range(field: Field) -> tuple[Item, Node]:
    given = _parameters(field)
    start, end, step = (
        as_number(given.get(name, usual)) for name, usual in [("start", 1), ("end", 10), ("step", 1)]
    )
    if start is None or end is None or not step or abs(start) + abs(end) >= 10**14:
        field.lose(_("Its start, end and step cannot be read, so it takes any number."))
        return {"type": "number"}, TRUE
    least: Decimal = min(start, end)
    most: Decimal = max(start, end)
    limits = {"min": simplest(least), "max": simplest(most)}
    is_whole = start == int(start) and step == int(step)
    if not (is_whole and abs(step) == 1):
        distance = call("-", Reference((field.key,)), constant(round(start, 9).normalize()))
        on_a_step = call("=", call("mod", distance, constant(round(step, 9).normalize())), constant(0))
        return {"type": "number", "whole": is_whole, **limits}, on_a_step
    if least >= -100 and most <= 100 and 0 < most - least <= 100 and end == int(end):
        has_stars = "rating" in field.appearance and least == 1 and most <= 10
        return {"type": "scale", "style": "stars" if has_stars else "numbers", **limits}, TRUE
    return {"type": "number", "whole": True, **limits}, TRUE


def _differences(field: Field) -> Iterator[str]:
    """Yields each way in which answering it differs from answering the form."""
    name, appearance = field.type.name, set(field.appearance)
    if name in ("geopoint", "geotrace", "geoshape"):
        yield _("The place is typed, and not taken from a map or from GPS.")
    if name == "barcode":
        yield _("The code is typed, and not scanned.")
    if name == "file":
        yield _("It takes only an image, a PDF or a text file.")
    if name == "image" and appearance & {"draw", "annotate", "signature"}:
        yield _("The image is uploaded, and not drawn.")
    if name == "date" and appearance & {"year", "month-year"}:
        yield _("It asks for a whole date, and not just a year or a month.")
    if appearance & _CALENDARS:
        yield _("Its date is in the Gregorian calendar.")
    if "masked" in appearance:
        yield _("The answer is not hidden as it is typed.")
    if any(word.startswith(("ex:", "search(", "printer")) for word in appearance):
        yield _("It does not use another app or file, as its appearance asks.")
    if _parameters(field).get("randomize") == "true":
        yield _("Its choices are not shuffled.")
