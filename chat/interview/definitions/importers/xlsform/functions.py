"""Writes each XPath operator and function with those of Journey's expression language."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.trees import FALSE, TRUE, all_of, any_of, call, negated
from chat.interview.definitions.importers.xlsform import terms
from chat.interview.definitions.importers.xlsform.terms import (
    Term,
    constant,
    to_boolean,
    to_date,
    to_number,
    to_text,
)
from chat.interview.expressions.syntax import ExpressionError, Literal, Node, Reference
from chat.interview.expressions.values import Kind

_ON_NUMBERS = {
    "+": "+",
    "-": "-",
    "*": "*",
    "div": "/",
    "mod": "mod",
    "int": "truncate",
    "floor": "floor",
    "abs": "abs",
    "round": "round",
    "pow": "power",
}
_ON_TEXTS = {"contains": "contains", "starts-with": "starts_with", "ends-with": "ends_with"}
_DATE_PARTS = {"%Y": (0, 4), "%y": (2, 4), "%m": (5, 7), "%n": (5, 7), "%d": (8, 10), "%e": (8, 10)}
_TIME_PARTS = {"%H": (11, 13), "%h": (11, 13), "%M": (14, 16)}


def apply(name: str, arguments: Sequence[Term]) -> Term:
    """Returns the function's result. Raises `ExpressionError` if Journey has nothing like it."""
    for kind, write in [(Kind.BOOLEAN, _test), (Kind.NUMBER, _number), (Kind.TEXT, _text)]:
        if (node := write(name, arguments)) is not None:
            return Term(node, kind)
    match name, arguments:
        case "if", [test, then, otherwise]:
            return terms.either_of(to_boolean(test), then, otherwise)
        case "coalesce", [first, second]:
            return terms.either_of(terms.has_value(first), first, second)
        case "once", [only]:
            return only
        case "today" | "now", []:
            return Term(call("today"), Kind.DATE, is_day_only=name == "now")
        case "date", [only]:
            return Term(to_date(only), Kind.DATE)
        case "date-time", [only] if only.kind in (Kind.DATE, Kind.DATETIME):
            return only
        case "selected-at", [Term(Reference((_key,)), is_list=True) as picks, index]:
            place = call("+", to_number(index), constant(1))
            return replace(picks, node=call("nth", picks.node, place), is_list=False)
        case "indexed-repeat", [Term(Reference((_repeat, _key))) as answers, _entries, number]:
            return replace(answers, node=call("nth", answers.node, to_number(number)), is_list=False)
    raise ExpressionError(_("Journey has nothing like this use of %(name)s().") % {"name": name})


def _test(name: str, arguments: Sequence[Term]) -> Node | None:
    match name, arguments:
        case "and" | "or", _:
            return (all_of if name == "and" else any_of)([to_boolean(one) for one in arguments])
        case "not", [only]:
            return negated(to_boolean(only))
        case "true" | "false", []:
            return TRUE if name == "true" else FALSE
        case "boolean", [only]:
            return to_boolean(only)
        case "boolean-from-string", [only]:
            return any_of(call("=", to_text(only), Literal(word)) for word in ("true", "1"))
        case "=", [left, right]:
            return terms.equality(left, right)
        case "!=", [left, right]:
            return negated(terms.equality(left, right))
        case "<" | "<=" | ">" | ">=", [left, right]:
            return terms.comparison(name, left, right)
        case "selected", [whole, part]:
            return terms.is_selected(whole, part)
        case "regex", [text, Term(Literal(str() as pattern))]:
            # Java takes the hyphen of `[\w-.]` as itself, where Rust refuses it.
            return call("matches", to_text(text), Literal(re.sub(r"(\\[wds])-", r"\1\\-", pattern)))
        case _, [whole, part] if name in _ON_TEXTS:
            return call(_ON_TEXTS[name], call("text", to_text(whole)), to_text(part))
    return None


def _number(name: str, arguments: Sequence[Term]) -> Node | None:
    match name, arguments:
        case "-", [left, right] if left.kind is right.kind is Kind.DATE and not left.is_day_only:
            return call("-", left.node, right.node)
        case _, [_, *_] if name in _ON_NUMBERS:
            return call(_ON_NUMBERS[name], *map(to_number, arguments))
        case "number" | "decimal-date-time" | "decimal-time", [only]:
            is_written_date = name == "decimal-date-time" and only.kind is Kind.TEXT
            return to_number(Term(to_date(only), Kind.DATE) if is_written_date else only)
        case "ceiling", [only]:
            return call("-", constant(0), call("floor", call("-", constant(0), to_number(only))))
        case "sqrt", [only]:
            return call("power", to_number(only), constant(Decimal("0.5")))
        case "sum" | "min" | "max", [_, *_]:
            return call(name, *map(terms.to_numbers, arguments))
        case "count" | "count-non-empty", [only]:
            return call("count", only.node)
        case "count-selected", [only] if only.choices is not None:
            return call("count", only.node)
        case "string-length", [only]:
            return call("length", to_text(only))
    return None


def _text(name: str, arguments: Sequence[Term]) -> Node | None:
    match name, arguments:
        case "string" | "normalize-space" | "trim", [only]:  # Comparisons pass over extra spaces.
            return to_text(only)
        case "concat", [_, *_]:
            return call("text", *map(to_text, arguments))
        case "join", [separator, _, *_]:
            values = [one.node if one.is_list else to_text(one) for one in arguments[1:]]
            return call("join", to_text(separator), *values)
        case "substr", [text, *ends]:
            return call("substring", to_text(text), *map(to_number, ends))
        case "jr:choice-name", [only, _] if only.choices is not None:
            return call("label", only.node)
        case "format-date" | "format-date-time", [moment, Term(Literal(str() as layout))]:
            return _formatted(moment, layout)
    return None


def _formatted(moment: Term, layout: str) -> Node | None:
    has_time = moment.kind is Kind.DATETIME
    text = call("text", moment.node if has_time else to_date(moment))
    places = _DATE_PARTS | _TIME_PARTS if has_time else _DATE_PARTS
    parts: list[Node] = []
    for piece in filter(None, re.split(r"(%.)", layout)):
        if piece in places:
            digits = terms.digits_at(text, *places[piece])
            parts.append(call("number", digits) if piece in ("%n", "%e", "%h") else digits)
        elif piece.startswith("%"):
            return None
        else:
            parts.append(Literal(piece))
    return call("if", terms.has_value(moment), call("text", *parts), terms.EMPTY)
