"""SurveyJS's operators and built-in functions by name, each as a call in Journey's language."""

from collections.abc import Sequence
from decimal import Decimal

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.surveyjs import operators as op
from chat.interview.definitions.importers.surveyjs.operators import NOTHING, ONE, ZERO, Value
from chat.interview.definitions.importers.trees import FALSE, all_of, any_of, call, negated
from chat.interview.expressions.syntax import ExpressionError, Literal, Node
from chat.interview.expressions.values import BOOLEAN, DATE, NUMBER, Kind, Type

TOTALS = {"sum": "sum", "min": "min", "max": "max", "avg": "average"}
_TODAY = Value(call("today"), DATE)
_FIRST_DAY = Literal("0001-01-01")
_HIGHEST_POWER = 8


def apply(name: str, operands: Sequence[Value]) -> Value:
    if (test := _test(name, operands)) is not None:
        return Value(test, BOOLEAN)
    if (amount := _arithmetic(name, operands) or _from_dates(name, operands)) is not None:
        return Value(amount, NUMBER)
    match name, operands:
        case "array", _:
            return Value(FALSE, Type(Kind.NOTHING), members=tuple(operands))
        case "+", _:
            return op.added(operands)
        case "iif()", [condition, then, *rest] if len(rest) < 2:
            return op.either(op.is_true(condition), then, rest[0] if rest else NOTHING)
        case "today()" | "currentdate()", []:
            return _TODAY
        case "today()", [days]:
            return Value(call("+", _TODAY.node, op.number_or_zero(days)), DATE)
        case "getdate()", [day]:
            return day
        case "dateadd()", [day, days, *unit] if _unit(unit, "days") == "days":
            return Value(call("+", day.node, op.number(days)), DATE)
    raise ExpressionError(_("Journey has nothing like this use of %(name)s.") % {"name": name[:60]})


def _test(name: str, operands: Sequence[Value]) -> Node | None:
    match name, operands:
        case "and" | "or", _:
            return (all_of if name == "and" else any_of)(map(op.is_true, operands))
        case "not", [value]:
            return negated(op.is_true(value))
        case "notempty", [value]:
            return op.is_answered(value)
        case "=", [left, right]:
            return op.equals(left, right)
        case "<" | "<=" | ">" | ">=", [left, right]:
            return op.ordered(name, left, right)
        case "contains" | "allof", [left, right]:
            return op.contains(left, right)
        case "anyof", [left, right]:
            return op.is_any_of(left, right)
    opposite = {"empty": "notempty", "!=": "=", "notcontains": "contains", "noneof": "anyof"}.get(name)
    return negated(apply(opposite, operands).node) if opposite else None


def _arithmetic(name: str, operands: Sequence[Value]) -> Node | None:
    match name, operands:
        case "-" | "*" | "/", _:
            return call(name, *map(op.number_or_zero, operands))
        case "power", [base, Value(Literal(Decimal() as times))] if times in range(1, _HIGHEST_POWER + 1):
            return call("*", *[op.number_or_zero(base)] * int(times), *([ONE] if times == 1 else []))
        case "sum()" | "min()" | "max()" | "avg()", [_, *_]:
            values = [one for value in operands for one in value.members or [value]]
            return call(TOTALS[name[:-2]], *map(op.number, values))
        case "count()", [_, *_]:
            return call("sum", *(call("count", value.node) for value in operands))
        case "round()", [_] | [_, _]:
            return call("round", *map(op.number, operands))
    return None


def _from_dates(name: str, operands: Sequence[Value]) -> Node | None:
    is_a_difference = name in ("age()", "diffdays()", "datediff()", "year()", "getyear()")
    if is_a_difference and any(one is NOTHING for one in operands):
        return ZERO if name == "diffdays()" else NOTHING.node
    match name, operands:
        case "age()", [born]:
            return call("age", born.node)
        case "age()", [born, Value(Literal("years" | "months" as unit))]:
            return call(f"{unit}_between", born.node, _TODAY.node)
        case "diffdays()" | "datediff()", [start, end, *units] if _unit(units, "days") == "days":
            days = call(
                "max", call("days_between", start.node, end.node), call("days_between", end.node, start.node)
            )
            return call("sum", days) if name == "diffdays()" else days
        case "datediff()", [start, end, Value(Literal("years" | "months" as unit))]:
            return call(f"{unit}_between", start.node, end.node)
        case "year()" | "getyear()" | "currentyear()", [] | [_]:
            return call("+", call("years_between", _FIRST_DAY, (*operands, _TODAY)[0].node), ONE)
    return None


def _unit(given: Sequence[Value], default: str) -> str:
    return str(given[0].constant) if given else default
