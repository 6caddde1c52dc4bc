"""Gives an element the type and the settings of the question that it is."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.surveyjs import choices
from chat.interview.definitions.importers.surveyjs.source import Source, as_string
from chat.interview.definitions.importers.surveyjs.survey import Element, Survey
from chat.interview.expressions.values import BOOLEAN, NUMBER, TEXT, Kind, Type
from chat.interview.reading.numerals import simplest

_INPUT_TYPES = {
    **{"number": "number", "range": "number", "email": "email", "url": "url", "date": "date"},
    **{"time": "time", "datetime": "datetime", "datetime-local": "datetime"},
}
_KINDS = {"number": Kind.NUMBER, "date": Kind.DATE, "time": Kind.TIME, "datetime": Kind.DATETIME}
_PATTERNS = {"month": r"\d{4}-\d{2}", "week": r"\d{4}-W\d{2}", "color": "#[0-9a-fA-F]{6}"}
_MASKS = {"numeric": "number", "currency": "number"}
_FILE_KINDS = {"image": r"image|png|jpe?g|gif|webp", "pdf": "pdf", "text": r"text/|txt|csv"}


def _text(element: Element, survey: Survey) -> None:
    source, item = element.source, element.item
    given, mask = source.text("inputType").lower(), source.text("maskType").lower()
    validators = {one.text("type").lower().removesuffix("validator") for one in source.objects("validators")}
    implied = "number" if "numeric" in validators else "email" if "email" in validators else "text"
    item["type"] = _INPUT_TYPES.get(given) or _MASKS.get(mask) or implied
    element.type = Type(_KINDS.get(item["type"], Kind.TEXT))
    if item["type"] == "number":
        set_limits(element, source.number("min"), source.number("max"))
    elif item["type"] in _KINDS:
        size = 5 if item["type"] == "time" else 10
        item |= {name: source.text(name)[:size] for name in ("min", "max") if source.get(name)}
    elif item["type"] == "text":
        _set_length(element)
        if given in _PATTERNS:
            item["pattern"] = _PATTERNS[given]
    if mask not in ("", "none", *_MASKS):
        source.lose(_("Its input mask is left out, so any text is taken."))
    if given == "password":
        source.lose(_("A password is shown and stored as any other answer is."))


def _comment(element: Element, survey: Survey) -> None:
    element.item["type"], element.type = "long_text", TEXT
    _set_length(element)


def _choice(element: Element, survey: Survey) -> None:
    source, kind = element.source, element.source.text("type").lower()
    listed = _inherited(source, element.scope.names | survey.scope.names, survey)
    if not listed:
        source.lose(_("It has no choices in the file, so it is asked as text."))
        element.item["type"], element.type = "text", TEXT
        return
    multi = kind in ("checkbox", "tagbox", "ranking") or source.flag("multiSelect")
    has_other = source.flag("showOtherItem", "hasOther", "allowCustomChoices")
    if kind == "ranking" and not source.flag("selectToRankEnabled"):
        element.item["type"] = "ranking"
    else:
        element.item |= {"type": "choice", "other": has_other, **({"multi": True} if multi else {})}
        if multi:
            set_limits(
                element,
                source.whole("minSelectedChoices") or None,
                source.whole("maxSelectedChoices") or None,
            )
        if kind == "ranking":
            source.lose(_("Only some choices are ranked, so it is asked as a choice of several."))
    choices.add_options(element, listed, survey, multi=multi)


def _inherited(source: Source, names: dict[str, list[Element]], survey: Survey) -> list[Source]:
    """Returns its choices, which may be those of an earlier question."""
    name = source.text("choicesFromQuestion").lower().removeprefix("panel.").removeprefix("row.")
    if origin := names.get(name):
        source.data["choices"] = origin[0].source.get("choices")
    return choices.choices_of(source, survey)


def _boolean(element: Element, survey: Survey) -> None:
    source = element.source
    sides = [
        {"value": side, "text": words}
        | {
            name: given
            for name, setting in [("value", f"value{side}"), ("text", f"label{side}")]
            if (given := source.get(setting)) is not None
        }
        for side, words in [(True, "Yes"), (False, "No")]
    ]
    if [as_string(part).lower() for side in sides for part in side.values()] == [
        "true",
        "yes",
        "false",
        "no",
    ]:
        element.item["type"], element.type = "yes_no", BOOLEAN
    else:
        element.item |= {"type": "choice", "other": False}
        choices.add_options(element, [source.part(side) for side in sides], survey)


def _rating(element: Element, survey: Survey) -> None:
    source, item = element.source, element.item
    listed = choices.listed_in(source, "rateValues") or _points(source)
    values = [choices.value_of(one) for one in listed]
    first, ends = (
        values[0],
        [
            source.get(f"{end}RateDescription", f"{old}RateDescription")
            for end, old in [("min", "mininum"), ("max", "maximum")]
        ],
    )
    is_a_run = isinstance(first, int) and values == list(range(first, first + len(values)))
    is_bare = all(choices.words_of(one) == str(choices.value_of(one)) for one in listed)
    if is_a_run and is_bare and len(values) > 1 and all(abs(int(value)) <= 100 for value in values):
        item |= {"type": "scale", "min": first, "max": values[-1]}
        element.type = NUMBER
        if source.text("rateType").lower() == "stars" and first == 1 and len(values) <= 10:
            item["style"] = "stars"
        element.say("min_label", ends[0], limit=200)
        element.say("max_label", ends[1], limit=200)
        return
    for choice, words in zip((listed[0], listed[-1]), ends, strict=True):
        if words:
            choice.data["suffix"] = words
    item |= {"type": "choice", "other": False}
    choices.add_options(element, listed, survey)


def _points(source: Source) -> list[Source]:
    low, step = source.number("rateMin"), source.number("rateStep") or Decimal(1)
    low, step = Decimal(1) if low is None else low, max(step, Decimal("0.001"))
    high = source.number("rateMax")
    count = source.whole("rateCount", default=5) if high is None else int((high - low) / step) + 1
    if high is None and source.get("rateCount") is None:
        count = int((5 - low) / step) + 1
    return [source.part({"value": simplest(low + step * index)}) for index in range(min(max(count, 1), 101))]


def _slider(element: Element, survey: Survey) -> None:
    source = element.source
    element.item["type"], element.type = "number", NUMBER
    high = source.number("max", "rangeMax")
    set_limits(element, source.number("min", "rangeMin") or 0, 100 if high is None else high)
    if source.text("sliderType").lower() == "range":
        source.lose(_("It asks for one number, and not for a range."))


def _file(element: Element, survey: Survey) -> None:
    source = element.source
    element.item["type"], element.type = "file", Type(Kind.RECORD)
    wanted = [
        one.lower()
        for one in [*source.text("acceptedTypes").split(","), *map(str, source.listed("acceptedCategories"))]
        if one
    ]
    kinds = [next((kind for kind, test in _FILE_KINDS.items() if re.search(test, one)), "") for one in wanted]
    element.item["accept"] = sorted(set(kinds) - {""})
    if "" in kinds:
        source.lose(_("Only images, PDFs and text files can be uploaded."))


def set_limits(element: Element, low: Any, high: Any, suffix: str = "") -> None:
    """Narrows the limits, which a setting and a validator may both give."""
    for name, limit, narrower in [(f"min{suffix}", low, max), (f"max{suffix}", high, min)]:
        if limit is not None:
            element.item[name] = narrower(simplest(limit), element.item.get(name, simplest(limit)))


def _set_length(element: Element) -> None:
    if (length := element.source.whole("maxLength")) > 0:
        element.item["max_length"] = length


READERS: dict[str, Callable[[Element, Survey], None]] = {
    **dict.fromkeys(["radiogroup", "dropdown", "checkbox", "tagbox", "imagepicker", "buttongroup"], _choice),
    "ranking": _choice,
    "text": _text,
    "comment": _comment,
    "boolean": _boolean,
    "rating": _rating,
    "slider": _slider,
    "file": _file,
}
