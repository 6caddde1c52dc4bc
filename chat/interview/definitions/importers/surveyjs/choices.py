"""Reads a question's choices, with the special ones such as None and Other."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.surveyjs.source import Source, as_string
from chat.interview.definitions.importers.surveyjs.survey import Element, Item, Survey
from chat.interview.expressions.values import Kind, Type, as_number
from chat.interview.question_types.base.options import LONG_LIST
from chat.interview.reading.numerals import simplest
from chat.interview.reading.text import comparable

# Each one's value, its words in SurveyJS, the settings that add it, and that which rewords it.
_SPECIAL = [
    ("none", "None", ("showNoneItem", "hasNone"), "noneText"),
    ("refused", "Refuse to answer", ("showRefuseItem",), "refuseText"),
    ("dontknow", "Don't know", ("showDontKnowItem",), "dontKnowText"),
]


def listed_in(source: Source, *names: str) -> list[Source]:
    """Returns each choice as an object with a value. A value that comes again is passed over."""
    found: dict[str, Source] = {}
    for given in source.listed(*names):
        if not isinstance(given, dict):
            value, bar, text = as_string(given).partition("|")
            given = {"value": value, "text": text} if bar else {"value": given}
        choice = source.part(given)
        if choice.get("value") is None and isinstance(choice.get("text"), str):
            choice.data["value"] = choice.get("text")
        name = comparable(str(value_of(choice)))
        if name in found:
            source.lose(
                _("Two choices have the value “%(value)s”. The first is kept.") % {"value": name[:60]}
            )
        elif name:
            found[name] = choice
    return list(found.values())


def choices_of(source: Source, survey: Survey) -> list[Source]:
    choices = listed_in(source, "choices")
    low, high, step = (source.whole(name) for name in ("choicesMin", "choicesMax", "choicesStep"))
    if high > low:
        numbers = range(low, high + 1, max(step, 1))
        survey.count("options", len(numbers))
        choices += [source.part({"value": number}) for number in numbers]
    if (order := source.text("choicesOrder").lower()) in ("asc", "desc"):
        choices.sort(key=_sort_key, reverse=order == "desc")
    for value, words, switches, text in _SPECIAL:
        if source.flag(*switches) and value not in map(value_of, choices):
            choices.append(
                source.part({"value": value, "text": source.get(text) or words, "isExclusive": True})
            )
    return choices


def value_of(choice: Source) -> str | int:
    """Returns a choice's value. A whole number stays one, and anything else becomes text."""
    value = choice.get("value")
    is_whole = isinstance(value, int) and not isinstance(value, bool) and abs(value) < 10**15
    return int(value) if is_whole else " ".join(as_string(value).split())[:255]


def words_of(choice: Source) -> Any:
    return choice.get("text") or as_string(choice.get("value"))


def add_options(element: Element, choices: list[Source], survey: Survey, *, multi: bool = False) -> None:
    survey.count("options", len(choices))
    element.item["options"] = [_option(element, choice, multi) for choice in choices]
    values = [value_of(choice) for choice in choices]
    kind = Kind.NUMBER if all(isinstance(value, int) for value in values) else Kind.TEXT
    element.type = replace(Type(kind, multi), options={str(value): str(value) for value in values})


def number_repeated_labels(element: Element) -> None:
    """Numbers the labels that repeat.

    A short list cannot have two options that read the same, in any language.
    """
    for options in (element.item.get(name, []) for name in ("options", "rows")):
        for field in {name for option in options for name in option if name.startswith("label")}:
            seen: set[str] = set()
            for place, option in enumerate(options if len(options) <= LONG_LIST else [], 1):
                label = option.get(field, option["label"])
                if comparable(label) in seen:
                    label = option[field] = f"{label[:190]} ({place})"
                    element.source.lose(_("Choices that read the same are numbered."))
                seen.add(comparable(label))


def image_from(source: Source) -> Item:
    """Returns a choice's `image`, if it is embedded. Nothing is fetched, so a linked one is lost."""
    link = source.get("imageLink")
    if isinstance(link, str) and link.startswith("data:image/"):
        return {"image": {"src": link}}
    if link:
        source.lose(_("An image is left out, since it is not in the file."))
    return {}


def _option(element: Element, choice: Source, multi: bool) -> Item:
    value = value_of(choice)
    option: Item = {"value": value, "label": str(value)[:200].replace("{", "("), **image_from(choice)}
    element.say("label", words_of(choice), choice.get("suffix"), limit=200, on=option)
    if multi and choice.flag("isExclusive"):
        option["exclusive"] = True
    if (score := as_number(choice.get("score"))) is not None:
        option["score"] = simplest(score)
    if tests := [f"({test})" for name in ("visibleIf", "enableIf") if (test := choice.text(name))]:
        element.options_if[value] = " and ".join(tests)
    for name in ("showCommentArea", "elements"):
        if choice.get(name):
            choice.lose_setting(name)
    return option


def _sort_key(choice: Source) -> tuple[Any, str]:
    words = words_of(choice)
    text = as_string(words.get("default") if isinstance(words, dict) else words)
    return as_number(text) or 0, text.lower()
