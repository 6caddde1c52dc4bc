"""SurveyJS's operators in Journey's language. SurveyJS converts types freely, so each is spelt out here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.trees import FALSE, TRUE, all_of, any_of, call, negated
from chat.interview.expressions.functions import equal
from chat.interview.expressions.syntax import Call, ExpressionError, Literal, Node
from chat.interview.expressions.values import BOOLEAN, NUMBER, TEXT, Kind, Pick, Type, as_number, as_text

ZERO, ONE = Literal(Decimal(0)), Literal(Decimal(1))
_MOMENTS = (Kind.DATE, Kind.TIME, Kind.DATETIME)


@dataclass(frozen=True)
class Value:
    """A translated expression, with what is known of its values."""

    node: Node
    type: Type
    has_other: bool = False
    members: tuple["Value", ...] | None = None  # Of an array that is written out.
    may_be_blank: bool = False  # Text that is worked out can be '', which SurveyJS calls empty.

    @property
    def constant(self) -> str | Decimal | bool | None:
        return self.node.value if isinstance(self.node, Literal) and self.members is None else None


NOTHING = Value(call("number", Literal("")), Type(Kind.NOTHING))


def constant(value: str | Decimal | bool | None) -> Value:
    if value is None or value == "":
        return NOTHING
    return Value(
        Literal(value), BOOLEAN if isinstance(value, bool) else TEXT if isinstance(value, str) else NUMBER
    )


def is_answered(value: Value) -> Node:
    if value is NOTHING or value.members is not None:
        return Literal(bool(value.members))
    if value.constant is not None:
        return TRUE
    return call(">", call("length", value.node), ZERO) if value.may_be_blank else call("answered", value.node)


def is_true(value: Value) -> Node:
    if value.constant is not None:
        return Literal(bool(value.constant))
    if value.type.is_list or value.type.kind not in (Kind.BOOLEAN, Kind.NUMBER, Kind.TEXT):
        return is_answered(value)
    if value.type.kind is Kind.BOOLEAN:
        return value.node
    falsy: list[str | Decimal] = [word for word in ("0", "false") if word in (value.type.options or ())]
    if value.type.kind is Kind.NUMBER and value.type.options is None:
        falsy = [Decimal(0)]
    return all_of([is_answered(value), *(negated(equals(value, constant(one))) for one in falsy)])


def number(value: Value) -> Node:
    if value.members is not None or value.type.kind in (*_MOMENTS, Kind.RECORD):
        raise ExpressionError(_("It does arithmetic with something that is not a number."))
    if (known := as_number(value.constant)) is not None:
        return Literal(known)
    return value.node if value.type.kind in (Kind.NUMBER, Kind.NOTHING) else call("number", value.node)


def number_or_zero(value: Value) -> Node:
    node = number(value)
    is_certain = isinstance(node, Literal) or (
        isinstance(node, Call) and node.name in ("sum", "*", "-", "count")
    )
    return node if is_certain else call("sum", node)


def equals(left: Value, right: Value) -> Node:
    if left is NOTHING or left.constant is not None or left.members is not None:
        left, right = right, left
    if right is NOTHING:
        return negated(is_answered(left))
    if right.members is not None:
        if not (left.type.is_list and right.members):
            return FALSE
        size = Literal(Decimal(len(right.members)))
        return all_of(
            [*(_has(left, one) for one in right.members), call("=", call("count", left.node), size)]
        )
    if left is NOTHING:
        return negated(is_answered(right))
    if right.constant is not None:
        return FALSE if left.type.is_list else _is_constant(left, right.constant, "=")
    one, other = (left.node, right.node) if left.type.kind is right.type.kind else _as_one_kind(left, right)
    return any_of([call("=", one, other), _both_empty(left, right)])


def ordered(name: str, left: Value, right: Value) -> Node:
    both_empty = _both_empty(left, right) if "=" in name else FALSE
    if left is NOTHING or right is NOTHING:
        return both_empty
    are_moments = left.type.kind in _MOMENTS or right.type.kind in _MOMENTS
    operands = (left.node, right.node) if are_moments else (number(left), number(right))
    return any_of([call(name, *operands), both_empty])


def contains(whole: Value, part: Value) -> Node:
    """Translates `contains`. Of anything but a list, SurveyJS looks for the text within the value's text."""
    if whole is NOTHING or part is NOTHING:
        return FALSE
    if part.members is not None:
        return all_of(contains(whole, one) for one in part.members)
    if whole.members is not None:
        return any_of(equals(part, one) for one in whole.members)
    if whole.type.is_list:
        return _has(whole, part)
    if whole.type.options is not None and part.constant is not None:
        values = [*whole.type.options, *(["other"] if whole.has_other else [])]
        wanted = as_text(part.constant).lower()
        return any_of(_is_constant(whole, value, "=") for value in values if wanted in value.lower())
    return call("contains", _text(whole), _text(part))


