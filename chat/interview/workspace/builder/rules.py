"""A condition as the rows of menus that edit it: "Age", "is less than", "18"."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _
from pydantic import ValidationError

from chat.interview.expressions.syntax import Call, ExpressionError, Literal, Node, Reference, parse, write
from chat.interview.expressions.values import NUMBER, Kind, Type, as_number, as_text
from chat.interview.question_types.base.conditions import Condition
from chat.interview.workspace.builder.draft import Draft, DraftNode
from chat.interview.workspace.builder.names import Names

_PRESENCE = {"answered": _("is answered"), "not answered": _("is not answered")}
_SAME = {"=": _("is"), "!=": _("is not")}
_LIST = {"contains": _("includes"), "not contains": _("does not include")}
_TEXT = {"contains": _("contains"), "not contains": _("does not contain")}
_NUMBER = {"<": _("is less than"), "<=": _("is at most"), ">": _("is more than"), ">=": _("is at least")}
_MOMENT = {"<": _("is before"), "<=": _("is not after"), ">": _("is after"), ">=": _("is not before")}
INPUT_TYPES = {Kind.NUMBER: "number", Kind.DATE: "date", Kind.TIME: "time", Kind.DATETIME: "datetime-local"}


class Subject(NamedTuple):
    """What a rule can test."""

    label: str
    type: Type
    indexes: tuple[int, ...] = ()

    @property
    def operators(self) -> Mapping[str, Any]:
        kind = self.type.kind
        if kind is Kind.NOTHING:  # It is gone, and its rules stay as they were in case it comes back.
            return _SAME | _NUMBER | _TEXT | _PRESENCE
        if kind is Kind.RECORD:
            return _PRESENCE
        if self.type.is_list:
            return _LIST | _PRESENCE
        order = (
            _NUMBER
            if kind is Kind.NUMBER
            else _MOMENT
            if kind in INPUT_TYPES
            else {}
            if self.values
            else _TEXT
        )
        return _SAME | order | _PRESENCE

    @property
    def values(self) -> Mapping[str, Any]:
        """Its menu, if it has one."""
        return (
            {"true": _("Yes"), "false": _("No")}
            if self.type.kind is Kind.BOOLEAN
            else self.type.options or {}
        )

    @property
    def menu(self) -> list[tuple[str, Any]]:
        return list(self.values.items())

    @property
    def input_type(self) -> str:
        return INPUT_TYPES.get(self.type.kind, "text")

    def literal(self, text: str) -> Literal:
        if self.type.kind is Kind.BOOLEAN:
            return Literal(text == "true")
        number = as_number(text) if self.type.kind is Kind.NUMBER else None
        return Literal(text if number is None else Decimal(as_text(number)))


class Rule(NamedTuple):
    subject: str  # As an expression.
    operator: str
    value: str

    @property
    def takes_a_value(self) -> bool:
        return self.operator not in _PRESENCE


class Rules:
    """Goes between a condition's text and its rules, in one scope."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.subjects: dict[str, Subject] = {}
        for name in names.by_path.values():
            if name.type.kind is Kind.RECORD and name.type.is_list:
                label = _("Number of entries in %(name)s") % {"name": name.label}
                self.subjects[f"count({{{name.path}}})"] = Subject(label, NUMBER, name.indexes)
            else:
                self.subjects[f"{{{name.path}}}"] = Subject(name.label, name.type, name.indexes)

    def subject(self, written: str) -> Subject:
        return self.subjects.get(written) or Subject(str(_("(a question that is gone)")), Type(Kind.NOTHING))

    def first_rule(self, subject: str) -> Rule:
        found = self.subject(subject)
        return Rule(subject, next(iter(found.operators)), next(iter(found.values), ""))

    def text_of(self, stored: Any) -> str:
        """Returns a stored condition as an expression, though it be one of format 1."""
        if not isinstance(stored, dict):
            return str(stored or "")
        try:
            old = Condition.model_validate(stored)
        except ValidationError:
            return ""
        answer, subject = Reference((old.key,)), self.subject(f"{{{old.key}}}")
        same, differs = ("contains", "not contains") if subject.type.is_list else ("=", "!=")

        def test(operator: str, value: Any) -> Node:
            return self._expression(
                Rule(str(answer), operator, str(value).lower() if isinstance(value, bool) else str(value))
            )

        tests = [_joined("or", [test(same, value) for value in old.is_])] if old.is_ else []
        tests += [
            test(operator, limit)
            for operator, limit in [(">=", old.at_least), ("<=", old.at_most)]
            if limit is not None
        ]
        tests = tests or [Call("answered", (answer,))]
        return write(
            _joined("and", tests + [test(differs, value) for value in old.is_not or () if value != ""])
        )

    def read(self, text: str) -> tuple[str, list[Rule]] | None:
        """Returns "and" or "or" with the rules, or None if menus cannot say it."""
        try:
            tree = parse(text) if text else Call("and", ())
        except ExpressionError:
            return None
        join, parts = (
            (tree.name, tree.arguments)
            if isinstance(tree, Call) and tree.name in ("and", "or")
            else ("and", (tree,))
        )
        rules = [rule for part in parts if (rule := self._rule(part))]
        return (join, rules) if len(rules) == len(parts) else None

    def write(self, join: str, rules: list[Rule]) -> str:
        return write(_joined(join, [*map(self._expression, rules)])) if rules else ""

    def in_words(self, stored: Any) -> str:
        text = self.text_of(stored)
        if (found := self.read(text)) is None:
            return self.names.show(text)
        words = []
        for rule in found[1]:
            subject = self.subject(rule.subject)
            operator = (_NUMBER | _TEXT | dict(subject.operators)).get(rule.operator, "")
            words.append(f"“{subject.label}” {operator} {subject.values.get(rule.value, rule.value)}".strip())
        return f" {_('and') if found[0] == 'and' else _('or')} ".join(words)

    def _rule(self, expression: Node) -> Rule | None:
        match expression:
            case Call("not", (Call("answered" | "contains") as inner,)):
                rule = self._rule(inner)
                return rule and rule._replace(operator=f"not {rule.operator}")
            case Call("answered", (Reference() as subject,)):
                return Rule(str(subject), "answered", "")
            case Call(operator, (Reference() | Call("count") as subject, Literal(value))):
                found, text = self.subject(write(subject)), as_text(value)
                if operator in found.operators:
                    return Rule(write(subject), operator, text)
        return None

    def _expression(self, rule: Rule) -> Node:
        operator = rule.operator.removeprefix("not ")
        value = (self.subject(rule.subject).literal(rule.value),) if rule.takes_a_value else ()
        expression = Call(operator, (parse(rule.subject), *value))
        return expression if operator == rule.operator else Call("not", (expression,))


def rules_for(draft: Draft, node: DraftNode | None) -> Rules:
    """Returns the rules and the names of the node's scope, which its neighbours share."""
    scope = node.repeats if node else None
    if scope not in draft.cache:
        draft.cache[scope] = Rules(Names(draft, scope))
    rules: Rules = draft.cache[scope]
    return rules


def _joined(join: str, nodes: list[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else Call(join, tuple(nodes))
