"""Translates a rule's condition, and the values in it, to syntax trees."""

import operator
from collections.abc import Callable
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.source import Source, clean, number_in, quoted
from chat.interview.definitions.importers.trees import TRUE, all_of, any_of, call, negated
from chat.interview.definitions.importers.typeform.choices import Choice
from chat.interview.definitions.importers.typeform.fields import Field
from chat.interview.definitions.importers.typeform.form import LONGEST_CONSTANT, Form, Subject
from chat.interview.expressions.syntax import Literal, Node
from chat.interview.expressions.values import Kind, as_text
from chat.interview.reading.text import comparable

_OPPOSITES = {
    "is_not": "is",
    "not_equal": "equal",
    "not_on": "on",
    "not_contains": "contains",
    "not_answered": "answered",
}
_OPERATORS = {
    **dict.fromkeys(["is", "equal", "on"], "="),
    **dict.fromkeys(["lower_than", "earlier_than"], "<"),
    **dict.fromkeys(["lower_equal_than", "earlier_than_or_on"], "<="),
    **dict.fromkeys(["greater_than", "later_than"], ">"),
    **dict.fromkeys(["greater_equal_than", "later_than_or_on"], ">="),
    "begins_with": "starts_with",
    "ends_with": "ends_with",
    "contains": "contains",
}
_MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_TEXT_TESTS: dict[str, Callable[[str, str], bool]] = {
    "=": operator.eq,
    "starts_with": str.startswith,
    "ends_with": str.endswith,
    "contains": operator.contains,
}
_CONSTANTS = ("constant", "choice")
_MOST_LABELS_TESTED = 100_000


class Untranslatable(Exception):
    """A rule cannot be carried over. The message says which part of it."""


class Conditions:
    """Translates a rule's conditions into expressions. Each method raises `Untranslatable`."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self._labels_tested = 0

    def read(self, source: Source) -> Node:
        name, operands = source.text("op"), source.each("vars")
        if name == "always":
            return TRUE
        if name in ("and", "or") and operands:
            return (all_of if name == "and" else any_of)([self.read(inner) for inner in operands])
        positive = _OPPOSITES.get(name, name)
        if positive == "answered" and len(operands) in (1, 2):
            is_wanted = len(operands) == 1 or operands[1].flag("value")
            test = _has_a_value(self.subject(operands[0]), is_wanted)
        elif positive in _OPERATORS and len(operands) == 2:
            test = self._comparison(_OPERATORS[positive], operands[0], operands[1])
        elif positive in (*_OPERATORS, "answered", "and", "or", ""):
            raise Untranslatable(_("Its condition is incomplete, or has too many values."))
        else:
            raise Untranslatable(_("Journey does not know the operator %(name)s.") % {"name": quoted(name)})
        return negated(test) if name in _OPPOSITES else test

    def subject(self, operand: Source) -> Subject:
        kind = operand.text("type")
        if kind not in ("field", "hidden", "variable"):
            problem = _("Journey cannot use a value of the type %(type)s there.")
            raise Untranslatable(problem % {"type": quoted(kind)})
        if subject := self.form.subject(kind, operand.text("value")):
            return subject
        name = quoted(operand.text("value"))
        raise Untranslatable(_("It names %(name)s, which has no value in the journey.") % {"name": name})

    def value(self, operand: Source, kind: Kind) -> Node:
        """Returns a constant or a reference, as a value of that kind."""
        if operand.text("type") == "constant":
            return _constant(operand.value("value"), kind)
        subject = self.subject(operand)
        if not (subject.field and subject.field.choices):
            if subject.kind is kind and kind is not Kind.RECORD:
                return subject.reference
            if {subject.kind, kind} == {Kind.TEXT, Kind.NUMBER}:
                return call("number" if kind is Kind.NUMBER else "text", subject.reference)
        raise _mismatch(operand.value("value"))

    def _comparison(self, name: str, left: Source, right: Source) -> Node:
        if left.text("type") in _CONSTANTS and name in _MIRRORED:
            name, left, right = _MIRRORED[name], right, left
        subject = self.subject(left)
        if right.text("type") == "constant" and right.value("value") == "" and name in _TEXT_TESTS:
            return _has_a_value(subject, is_wanted=name != "=")
        if subject.field and subject.field.type == "choice":
            return self._picks(name, subject, subject.field, right)
        if name == "=":
            kind = subject.kind
        elif name in _TEXT_TESTS:
            kind = Kind.TEXT
        else:
            kind = Kind.DATE if subject.kind is Kind.DATE else Kind.NUMBER
        return call(name, self.value(left, kind), self.value(right, kind))

    def _picks(self, name: str, subject: Subject, field: Field, operand: Source) -> Node:
        """Translates a test of a choice.

        A rule names a choice by its ref, or for a dropdown, tests the words of its label.
        """
        kind, given = operand.text("type"), operand.value("value")
        if kind not in _CONSTANTS or name not in _TEXT_TESTS:
            raise _mismatch(given)
        if isinstance(given, bool) and name == "=" and len(field.choices) == 1:  # A lone checkbox.
            return _has_a_value(subject, given)
        text = as_text(_constant(given, Kind.TEXT).value)
        named = field.choice_index.by_name.get(text) if kind == "choice" else None
        found = [named] if named else self._labelled(field, name, comparable(text))
        if not found and name == "=":
            problem = _("It names %(name)s, which is not one of the choices.")
            raise Untranslatable(problem % {"name": quoted(text)})
        picked = "contains" if field.settings.get("multi") else "="
        tests = [call(picked, subject.reference, Literal(choice.value)) for choice in found]
        if name != "=" and field.settings["other"]:
            tests.append(call(name, call("other", subject.reference), Literal(text)))
        return any_of(tests)

    def _labelled(self, field: Field, name: str, text: str) -> list[Choice]:
        by_label = field.choice_index.by_label
        self._labels_tested += len(by_label.get(text, [])) if name == "=" else len(field.choices)
        if self._labels_tested > _MOST_LABELS_TESTED:
            problem = _("%(where)s: Rules test the words of more than the limit of %(limit)s choices.")
            raise Refusal(problem % {"where": field.source.where, "limit": f"{_MOST_LABELS_TESTED:,}"})
        if name == "=":
            return by_label.get(text, [])
        return [choice for label in by_label if _TEXT_TESTS[name](label, text) for choice in by_label[label]]


def _has_a_value(subject: Subject, is_wanted: bool) -> Node:
    test: Node = call("answered", subject.reference)
    if subject.initial is not None:
        test = call("!=", subject.reference, Literal("")) if subject.kind is Kind.TEXT else TRUE
    return test if is_wanted else negated(test)


def _constant(value: Any, kind: Kind) -> Literal:
    number = number_in(value)
    if kind is Kind.NUMBER and number is not None:
        return Literal(number)
    if kind is Kind.BOOLEAN and str(value).lower() in ("true", "false"):
        return Literal(str(value).lower() == "true")
    if kind is Kind.TEXT and isinstance(value, str) and len(value) <= LONGEST_CONSTANT:
        return Literal(clean(value))
    if kind is Kind.TEXT and (isinstance(value, bool) or number is not None):
        return Literal(as_text(value if number is None else number))
    if kind is Kind.DATE and isinstance(value, str):
        try:
            return Literal(date.fromisoformat(value[:10]).isoformat())
        except ValueError:
            pass
    raise _mismatch(value)


def _mismatch(value: Any) -> Untranslatable:
    return Untranslatable(
        _("It uses %(value)s in a way that does not fit its type.") % {"value": quoted(value)}
    )