def is_any_of(left: Value, right: Value) -> Node:
    if right is NOTHING or right.members == ():
        return TRUE
    if left.type.is_list and right.members is not None:
        return any_of(_has(left, one) for one in right.members)
    if left.members is not None:
        return any_of(contains(right, one) for one in left.members)
    return contains(left, right) if left.type.is_list else contains(right, left)


def added(operands: Sequence[Value]) -> Value:
    """Translates `+`, which adds numbers and joins words."""
    if any(map(_is_words, operands)):
        return Value(call("text", *(one.node for one in operands)), TEXT, may_be_blank=True)
    if all(one.type == TEXT and one.constant is None for one in operands):
        raise ExpressionError(_("Whether + adds or joins these depends on what is typed."))
    return Value(call("sum", *map(number, operands)), NUMBER)


def either(test: Node, then: Value, otherwise: Value) -> Value:
    if isinstance(test, Literal):
        return then if test.value else otherwise
    given = [one for one in (then, otherwise) if one is not NOTHING]
    if not given:
        return NOTHING
    if any(one.members is not None for one in given):
        raise ExpressionError(_("Its value is a list."))
    kinds = {one.type.kind for one in given}
    if len(kinds) > 1:
        if kinds == {Kind.NUMBER, Kind.BOOLEAN}:
            return Value(call("if", test, number(then), number(otherwise)), NUMBER)
        return Value(call("if", test, _text(then), _text(otherwise)), TEXT, may_be_blank=True)
    missing = {Kind.TEXT: call("other", Literal("")), Kind.DATE: call("+", call("today"), NOTHING.node)}
    blank = (missing | {Kind.BOOLEAN: FALSE}).get(given[0].type.kind, NOTHING.node)
    node = call("if", test, *(blank if one is NOTHING else one.node for one in (then, otherwise)))
    has_other, may_be_blank = any(one.has_other for one in given), any(one.may_be_blank for one in given)
    return Value(node, replace(given[0].type, options=None), has_other, may_be_blank=may_be_blank)


def _has(whole: Value, part: Value) -> Node:
    if part.constant is not None:
        return _is_constant(whole, part.constant, "contains")
    return call("contains", whole.node, number(part) if whole.type.kind is Kind.NUMBER else _text(part))


def _is_constant(value: Value, wanted: str | Decimal | bool, test: str) -> Node:
    """Returns the test with the constant in the value's own type, or false if it can never be that."""
    text, kind = as_text(wanted), value.type.kind
    if value.constant is not None:
        return Literal(equal(value.constant, wanted))
    if value.has_other and text.lower() == "other":
        return call("answered", call("other", value.node))
    if value.type.options is not None:
        spellings = [text, as_number(wanted)] if not isinstance(wanted, str) else [text]
        found = [one for one in value.type.options if any(equal(Pick(one), way) for way in spellings)]
        return any_of(
            call(test, value.node, Literal(Decimal(one) if kind is Kind.NUMBER else one)) for one in found
        )
    if kind is Kind.BOOLEAN:
        truth = {"true": TRUE, "1": TRUE, "false": FALSE, "0": FALSE}.get(text)
        if truth and isinstance(value.node, Call) and test == "=":
            return value.node if truth is TRUE else negated(value.node)
        return call(test, value.node, truth) if truth else FALSE
    if kind is Kind.NUMBER:
        return FALSE if (known := as_number(wanted)) is None else call(test, value.node, Literal(known))
    return call(test, value.node, Literal(text))


def _both_empty(left: Value, right: Value) -> Node:
    return all_of(negated(is_answered(one)) for one in (left, right))


def _as_one_kind(left: Value, right: Value) -> tuple[Node, Node]:
    if Kind.NUMBER in (left.type.kind, right.type.kind):
        return number(left), number(right)
    return _text(left), _text(right)


def _text(value: Value) -> Node:
    if value.constant is not None:
        return Literal(as_text(value.constant))
    return value.node if value.type.kind is Kind.TEXT else call("text", value.node)


def _is_words(value: Value) -> bool:
    known = [value.constant] if value.constant is not None else list(value.type.options or ())
    return value.may_be_blank or any(as_number(one) is None for one in known)
