"""Turns triggers into computed values, conditions and endings."""

from itertools import product
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.surveyjs.expressions import END, Logic, Translator
from chat.interview.definitions.importers.surveyjs.source import Source
from chat.interview.definitions.importers.surveyjs.survey import Element, Survey
from chat.interview.definitions.importers.surveyjs.syntax import written
from chat.interview.definitions.importers.trees import (
    FALSE,
    TRUE,
    SampleAnswers,
    all_of,
    any_of,
    call,
    negated,
)
from chat.interview.expressions.evaluation import holds
from chat.interview.expressions.syntax import ExpressionError, Node, Reference, write

_NO_QUESTIONS = ("group", "notice", "computed")
_SETTERS = ("setvalue", "copyvalue", "runexpression")


def read_values_and_visibility(survey: Survey) -> None:
    """Reads the triggers that change what an element is, before any expression is translated."""
    shown: dict[Element, list[str]] = {}
    for kind, trigger, test in _triggers(survey):
        if kind in _SETTERS:
            _set_value(survey, kind, trigger, test)
        elif kind == "visible":
            names = {str(name).lower() for name in [*trigger.listed("pages"), *trigger.listed("questions")]}
            for element in survey.elements():
                if element.source.text("name").lower() in names and not element.is_computed:
                    shown.setdefault(element, []).append(f"({test})")
        elif kind not in ("complete", "skip"):
            trigger.lose(_("Journey has nothing like this trigger, so it is left out."))
    for element, tests in shown.items():
        element.shown_if = [*(one for one in element.shown_if if one != "false"), " or ".join(tests)]


def add_skips(logic: Logic) -> None:
    """Turns each skip trigger into conditions on the elements that it passes over.

    A skip happens as soon as an answer makes its condition true, if its target is visible by then.
    """
    survey = logic.survey
    for trigger, test in _of_kind(survey, "skip"):
        name = trigger.text("gotoName").lower()
        target = next((one for one in survey.elements() if one.source.text("name").lower() == name), None)
        try:
            if target is None:
                raise ExpressionError(_("It leads to no question."))
            for question in _questions_read(logic, trigger, test):
                if question.position > target.position:
                    trigger.lose(_("A skip backwards is left out."))
                holder = survey.element(trigger, survey.scope, "group")
                translator = logic.at(holder, question.end + 1)
                skips = all_of(
                    [_was_answered(question), *map(translator.condition, [test, *target.shown_if])]
                )
                for page in survey.pages[question.page : target.page]:
                    survey.skips.setdefault(page, []).append(skips)
                _pass_over(
                    survey.pages, range(question.end + 1, target.position), negated(skips), holder, survey
                )
        except ExpressionError as error:
            _translator(logic, trigger, END).lose(test, error, _("Nothing is skipped."))


def endings_by_page(logic: Logic) -> dict[int, list[Element]]:
    """Returns the endings that `complete` triggers make, by page.

    A survey is completed at the end of a page that has a question which the trigger reads.
    """
    survey, last = logic.survey, len(logic.survey.pages) - 1
    endings: dict[int, list[Element]] = {}
    for trigger, test in _of_kind(survey, "complete"):
        try:
            questions = _questions_read(logic, trigger, test)
            for page in sorted({one.page for one in questions} - {last}):
                condition = _translator(logic, trigger, _after(survey, page)).condition(test)
                # A part of an answer, such as a matrix's row, is read only if the answer is there.
                here = [one for one in questions if one.page == page]
                answered = any_of(_was_answered(one) if one.rows or one.is_repeat else TRUE for one in here)
                endings.setdefault(page, []).extend(
                    _endings(logic, page, all_of([*_is_finished(logic, page), answered, condition]))
                )
        except ExpressionError as error:
            _translator(logic, trigger, END).lose(test, error, _("The survey does not end early."))
    endings[last] = [one for one in _endings(logic, last, TRUE) if one.wordings]
    return endings


def _endings(logic: Logic, page: int, condition: Node) -> list[Element]:
    survey, found = logic.survey, []
    texts = _alternatives(logic, page, "completedHtml", "html")
    for (text_if, text), (url_if, url) in product(texts, _alternatives(logic, page, "navigateToUrl", "url")):
        if (when := all_of([condition, text_if, url_if])) != FALSE:
            ending = survey.element(survey.source, survey.scope, "ending")
            ending.item["key"] = survey.keys.make("", "completed" if condition == TRUE else "ended_early")
            ending.conditions, ending.page, ending.position = [when], page, _after(survey, page)
            ending.say("text", text, style="markdown", limit=10_000)
            ending.say("redirect", url, style="address", limit=2000)
            found.append(ending)
    return found


