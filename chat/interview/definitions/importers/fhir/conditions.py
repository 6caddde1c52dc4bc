"""Turns an item's `enableWhen` into a condition."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.fhir.elements import Element
from chat.interview.definitions.importers.fhir.questionnaire import FhirItem, Questionnaire
from chat.interview.definitions.importers.source import clean, number_in, quoted
from chat.interview.definitions.importers.trees import TRUE, all_of, any_of, call, negated
from chat.interview.expressions.syntax import Literal, Node, Reference


class Untranslatable(Exception):
    """A condition or an expression cannot be carried over. The message says why, for the operator."""


def enabled_when(fhir_item: FhirItem, form: Questionnaire) -> Node:
    """Returns the item's `enableWhen` as a condition. Raises `Untranslatable`."""
    tests = [_test(test, fhir_item, form) for test in fhir_item.element.each("enableWhen")]
    if not tests:
        return TRUE
    return all_of(tests) if fhir_item.source.text("enableBehavior").lower() == "all" else any_of(tests)


def has_an_answer(answer: Reference) -> Node:
    if len(answer.steps) > 1:
        return call(">", call("count", answer), Literal(Decimal(0)))
    return call("answered", answer)


def plain_value(kind: str, value: Any) -> str | Decimal | bool | None:
    """Returns a `value[x]` as a journey writes it, or None if it cannot."""
    if kind == "Boolean":
        return {"true": True, "false": False}.get(str(value).lower())
    if kind in ("Integer", "Decimal", "Quantity"):
        return number_in(value.get("value") if isinstance(value, dict) else value)
    if isinstance(value, dict | list) or value is None:
        return None
    return clean(str(value))[: {"DateTime": 16, "Time": 5}.get(kind)]


def _test(test: Element, fhir_item: FhirItem, form: Questionnaire) -> Node:
    name, operator = " ".join(test.source.text("question").split()), test.source.text("operator")
    subject, (kind, value) = form.by_link_id.get(name), test.value("answer")
    if subject is None or not subject.is_question:
        raise Untranslatable(_("%(name)s is not a question of this form.") % {"name": quoted(name)})
    answer = subject.seen_from(fhir_item)
    if operator == "exists" and kind == "Boolean":
        exists = has_an_answer(answer)
        return exists if test.source.flag("answerBoolean") else negated(exists)
    option = subject.options.find(value)
    wanted = plain_value(kind, value)
    if option:
        wanted = Decimal(option["value"]) if isinstance(option["value"], int) else option["value"]
    if wanted is None or (subject.options.listed and not option and operator in ("=", "!=")):
        shown = value.get("code", value) if isinstance(value, dict) else value
        words = {"value": quoted(shown), "name": quoted(name)}
        raise Untranslatable(_("%(value)s is not an answer that %(name)s can have.") % words)
    if kind == "Quantity" and isinstance(value, dict) and not _is_in_unit(value, subject):
        raise Untranslatable(_("It tests %(name)s in another unit.") % {"name": quoted(name)})
    is_list = subject.is_multi or len(answer.steps) > 1
    if operator in ("=", "!="):
        is_equal = call("contains" if is_list else "=", answer, Literal(wanted))
        return is_equal if operator == "=" else negated(is_equal)
    if operator not in ("<", "<=", ">", ">="):
        raise Untranslatable(_("The operator %(name)s is unknown.") % {"name": quoted(operator)})
    if subject.options.codings and kind in ("Integer", "Decimal") and not is_list:
        return call(operator, call("number", call("text", answer)), Literal(number_in(value) or Decimal(0)))
    if kind == "Coding":
        if not option or "score" not in option or is_list:
            raise Untranslatable(_("The options of %(name)s have no order.") % {"name": quoted(name)})
        score = Literal(Decimal(str(option["score"])))
        return all_of([call("answered", answer), call(operator, call("score", answer), score)])
    return call(
        operator, call("max" if ">" in operator else "min", answer) if is_list else answer, Literal(wanted)
    )


def _is_in_unit(quantity: dict[str, Any], subject: FhirItem) -> bool:
    given = {str(quantity[name]) for name in ("code", "unit") if quantity.get(name)}
    return not given or not given.isdisjoint((subject.unit or {}).values())
