"""Gives a FHIR question its type, its limits and its default."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.fhir.conditions import plain_value
from chat.interview.definitions.importers.fhir.questionnaire import FhirItem
from chat.interview.definitions.importers.plain_words import OptionLabels, for_file, one_line
from chat.interview.definitions.importers.source import number_in, quoted
from chat.interview.reading.numerals import simplest
from chat.interview.reading.text import comparable

_TYPES = {
    "boolean": "yes_no",
    "decimal": "number",
    "integer": "number",
    "quantity": "number",
    "date": "date",
    "datetime": "datetime",
    "time": "time",
    "string": "text",
    "text": "long_text",
    "url": "url",
    "attachment": "file",
}
_FILE_KINDS = {"image": "image", "application/pdf": "pdf", "text": "text"}


def settings_of(fhir_item: FhirItem) -> dict[str, Any]:
    if fhir_item.is_partial:
        lost = _("Its options are not in this file, so the answer is taken in the person’s own words.")
        address = fhir_item.source.text("answerValueSet")
        fhir_item.source.lose(f"{lost} ({quoted(address, 200)[1:-1]})" if address else lost)
    settings = _choice(fhir_item) if fhir_item.options.listed else _typed(fhir_item)
    if (initial := initial_values(fhir_item)) and settings["type"] != "file":
        settings["default"] = initial if fhir_item.is_multi else initial[0]
    if message := fhir_item.element.setting("validationtext"):
        settings["message"] = for_file({"": one_line(str(message))}, 500, fhir_item.source)
    return settings


def initial_values(fhir_item: FhirItem) -> list[Any]:
    values = list(fhir_item.options.selected)
    for initial in fhir_item.element.each("initial"):
        option, value = fhir_item.options.find(initial.value()[1]), plain_value(*initial.value())
        if option or value is not None:
            values.append(option["value"] if option else _for_json(value))
        elif initial.value()[0] != "Quantity":  # One with no number only gives the unit.
            fhir_item.source.lose(_("Its initial value is left out."))
    return values


def units_of(fhir_item: FhirItem) -> list[dict[str, str]]:
    units = [one.inner("valueCoding").source for one in fhir_item.element.extensions("unit", "unitOption")]
    units += [one.inner("valueQuantity").source for one in fhir_item.element.each("initial")]
    found: dict[str, dict[str, str]] = {}
    for unit in units:
        if display := unit.text("display") or unit.text("unit") or unit.text("code"):
            coding = {"system": unit.text("system"), "code": unit.text("code"), "display": display}
            found.setdefault(comparable(unit.text("code") or display), coding)
    return list(found.values())


def unit_question(fhir_item: FhirItem) -> dict[str, Any]:
    """Returns the question that follows a quantity which has several units, or names none."""
    labels = OptionLabels(fhir_item.source)
    options = [
        {**labels.take({"": unit["display"]}), "value": unit["code"] or unit["display"]}
        for unit in fhir_item.units
    ]
    is_open = fhir_item.element.setting("unitOpen") not in (None, "optionsOnly")
    return {
        "key": fhir_item.unit_key,
        "question": _("In what unit?"),
        "when": f"answered({{{fhir_item.key}}})",
        **({"type": "choice", "options": options, "other": is_open} if options else {"type": "text"}),
    }


def whole_setting(fhir_item: FhirItem, name: str) -> int | None:
    number = number_in(fhir_item.element.setting(name))
    return None if number is None else int(number)


def _choice(fhir_item: FhirItem) -> dict[str, Any]:
    is_open = (
        fhir_item.type == "open-choice" or fhir_item.source.text("answerConstraint") == "optionsOrString"
    )
    settings = {
        "type": "choice",
        "options": fhir_item.options.listed,
        "other": is_open or fhir_item.is_partial,
    }
    if not fhir_item.is_multi:
        return settings
    limits = {"min": whole_setting(fhir_item, "minOccurs"), "max": whole_setting(fhir_item, "maxOccurs")}
    return {**settings, "multi": True, **{name: limit for name, limit in limits.items() if limit}}


def _typed(fhir_item: FhirItem) -> dict[str, Any]:
    kind = "text" if fhir_item.is_partial else _TYPES.get(fhir_item.type, "")
    if fhir_item.type == "reference":
        fhir_item.source.lose(_("It takes a name in words, and not a reference to a record."))
    elif not kind:
        fhir_item.source.lose(
            _("The type %(type)s is unknown, so it asks for text.") % {"type": quoted(fhir_item.type)}
        )
    if kind == "number":
        return _number(fhir_item)
    if kind == "file":
        return _file(fhir_item)
    if kind in ("date", "datetime", "time"):
        return {"type": kind, **_limits(fhir_item, kind)}
    if kind in ("yes_no", "url"):
        return {"type": kind}
    limits = {
        "min_length": whole_setting(fhir_item, "minLength"),
        "max_length": fhir_item.source.whole("maxLength"),
        "pattern": fhir_item.element.setting("regex"),
    }
    return {"type": kind or "text", **{name: limit for name, limit in limits.items() if limit}}


def _number(fhir_item: FhirItem) -> dict[str, Any]:
    limits, places = _limits(fhir_item, "number"), whole_setting(fhir_item, "maxDecimalPlaces")
    is_whole = fhir_item.type == "integer" or places == 0
    step = number_in(fhir_item.element.setting("sliderStepValue")) or 1
    ends = [end for end in limits.values() if isinstance(end, int) and abs(end) <= 100]
    is_slider = "slider" in fhir_item.element.codes("itemControl")
    if (
        is_slider
        and is_whole
        and step == 1
        and not fhir_item.unit
        and len(ends) == 2
        and 0 < ends[1] - ends[0] <= 100
    ):
        return {"type": "scale", **limits}
    settings = {"type": "number", "whole": is_whole, **limits}
    if places and 0 < places <= 9:
        settings["check"] = f"round({{{fhir_item.key}}}, {places}) = {{{fhir_item.key}}}"
        settings["message"] = _("Give no more decimal places than %(places)d.") % {"places": places}
    if fhir_item.unit and not fhir_item.unit["display"].startswith("{"):  # In UCUM, braces only annotate.
        settings["unit"] = fhir_item.unit["display"]
    return settings


def _limits(fhir_item: FhirItem, kind: str) -> dict[str, Any]:
    limits = {}
    for name in ("min", "max"):
        for extension in fhir_item.element.extensions(f"{name}Value", f"{name}Quantity"):
            value = plain_value(*extension.value())
            if kind == "number":
                value = number_in(str(value))
            if value is None or (fhir_item.unit_key and extension.value()[0] == "Quantity"):
                fhir_item.source.lose(_("A limit that depends on a unit or on an expression is left out."))
            else:
                limits[name] = str(value)[:10] if kind in ("date", "datetime") else _for_json(value)
    return limits


def _file(fhir_item: FhirItem) -> dict[str, Any]:
    types = [str(extension.value()[1]) for extension in fhir_item.element.extensions("mimeType")]
    kinds = [_FILE_KINDS.get(name) or _FILE_KINDS.get(name.partition("/")[0]) for name in types]
    if None in kinds:
        fhir_item.source.lose(_("It takes only images, PDFs and text files."))
    return {"type": "file", "accept": list(dict.fromkeys(filter(None, kinds)))}


def _for_json(value: Any) -> Any:
    return simplest(value) if isinstance(value, Decimal) else value
