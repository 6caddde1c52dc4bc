"""Finds the type of an expression, or the mistake in it, before anyone has answered."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from chat.interview.expressions.functions import FUNCTIONS, Parameter, equal
from chat.interview.expressions.patterns import is_a_pattern
from chat.interview.expressions.syntax import (
    Call,
    ExpressionError,
    Literal,
    Node,
    OptionField,
    Reference,
    write,
)
from chat.interview.expressions.values import BOOLEAN, DATE, NUMBER, TEXT, Kind, Pick, Type, as_text
from chat.interview.reading.text import comparable

_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_SAMPLES = {Kind.DATE: "2027-03-04", Kind.TIME: "14:30", Kind.DATETIME: "2027-03-04T14:30"}


@dataclass(frozen=True)
class Checker:
    """Works out an expression's type.

    Each method raises `ExpressionError`, and so does `resolve` for a reference that leads nowhere.
    """

    resolve: Callable[[Reference], Type]
    option_fields: Mapping[str, Type] | None = None  # Only a filter has any.

    def condition(self, node: Node) -> None:
        self._argument(node, Parameter((Kind.BOOLEAN,)))

    def type_of(self, node: Node) -> Type:
        match node:
            case Literal(value):
                return BOOLEAN if isinstance(value, bool) else NUMBER if isinstance(value, Decimal) else TEXT
            case Reference():
                return self.resolve(node)
            case OptionField(name):
                return self._option_field(name)
            case Call("and" | "or", operands):
                for operand in operands:
                    self.condition(operand)
                return BOOLEAN
            case Call("asked", arguments):
                if len(arguments) != 1 or not isinstance(arguments[0], Reference):
                    raise ExpressionError(_("Write it as asked({key})."))
                self.resolve(arguments[0])
                return BOOLEAN
            case Call("position", arguments):
                if arguments:
                    raise _wrong_count("position", 0)
                return NUMBER
            case Call("nth", arguments):
                if len(arguments) != 2 or not isinstance(arguments[0], Reference):
                    raise ExpressionError(_("Write it as nth({key}, number)."))
                self._argument(arguments[1], Parameter((Kind.NUMBER,)))
                return self.resolve(arguments[0].entry(0))
            case Call("if", arguments):
                return self._if(arguments)
            case Call(name, (left, right)) if name in _COMPARISONS:
                self._comparison(name, left, right)
                return BOOLEAN
            case Call("contains", (whole, part)):
                self._contains(whole, part)
                return BOOLEAN
            case Call("matches", (_text, pattern)):
                _check_pattern(pattern)
            case Call("+" | "-" as name, (first, *rest)):
                return self._sum_or_difference(name, first, rest)
        return self._function(node)

    def _function(self, call: Call) -> Type:
        if call.name not in FUNCTIONS:
            known = ", ".join(
                sorted(
                    [name for name in FUNCTIONS if name.isidentifier()] + ["asked", "if", "nth", "position"]
                )
            )
            raise ExpressionError(
                _("There is no function “%(name)s”. There are: %(known)s.")
                % {"name": call.name, "known": known}
            )
        function = FUNCTIONS[call.name]
        most, given = len(function.parameters), len(call.arguments)
        if given < most - function.optional or (given > most and not function.is_variadic):
            raise _wrong_count(call.name, most)
        for index, argument in enumerate(call.arguments):
            found = self._argument(argument, function.parameters[min(index, most - 1)])
            if (
                call.name == "score"
                and not found.has_scores
                and found.kind not in (Kind.NUMBER, Kind.BOOLEAN)
            ):
                raise ExpressionError(_("%(name)s has no options with a score.") % {"name": write(argument)})
        return function.result

    def _argument(self, node: Node, parameter: Parameter) -> Type:
        if isinstance(node, Literal) and Kind.TEXT not in parameter.kinds and Kind.DATE in parameter.kinds:
            return self._as_operand_of(node, DATE)
        return _fitting(node, self.type_of(node), parameter)

    def _if(self, arguments: Sequence[Node]) -> Type:
        if len(arguments) != 3:
            raise _wrong_count("if", 3)
        self.condition(arguments[0])
        then, otherwise = self.type_of(arguments[1]), self.type_of(arguments[2])
        if (then.kind, then.is_list) != (otherwise.kind, otherwise.is_list):
            raise _mismatch(arguments[2], otherwise, then)
        return Type(then.kind, then.is_list)

    def _comparison(self, name: str, left: Node, right: Node) -> None:
        if isinstance(left, Literal):
            left, right = right, left
        found = self.type_of(left)
        if found.is_list:
            advice = _("%(name)s is a list. Test it with contains(%(name)s, …) or count(%(name)s).")
            raise ExpressionError(advice % {"name": write(left)})
        _fitting(left, found, FUNCTIONS[name].parameters[0])
        self._as_operand_of(right, found, must_be_an_option=name in ("=", "!="))

    def _contains(self, whole: Node, part: Node) -> None:
        found = _fitting(whole, self.type_of(whole), FUNCTIONS["contains"].parameters[0])
        if not found.is_list and found.options is None:
            _fitting(whole, found, Parameter((Kind.TEXT,)))
        self._as_operand_of(part, found, must_be_an_option=True)

    def _sum_or_difference(self, name: str, first: Node, rest: Sequence[Node]) -> Type:
        """Returns the type of a `+` or a `-`.

        A date plus or minus a number is a date, and a date minus a date is a number of days.
        """
        result = _fitting(first, self.type_of(first), Parameter((Kind.NUMBER, Kind.DATE)))
        for operand in rest:
            kinds = (Kind.NUMBER, Kind.DATE) if name == "-" and result.kind is Kind.DATE else (Kind.NUMBER,)
            if _fitting(operand, self.type_of(operand), Parameter(kinds)).kind is Kind.DATE:
                result = NUMBER
        return Type(result.kind)

    def _as_operand_of(self, node: Node, other: Type, *, must_be_an_option: bool = False) -> Type:
        """Checks a value that is set beside another. In quotes, it can be a date, a time or an option."""
        if isinstance(node, Literal) and not isinstance(node.value, bool):
            if other.options is not None and must_be_an_option:
                _check_option(node.value, other.options)
                return other
            if other.kind in _SAMPLES:
                _check_moment(as_text(node.value), _SAMPLES[other.kind])
                return other
        return _fitting(node, self.type_of(node), Parameter((other.kind,)))

    def _option_field(self, name: str) -> Type:
        if self.option_fields is None:
            raise ExpressionError(_("Only a filter can use option.%(name)s.") % {"name": name})
        if name not in self.option_fields:
            raise ExpressionError(_("No option has “%(name)s” in its data.") % {"name": name})
        return self.option_fields[name]


def _fitting(node: Node, found: Type, parameter: Parameter) -> Type:
    if found.kind not in parameter.kinds or (found.is_list and not parameter.takes_lists):
        raise _mismatch(node, found, Type(parameter.kinds[0]))
    return found


def _check_option(written: str | Decimal, options: Mapping[str, str]) -> None:
    value = as_text(written)
    if value in options or any(equal(Pick(option), written) for option in options):
        return
    for known, label in options.items():
        if comparable(label) == comparable(value):
            advice = _("“%(label)s” is an option’s label. Write its value, '%(value)s'.")
            raise ExpressionError(advice % {"label": label, "value": known})
    listed = ", ".join(list(options)[:10]) + ("…" if len(options) > 10 else "")
    raise ExpressionError(
        _("“%(value)s” is not one of the options: %(options)s.") % {"value": value, "options": listed}
    )


def _check_pattern(pattern: Node) -> None:
    if not (isinstance(pattern, Literal) and is_a_pattern(as_text(pattern.value))):
        problem = _("A pattern is a regular expression in quotes, with no look-around or back-reference.")
        raise ExpressionError(problem)


def _check_moment(text: str, sample: str) -> None:
    try:
        datetime.fromisoformat(text if "-" in sample else f"2000-01-01T{text}")
        is_valid = re.sub(r"[0-9]", "0", text) == re.sub(r"[0-9]", "0", sample)
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ExpressionError(_("Write “%(text)s” like '%(sample)s'.") % {"text": text, "sample": sample})


def _mismatch(node: Node, found: Type, wanted: Type) -> ExpressionError:
    words = {"name": write(node)[:80], "found": found, "wanted": wanted}
    return ExpressionError(_("Type mismatch: %(name)s is %(found)s, where %(wanted)s is needed.") % words)


def _wrong_count(name: str, count: int) -> ExpressionError:
    return ExpressionError(
        ngettext("%(name)s() takes %(count)d value.", "%(name)s() takes %(count)d values.", count)
        % {"name": name, "count": count}
    )
