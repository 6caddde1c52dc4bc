"""Translates what is attached to one element: its conditions, its validators, its filter and its default."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.surveyjs import operators as op
from chat.interview.definitions.importers.surveyjs.expressions import Logic, Translator
from chat.interview.definitions.importers.surveyjs.questions import set_limits
from chat.interview.definitions.importers.surveyjs.source import Source, as_string
from chat.interview.definitions.importers.surveyjs.survey import Element
from chat.interview.definitions.importers.trees import TRUE, all_of, any_of, call
from chat.interview.expressions.syntax import ExpressionError, Literal, Node, OptionField, write

_TEXTS = ("text", "long_text")
# Settings that change what is asked or accepted, and that a journey has nothing like.
_LOST = (
    *("choicesByUrl", "choicesLazyLoadEnabled", "correctAnswer", "allowMultiple", "keyName", "isUnique"),
    *("eachRowUnique", "bindings", "resetValueIf", "templateVisibleIf", "copyDefaultValueFromLastEntry"),
    *("defaultValueFromLastRow", "defaultValueFromLastPanel", "defaultRowValue", "defaultPanelValue"),
    *("totalType", "totalExpression", "timeLimit", "maxTimeToFinish", "timeLimitPerPage"),
    *("maxTimeToFinishPage", "cookieName", "surveyPostId", "logo"),
)
_ORDERS = ("choicesOrder", "rowOrder", "rowsOrder", "questionOrder", "questionsOrder")
_SET_BY_LOGIC = ("defaultValueExpression", "setValueExpression", "setValueIf")


def name_lost_settings(source: Source) -> None:
    for name in _LOST:
        if source.get(name) not in (None, False, [], {}, "none"):
            source.lose_setting(name)
    if any(str(source.get(name)).lower() == "random" for name in _ORDERS):
        source.lose(_("It is not shuffled."))


def add_conditions(element: Element, logic: Logic) -> None:
    for test in element.shown_if:
        translator = logic.at(element)
        try:
            condition = translator.condition(test)
            if any(one.page == element.page for one in translator.later):
                raise ExpressionError(_("It needs an answer that comes later."))
        except ExpressionError as error:
            translator.lose(test, error, _("It is shown without that condition, and can be skipped."))
            for one in element.tree():
                one.may_not_apply = True
            continue
        if translator.later:
            element.source.lose(_("Its condition reads a later page, which has no answers at that point."))
        element.conditions.append(condition)


def add_question_rules(element: Element, logic: Logic) -> None:
    source, item = element.source, element.item
    required_if = source.text("requiredIf")
    item["required"] = required_if in element.shown_if if required_if else source.flag("isRequired")
    if required_if and not item["required"]:
        source.lose(_("It was required if “%(test)s”, and is now optional.") % {"test": required_if[:200]})
    if (default := source.get("defaultValue")) not in (None, [], {}):
        item["default"] = _default(element, default)
    for name in filter(source.get, _SET_BY_LOGIC):
        source.lose_setting(name)
    _add_checks(element, logic)
    if "options" in item:
        _add_filter(element, logic)


def name_lost_group_rules(group: Element) -> None:
    for name in ("validators", "requiredIf", "defaultValue", *_SET_BY_LOGIC):
        if group.source.get(name):
            group.source.lose_setting(name)
    for name in ("rowsVisibleIf", "columnsVisibleIf") if group.is_repeat else ("columnsVisibleIf",):
        if group.source.get(name):
            group.source.lose_setting(name)


def _default(element: Element, given: Any) -> Any:
    if isinstance(given, list):
        return [_default(element, one) for one in given]
    if isinstance(given, dict):
        return {element.rows.get(row.lower(), row): _default(element, one) for row, one in given.items()}
    if element.item["type"] == "yes_no":
        return {"true": True, "false": False}.get(as_string(given).lower(), given)
    return given if element.item["type"] in ("number", "scale") else as_string(given)


def _add_checks(element: Element, logic: Logic) -> None:
    source, tests, messages = element.source, [], []
    for validator in source.objects("validators"):
        kind = validator.text("type").lower().removesuffix("validator")
        if validator.text("notificationType").lower() in ("warning", "info"):
            source.lose(_("A validator that only warns is left out."))
        elif kind == "expression":
            tests.append(validator.text("expression") or "true")
            messages.append(validator.get("text"))
        elif _add_limit(element, kind, validator):
            messages.append(validator.get("text"))
        else:
            source.lose(_("Its “%(type)s” validator is left out.") % {"type": kind[:40]})
    for name, sign in [("min", ">="), ("max", "<=")]:
        limit = source.text(f"{name}ValueExpression")
        if limit.lower() in ("today()", "currentdate()") and element.item["type"] in ("date", "datetime"):
            element.item[name] = "today"
        elif limit:
            tests.append(f"{{self}} {sign} ({limit})")
    checks = [_translated(logic.at(element, element.position + 1), test) for test in tests]
    if (check := all_of(checks)) != TRUE:
        element.item["check"] = write(check)
    element.say("message", *messages, limit=500)


def _add_limit(element: Element, kind: str, validator: Source) -> bool:
    """Returns whether the question's own settings can hold the validator."""
    item = element.item
    if kind == "numeric" and item["type"] == "number":
        set_limits(element, validator.number("minValue"), validator.number("maxValue"))
    elif kind == "answercount" and item.get("multi") and item["type"] == "choice":
        set_limits(element, validator.whole("minCount") or None, validator.whole("maxCount") or None)
    elif kind == "text" and item["type"] in _TEXTS:
        set_limits(
            element, validator.whole("minLength") or None, validator.whole("maxLength") or None, "_length"
        )
        if not validator.flag("allowDigits", default=True):
            return bool(item.setdefault("pattern", "[^0-9]*") == "[^0-9]*")
    elif kind == "regex" and item["type"] in _TEXTS and "pattern" not in item:
        item["pattern"] = _whole_pattern(validator)
    else:
        return kind == str(item["type"]) == "email"
    return True


