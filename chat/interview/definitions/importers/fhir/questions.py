"""Gives a FHIR question its type, its limits and its default."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.fhir.conditions import plain_value
from chat.interview.definitions.importers.fhir.questionnaire import Entry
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


def settings_of(entry: Entry) -> dict[str, Any]:
    if entry.is_partial:
        lost = _("Its options are not in this file, so the answer is taken in the person’s own words.")
        address = entry.source.text("answerValueSet")
        entry.source.lose(f"{lost} ({quoted(address, 200)[1:-1]})" if address else lost)
    settings = _choice(entry) if entry.options.listed else _typed(entry)
    if (initial := initial_values(entry)) and settings["type"] != "file":
        settings["default"] = initial if entry.is_multi else initial[0]
    if message := entry.element.setting("validationtext"):
        settings["message"] = for_file({"": one_line(str(message))}, 500, entry.source)
    return settings


def initial_values(entry: Entry) -> list[Any]:
    values = list(entry.options.selected)
    for initial in entry.element.each("initial"):
        option, value = entry.options.find(initial.value()[1]), plain_value(*initial.value())
        if option or value is not None:
            values.append(option["value"] if option else _for_json(value))
        elif initial.value()[0] != "Quantity":  # One with no number only gives the unit.
            entry.source.lose(_("Its initial value is left out."))
    return values


def units_of(entry: Entry) -> list[dict[str, str]]:
    units = [one.inner("valueCoding").source for one in entry.element.extensions("unit", "unitOption")]
    units += [one.inner("valueQuantity").source for one in entry.element.each("initial")]
    found: dict[str, dict[str, str]] = {}
    for unit in units:
        if display := unit.text("display") or unit.text("unit") or unit.text("code"):
            coding = {"system": unit.text("system"), "code": unit.text("code"), "display": display}
            found.setdefault(comparable(unit.text("code") or display), coding)
    return list(found.values())


def unit_question(entry: Entry) -> dict[str, Any]:
    """Returns the question that follows a quantity which has several units, or names none."""
    labels = OptionLabels(entry.source)
    options = [
        {**labels.take({"": unit["display"]}), "value": unit["code"] or unit["display"]}
        for unit in entry.units
    ]
    is_open = entry.element.setting("unitOpen") not in (None, "optionsOnly")
    return {
        "key": entry.unit_key,
        "question": _("In what unit?"),
        "when": f"answered({{{entry.key}}})",
        **({"type": "choice", "options": options, "other": is_open} if options else {"type": "text"}),
    }


def whole_setting(entry: Entry, name: str) -> int | None:
    number = number_in(entry.element.setting(name))
    return None if number is None else int(number)


def _choice(entry: Entry) -> dict[str, Any]:
    is_open = entry.type == "open-choice" or entry.source.text("answerConstraint") == "optionsOrString"
    settings = {"type": "choice", "options": entry.options.listed, "other": is_open or entry.is_partial}
    if not entry.is_multi:
        return settings
    limits = {"min": whole_setting(entry, "minOccurs"), "max": whole_setting(entry, "maxOccurs")}
    return {**settings, "multi": True, **{name: limit for name, limit in limits.items() if limit}}


def _typed(entry: Entry) -> dict[str, Any]:
    kind = "text" if entry.is_partial else _TYPES.get(entry.type, "")
    if entry.type == "reference":
        entry.source.lose(_("It takes a name in words, and not a reference to a record."))
    elif not kind:
        entry.source.lose(
            _("The type %(type)s is unknown, so it asks for text.") % {"type": quoted(entry.type)}
        )
    if kind == "number":
        return _number(entry)
    if kind == "file":
        return _file(entry)
    if kind in ("date", "datetime", "time"):
        return {"type": kind, **_limits(entry, kind)}
    if kind in ("yes_no", "url"):
        return {"type": kind}
    limits = {
        "min_length": whole_setting(entry, "minLength"),
        "max_length": entry.source.whole("maxLength"),
        "pattern": entry.element.setting("regex"),
    }
    return {"type": kind or "text", **{name: limit for name, limit in limits.items() if limit}}


def _number(entry: Entry) -> dict[str, Any]:
    limits, places = _limits(entry, "number"), whole_setting(entry, "maxDecimalPlaces")
    is_whole = entry.type == "integer" or places == 0
    step = number_in(entry.element.setting("sliderStepValue")) or 1
    ends = [end for end in limits.values() if isinstance(end, int) and abs(end) <= 100]
    is_slider = "slider" in entry.element.codes("itemControl")
    if (
        is_slider
        and is_whole
        and step == 1
        and not entry.unit
        and len(ends) == 2
        and 0 < ends[1] - ends[0] <= 100
    ):
        return {"type": "scale", **limits}
    settings = {"type": "number", "whole": is_whole, **limits}
    if places and 0 < places <= 9:
        settings["check"] = f"round({{{entry.key}}}, {places}) = {{{entry.key}}}"
        settings["message"] = _("Give no more decimal places than %(places)d.") % {"places": places}
    if entry.unit and not entry.unit["display"].startswith("{"):  # In UCUM, braces only annotate.
        settings["unit"] = entry.unit["display"]
    return settings


def _limits(entry: Entry, kind: str) -> dict[str, Any]:
    limits = {}
    for name in ("min", "max"):
        for extension in entry.element.extensions(f"{name}Value", f"{name}Quantity"):
            value = plain_value(*extension.value())
            if kind == "number":
                value = number_in(str(value))
            if value is None or (entry.unit_key and extension.value()[0] == "Quantity"):
                entry.source.lose(_("A limit that depends on a unit or on an expression is left out."))
            else:
                limits[name] = str(value)[:10] if kind in ("date", "datetime") else _for_json(value)
    return limits


def _file(entry: Entry) -> dict[str, Any]:
    types = [str(extension.value()[1]) for extension in entry.element.extensions("mimeType")]
    kinds = [_FILE_KINDS.get(name) or _FILE_KINDS.get(name.partition("/")[0]) for name in types]
    if None in kinds:
        entry.source.lose(_("It takes only images, PDFs and text files."))
    return {"type": "file", "accept": list(dict.fromkeys(filter(None, kinds)))}


def _for_json(value: Any) -> Any:
    return simplest(value) if isinstance(value, Decimal) else value