def _alternatives(logic: Logic, page: int, name: str, field: str) -> list[tuple[Node, Any]]:
    source, found = logic.survey.source, []
    for one in source.objects(f"{name}OnCondition"):
        translator = _translator(logic, source, _after(logic.survey, page))
        try:
            found.append((translator.condition(one.text("expression")), one.get(field)))
        except ExpressionError as error:
            translator.lose(one.text("expression"), error, _("That ending is left out."))
    return [*found, (TRUE, source.get(name))]


def _set_value(survey: Survey, kind: str, trigger: Source, test: str) -> None:
    name = trigger.text("setToName")
    targets = survey.scope.names.get(name.lower(), [])
    if not name or (not targets and any(mark in name for mark in ".[")):
        trigger.lose(_("A trigger that sets no question or variable is left out."))
        return
    if not targets:
        targets = [survey.element(trigger.part({"name": name}), survey.scope, "computed", name)]
        survey.scope.add(name, targets[0])
        survey.values += targets
    target = targets[0]
    if not target.is_computed and (target.shown_if != ["false"] or target.children):
        target.source.lose(
            _("A trigger sets or clears its answer. That is left out, and the person is asked.")
        )
        return
    value = {
        "setvalue": written(trigger.get("setValue")),
        "copyvalue": f"{{{trigger.text('fromName')}}}",
        "runexpression": trigger.text("runExpression"),
    }[kind]
    target.item = {"key": "", "type": "computed", "source_id": target.item["source_id"]}
    target.wordings, target.shown_if = [], []
    target.formula = f"iif({test}, {value}, {target.formula or 'null'})"


def _pass_over(
    elements: list[Element], span: range, condition: Node, holder: Element, survey: Survey
) -> None:
    for element in elements:
        if element.position in span and element.end in span:
            survey.count("logic", len(write(condition)))
            element.conditions.append(condition)
            element.uses_computed |= holder.uses_computed
        elif not element.is_repeat:
            _pass_over(element.children, span, condition, holder, survey)


def _questions_read(logic: Logic, trigger: Source, test: str) -> list[Element]:
    translator = _translator(logic, trigger, END)
    translator.condition(test)
    if not translator.used:
        raise ExpressionError(_("It reads no answer."))
    at_first = _translator(logic, trigger, 0).condition(test)
    if translator.uses_computed and holds(at_first, SampleAnswers({})) is True:
        trigger.lose(_("It holds before anything is answered, and now waits for a question that it reads."))
    return list(dict.fromkeys(translator.used))


def _is_finished(logic: Logic, number: int) -> list[Node]:
    """Returns the conditions on which a person leaves that page by its Next button."""
    page = logic.survey.pages[number]
    # A page with nothing to show is passed over.
    asked = [
        call("asked", Reference((one.key,)))
        for one in page.tree()
        if not one.scope.repeat
        and (one.item["type"] not in _NO_QUESTIONS or (one.is_repeat and one.children))
    ]
    return [any_of(asked or [TRUE]), *map(negated, logic.survey.skips.get(page, []))]


def _was_answered(question: Element) -> Node:
    return call("asked" if question.item["type"] == "notice" else "answered", Reference((question.key,)))


def _translator(logic: Logic, source: Source, before: int) -> Translator:
    return Translator(logic, source, logic.survey.scope, before)


def _after(survey: Survey, page: int) -> int:
    return survey.pages[page].end + 1


def _of_kind(survey: Survey, wanted: str) -> list[tuple[Source, str]]:
    return [(trigger, test) for kind, trigger, test in _triggers(survey) if kind == wanted]


def _triggers(survey: Survey) -> list[tuple[str, Source, str]]:
    """Returns each trigger with its type and its condition.

    An old one has a name, an operator and a value.
    """
    found = []
    for number, trigger in enumerate(survey.source.objects("triggers"), 1):
        trigger.where = _("Trigger %(number)d") % {"number": number}
        operator = trigger.text("operator").lower() or "equal"
        value = "" if operator.endswith("empty") else written(trigger.get("value"))
        old = f"{{{trigger.text('name')}}} {operator} {value}" if trigger.get("name") else ""
        kind = trigger.text("type").lower().removesuffix("trigger")
        found.append((kind, trigger, trigger.text("expression") or old or "true"))
    return found