def _whole_pattern(validator: Source) -> str:
    """Returns the validator's regex as a pattern that must match all of the text.

    SurveyJS looks for a match anywhere in it.
    """
    pattern = validator.text("regex")
    is_anchored = pattern.startswith("^") and pattern.endswith("$") and "|" not in pattern
    flags = "(?i)" if validator.flag("caseInsensitive", "insensitive") else ""
    return flags + (pattern if is_anchored else f"(?s:.*)(?:{pattern})(?s:.*)")


def _add_filter(element: Element, logic: Logic) -> None:
    source, translator = element.source, logic.at(element)
    each = next(iter(element.type.parts.values()), element.type)
    option = op.Value(OptionField("value"), replace(each, is_list=False))
    translator.extras = {"item": option, "choice": option}
    shared = [source.text(name) for name in ("choicesVisibleIf", "choicesEnableIf", "columnsVisibleIf")]
    mode, origin = source.text("choicesFromQuestionMode").lower(), source.text("choicesFromQuestion")
    if origin and mode in ("selected", "unselected"):
        shared.append(f"{{item}} {'anyof' if mode == 'selected' else 'noneof'} {{{origin}}}")
    # None and its like are offered whatever the other choices are.
    special = [
        _is_option(option, one["value"])
        for one in element.item["options"]
        if one["value"] in ("none", "refused", "dontknow")
    ]
    tests = [any_of([_translated(translator, test), *special]) for test in shared if test]
    for value, test in element.options_if.items():
        tests.append(any_of([call("not", _is_option(option, value)), _translated(translator, test)]))
    if (test_of_all := all_of(tests)) != TRUE:
        element.item["filter"] = write(test_of_all)


def _is_option(option: op.Value, value: str | int) -> Node:
    return call("=", option.node, Literal(value if isinstance(value, str) else Decimal(value)))


def _translated(translator: Translator, test: str) -> Node:
    translator.later.clear()
    try:
        condition = translator.condition(test)
        if translator.later:
            raise ExpressionError(_("It needs an answer that comes later."))
    except ExpressionError as error:
        translator.lose(test, error, _("That rule is left out."))
        return TRUE
    return condition
