"""An answer as the `value[x]` of a FHIR QuestionnaireResponse."""

import json
from datetime import date, datetime, time, tzinfo
from decimal import Decimal
from typing import Any

from chat.interview.definitions.fhir_origin import Coding, FhirItem
from chat.interview.expressions.values import Kind
from chat.interview.question_types.base.item import Item
from chat.interview.question_types.base.options import ListQuestion
from chat.interview.question_types.base.question import Question
from chat.interview.reading.numerals import simplest

_CODED = ("choice", "open-choice", "coding")
_KINDS = {Kind.DATE: "date", Kind.TIME: "time", Kind.DATETIME: "datetime"}
_LARGEST_INTEGER = 2**31 - 1


def answers_for(item: Item, value: Any, origin: FhirItem | None, zone: tzinfo) -> list[dict[str, Any]]:
    """Returns one answer, or one for each pick. The value is as the JSON export has it."""
    values = value if isinstance(value, list) else [value]
    return [_answer(item, one, origin, zone) for one in values if one not in (None, "")]


def with_unit(origin: FhirItem, given: Any) -> FhirItem:
    """Returns the item with only the unit that the person gave, by its code or in their own words."""
    words = str(given["other"] if isinstance(given, dict) else given or "")
    known = [unit for unit in origin.units if words == (unit.code or unit.display)]
    return origin.replace(units=known or [Coding(display=words)])


def without_blanks(element: dict[str, Any]) -> dict[str, Any]:
    """Leaves out what is empty, which FHIR forbids."""
    return {name: part for name, part in element.items() if part not in (None, "", [], {})}


def _answer(item: Item, value: Any, origin: FhirItem | None, zone: tzinfo) -> dict[str, Any]:
    kind = origin.type if origin else _kind_of(item)
    if isinstance(value, dict) and value.keys() == {"other"}:
        value = value["other"]
    elif isinstance(value, dict):
        return _composite(item, value)
    elif origin and (coding := origin.coding_by_value.get(str(value))):
        return {"valueCoding": _coding(coding)}
    elif isinstance(item, ListQuestion) and (option := item.index.with_value(value)):
        if kind in _CODED:
            return {"valueCoding": {"code": option.id, "display": option.label}}
        if kind == "reference":
            return {"valueReference": {"reference": option.id, "display": option.label}}
    if isinstance(value, bool):
        return {"valueBoolean": value}
    if isinstance(value, int | float):
        return _number(value, kind, origin.units[0] if origin and origin.units else None)
    if origin and kind in ("choice", "coding", "reference"):
        return {"valueReference" if kind == "reference" else "valueCoding": {"display": str(value)}}
    return _text(str(value), kind, zone)


def _kind_of(item: Item) -> str:
    if isinstance(item, ListQuestion) and not item.reads_its_options:
        return "open-choice"
    if item.value_type.kind is Kind.NUMBER:
        return "integer" if getattr(item, "whole", hasattr(item, "points")) else "decimal"
    return _KINDS.get(item.value_type.kind, item.type)


def _coding(coding: Coding) -> dict[str, Any]:
    return without_blanks({"system": coding.system, "code": coding.code, "display": coding.display})


def _number(number: float, kind: str, unit: Coding | None) -> dict[str, Any]:
    if kind == "quantity":
        coded = {"system": unit.system, "code": unit.code} if unit and unit.system else {}
        return {"valueQuantity": without_blanks({"value": number, "unit": unit and unit.display, **coded})}
    if kind == "integer" and number == int(number) and abs(number) <= _LARGEST_INTEGER:
        return {"valueInteger": int(number)}
    return {"valueString": str(number)} if kind in ("string", "text") else {"valueDecimal": number}


def _text(text: str, kind: str, zone: tzinfo) -> dict[str, Any]:
    try:
        match kind:
            case "date":
                return {"valueDate": date.fromisoformat(text).isoformat()}
            case "time":
                return {"valueTime": time.fromisoformat(text).strftime("%H:%M:%S")}
            case "datetime":
                return {"valueDateTime": datetime.fromisoformat(text).replace(tzinfo=zone).isoformat()}
    except ValueError:  # It was typed under Other, or the question has changed its type since the import.
        return {"valueString": text}
    return {"valueUri" if kind == "url" and " " not in text else "valueString": text}


def _composite(item: Item, value: dict[str, Any]) -> dict[str, Any]:
    if isinstance(item, Question) and item.takes_a_file:
        names = {"contentType": "media_type", "url": "api_url", "size": "size", "title": "name"}
        return {"valueAttachment": without_blanks({name: value.get(key) for name, key in names.items()})}
    if "amount" in value:
        currency = value.get("currency")
        coded = {"unit": currency, "system": "urn:iso:std:iso:4217", "code": currency} if currency else {}
        if not value.get("period"):
            return {"valueQuantity": {"value": simplest(Decimal(value["amount"])), **coded}}
    return {"valueString": item.show(value) if isinstance(item, Question) else json.dumps(value)}
