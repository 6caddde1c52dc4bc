"""A translated expression with its type, and XPath's rules for converting and comparing values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.trees import FALSE, TRUE, all_of, any_of, call, negated
from chat.interview.expressions.syntax import Call, ExpressionError, Literal, Node
from chat.interview.expressions.values import Kind, as_text

EMPTY = Literal("")
_NUMERAL = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,9})?")
_DAYS = (Kind.DATE, Kind.DATETIME)


@dataclass(frozen=True)
class Term:
    node: Node
    kind: Kind
    is_list: bool = False
    choices: Mapping[str, Sequence[str]] | None = None  # The options' values, by the choice's name.
    or_other: bool = False
    is_answer: bool = False  # It is then never empty text.
    is_one_word: bool = False  # Whatever the answers are.
    is_day_only: bool = False  # A moment such as `now()`, of which Journey has just the day.


def constant(number: int | Decimal) -> Literal:
    return Literal(Decimal(number))


def has_value(term: Term) -> Node:
    if isinstance(term.node, Literal):
        return Literal(term.node != EMPTY)
    if term.kind is Kind.TEXT and not (term.is_answer or term.is_list):
        return call(">", call("length", term.node), constant(0))
    return call("answered", term.node)


def to_boolean(term: Term) -> Node:
    if term.kind is Kind.BOOLEAN:
        return term.node
    if term.kind is Kind.NUMBER and not term.is_list:
        return all_of([has_value(term), call("!=", term.node, constant(0))])
    return has_value(term)


def to_text(term: Term) -> Node:
    _require_a_time(term)
    if term.is_list:
        return call("join", Literal(" "), term.node)
    if isinstance(term.node, Literal):
        return Literal(as_text(term.node.value))
    return term.node if term.kind is Kind.TEXT else call("text", term.node)


def to_number(term: Term) -> Node:
    """Converts a term to a number. That of a date or a time is in days, since 1970 or since midnight."""
    _require_a_time(term)
    if term.is_list:
        return call("number", to_text(term))
    match term.kind:
        case Kind.NUMBER:
            return term.node
        case Kind.BOOLEAN:
            return call("if", term.node, constant(1), constant(0))
        case Kind.DATE:
            return call("days_between", Literal("1970-01-01"), term.node)
        case Kind.TIME:
            return _part_of_a_day(term, 0)
        case Kind.DATETIME:
            return call("+", to_number(Term(term.node, Kind.DATE)), _part_of_a_day(term, 11))
    if isinstance(term.node, Literal) and _is_a_numeral(term.node):
        return Literal(Decimal(term.node.value))
    return call("number", term.node)


def to_numbers(term: Term) -> Node:
    """Returns a list as a list of numbers, and anything else as one number."""
    if not term.is_list:
        return to_number(term)
    if term.kind is Kind.NUMBER:
        return term.node
    if term.kind in (Kind.TEXT, Kind.BOOLEAN):
        return call("numbers", term.node)
    raise ExpressionError(_("Only a list of numbers can be added up or ordered."))


def to_date(term: Term) -> Node:
    return term.node if term.kind is Kind.DATE else call("date", term.node)


def digits_at(text: Node, start: int, end: int) -> Node:
    return call("substring", text, constant(start), constant(end))


def is_selected(whole: Term, part: Term) -> Node:
    """Returns the test of whether a choice is among the picks, or a word among those of a text."""
    if whole.choices is not None and isinstance(part.node, Literal):
        name = as_text(part.node.value).strip()
        if whole.or_other and name == "other":
            return call("answered", call("other", whole.node))
        test = "contains" if whole.is_list else "="
        return any_of(call(test, whole.node, Literal(value)) for value in whole.choices.get(name, ()))
    if whole.choices is not None:
        return call("contains", whole.node, to_text(part))
    if whole.is_one_word or (whole.kind is Kind.NUMBER and not whole.is_list):
        return equality(whole, part)
    space = Literal(" ")
    return call("contains", call("text", space, to_text(whole), space), call("text", space, part.node, space))


def equality(left: Term, right: Term) -> Node:
    if isinstance(left.node, Literal):
        left, right = right, left
    kinds = {left.kind, right.kind}
    if right.node == EMPTY or (right.node == Literal("NaN") and left.kind is Kind.NUMBER):
        return negated(has_value(left))
    if left.choices is not None and isinstance(right.node, Literal) and right.kind is not Kind.BOOLEAN:
        if right.kind is Kind.TEXT or as_text(right.node.value) in left.choices:
            is_alone = call("=", call("count", left.node), constant(1)) if left.is_list else TRUE
            return all_of([is_selected(left, right), is_alone])
    elif Kind.BOOLEAN in kinds:
        return _same_truth(left, right)
    if kinds == {Kind.TEXT} and not isinstance(right.node, Literal):
        return call("=", _never_missing(left), _never_missing(right))  # Two blanks are equal.
    if kinds == {Kind.TEXT}:
        return call("=", to_text(left), right.node)
    return comparison("=", left, right)


def comparison(operator: str, left: Term, right: Term) -> Node:
    kinds = {left.kind, right.kind}
    if kinds <= {*_DAYS, Kind.TEXT} and kinds & set(_DAYS) and kinds != {Kind.DATETIME}:
        if Kind.DATETIME in kinds and (left.is_day_only or right.is_day_only):
            raise _no_time_of_day()
        if kinds != set(_DAYS):
            return call(operator, to_date(left), to_date(right))
    if kinds == {Kind.TIME, Kind.TEXT}:
        times = [
            Literal(as_text(one.node.value)[:5]) if isinstance(one.node, Literal) else one.node
            for one in (left, right)
        ]
        return call(operator, *times)
    if kinds in ({Kind.TIME}, {Kind.DATETIME}):
        return call(operator, left.node, right.node)
    return call(operator, to_number(left), to_number(right))


def either_of(test: Node, then: Term, otherwise: Term) -> Term:
    """Returns an `if`. Journey wants one type in both branches, where XPath takes any two."""
    filled = [term for term in (then, otherwise) if term.node != EMPTY]
    kinds = {term.kind for term in filled}
    is_numeric = all(term.kind is Kind.NUMBER or _is_a_numeral(term.node) for term in filled)
    if kinds <= set(_DAYS) and any(term.is_day_only for term in filled):
        return Term(call("if", test, to_date(then), to_date(otherwise)), Kind.DATE, is_day_only=True)
    if any(term.is_list or term.is_day_only for term in filled):
        kind, convert = Kind.TEXT, to_text
    elif Kind.NUMBER in kinds and is_numeric:
        kind, convert = Kind.NUMBER, to_number
    elif kinds == {Kind.DATE}:
        kind, convert = Kind.DATE, to_date
    elif kinds == {Kind.BOOLEAN}:
        kind, convert = Kind.BOOLEAN, to_boolean
    elif kinds != {Kind.TEXT} and len(kinds) == 1 and len(filled) == 2:
        return Term(call("if", test, then.node, otherwise.node), then.kind)
    else:
        kind, convert = Kind.TEXT, to_text
    is_one_word = then.is_one_word and otherwise.is_one_word
    return Term(call("if", test, convert(then), convert(otherwise)), kind, is_one_word=is_one_word)


def _is_a_numeral(node: Node) -> bool:
    return isinstance(node, Literal) and _NUMERAL.fullmatch(str(node.value)) is not None


def _same_truth(left: Term, right: Term) -> Node:
    if right.node in (Literal("true"), Literal("1"), Literal("false"), Literal("0")):
        # A calculation stores a test's result as text, which ODK's programs spell in both ways.
        right = Term(TRUE if right.node in (Literal("true"), Literal("1")) else FALSE, Kind.BOOLEAN)
    return call("=", to_boolean(left), to_boolean(right))


def _never_missing(term: Term) -> Node:
    node = to_text(term)
    return node if isinstance(node, Call) and node.name in ("text", "join") else call("text", node)


def _part_of_a_day(term: Term, start: int) -> Node:
    hours, minutes = (call("number", digits_at(to_text(term), at, at + 2)) for at in (start, start + 3))
    return call("/", call("+", call("*", hours, constant(60)), minutes), constant(24 * 60))


def _require_a_time(term: Term) -> None:
    if term.is_day_only:
        raise _no_time_of_day()


def _no_time_of_day() -> ExpressionError:
    return ExpressionError(_("It needs the time of day, and a journey’s logic has only the date."))
