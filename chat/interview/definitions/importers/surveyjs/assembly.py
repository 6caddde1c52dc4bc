"""Writes a survey's elements as a journey."""

from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.keys import label_from, shorten
from chat.interview.definitions.importers.repairs import make_optional
from chat.interview.definitions.importers.surveyjs import rules, triggers
from chat.interview.definitions.importers.surveyjs.choices import number_repeated_labels
from chat.interview.definitions.importers.surveyjs.expressions import Logic
from chat.interview.definitions.importers.surveyjs.source import rough_words
from chat.interview.definitions.importers.surveyjs.survey import Element, Item, Survey, Wording
from chat.interview.definitions.importers.surveyjs.words import Words
from chat.interview.definitions.importers.trees import TRUE, all_of
from chat.interview.definitions.limits import MAX_GROUP_DEPTH
from chat.interview.expressions.syntax import ExpressionError, Node, Reference, write

_NOT_QUESTIONS = ("group", "notice", "computed", "ending")


def assemble(survey: Survey) -> Item:
    logic, words, source = Logic(survey), Words(survey.source), survey.source
    rules.name_lost_settings(source)
    triggers.add_skips(logic)
    endings = triggers.endings_by_page(logic)
    for element in [*survey.elements(), *(one for some in endings.values() for one in some)]:
        _add_logic(element, logic)
        _add_words(element, logic, words)
    items = list(_items(survey.values, [], 0, survey))
    for number, page in enumerate(survey.pages):
        items += _items([page, *endings.get(number, [])], [], 0, survey)
    if all(item["type"] in ("computed", "ending") for item in items):
        raise Refusal(_("This SurveyJS survey has no questions."))
    journey: Item = {"format": 2, "title": _first_title(survey)}
    for field, limit in [("title", 200), ("description", 10_000)]:
        if source.get(field):
            words.write(Wording(journey, field, (source.get(field),), "plain", limit), source, str)
    if len(words.languages) > 1 or source.get("locale"):
        journey["language"] = words.main
    return {**journey, "hidden": list(survey.hidden.values()), "questions": items}


def _first_title(survey: Survey) -> str:
    """Returns a title for a survey that has none: that of the first thing in it that has one."""
    titles = (rough_words(one.source.get(field)) for field in ("title", "name") for one in survey.elements())
    return shorten(next(filter(None, titles), _("Survey")), 80)


def _add_logic(element: Element, logic: Logic) -> None:
    rules.name_lost_settings(element.source)
    rules.add_conditions(element, logic)
    if element.is_computed:
        try:
            element.item["value"] = write(logic.formula(element)[0].node)
        except ExpressionError as error:
            logic.at(element).lose(element.formula, error, _("The value is left out."))
    elif element.item["type"] == "group":
        rules.name_lost_group_rules(element)
    elif element.item["type"] not in _NOT_QUESTIONS:
        rules.add_question_rules(element, logic)


def _add_words(element: Element, logic: Logic, words: Words) -> None:
    item = element.item
    for wording in element.wordings:
        words.write(wording, element.source, partial(_pipe, element, logic))
    number_repeated_labels(element)
    if item["type"] not in _NOT_QUESTIONS or element.is_repeat:
        item["label"] = logic.survey.keys.label(label_from(item.setdefault("question", element.key)))
    elif element.is_computed:
        item["label"] = shorten(rough_words(element.source.get("title")), 100)


def _pipe(element: Element, logic: Logic, name: str) -> str:
    translator = logic.at(element)
    try:
        node = translator.variable(name).node
    except ExpressionError:
        node = TRUE
    if isinstance(node, Reference):
        return str(node)
    if not (translator.later and element.item["type"] == "ending"):
        element.source.lose(_("{%(name)s} cannot be shown at this point.") % {"name": name[:60]})
    return "…"


def _items(elements: list[Element], inherited: list[Node], depth: int, survey: Survey) -> Iterator[Item]:
    for element in elements:
        item = {name: value for name, value in element.item.items() if value != ""}
        conditions = [*inherited, *element.conditions]
        if element.may_not_apply:
            make_optional(item)
        if element.is_computed:
            yield from [item] if "value" in item else []
            continue
        if (when := all_of(conditions)) != TRUE:
            item["when"] = write(when)
            survey.count("logic", len(item["when"]) // 2)
        if item["type"] == "group":
            yield from _group(element, item, conditions, depth, survey)
        elif item["type"] != "notice" or "text" in item:
            yield item


def _group(group: Element, item: Item, conditions: list[Node], depth: int, survey: Survey) -> Iterator[Item]:
    """Yields a group, or else its heading and its items where it is too deep or not needed.

    A group is worked out as a whole, so one that uses a computed value also gives way to a heading.
    """
    inside = list(group.tree())[1:]
    is_too_deep = depth + 1 + any(one.is_repeat for one in inside) >= MAX_GROUP_DEPTH
    has_words = "question" in item or "help" in item
    is_needed = has_words or "when" in item or (group.inner is not None and not group.key_words)
    if not group.is_repeat and (is_too_deep or not is_needed or any(one.uses_computed for one in inside)):
        if has_words:
            field, type = ("question", "section") if "question" in item else ("help", "notice")
            yield {name.replace(field, "text"): value for name, value in item.items()} | {"type": type}
        yield from _items(group.children, conditions, depth, survey)
        return
    children = list(_items(group.children, [], depth + 1, survey))
    outside = [] if group.is_repeat else [child for child in children if child["type"] == "computed"]
    if kept := [child for child in children if group.is_repeat or child["type"] != "computed"]:
        yield {**item, "questions": kept}
    elif group.inner and not outside:
        group.source.lose(_("It has nothing to ask, so it is left out."))
    yield from outside
