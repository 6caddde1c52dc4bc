"""Parses a SurveyJS expression, with the precedence of survey-core's own grammar."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from chat.interview.expressions.syntax import MAX_EXPRESSION_LENGTH, ExpressionError

if TYPE_CHECKING:
    from lark import Lark

_GRAMMAR = r"""
?start: either
?either: both (OR both)*
?both: comparison (AND comparison)*
?comparison: terms (COMPARE terms)*
?terms: factors (PLUS_MINUS factors)*
?factors: power (TIMES_OVER power)*
?power: membership (POWER membership)*
?membership: factor (MEMBER factor)*
?factor: "(" either ")" | atom | atom EMPTY -> emptiness | NOT factor -> negation
       | WORD "(" (either ("," either)*)? ")" -> call
       | "[" (either ("," either)*)? "]" -> array
?atom: NUMBER -> number | STRING -> string | WORD -> word | VARIABLE -> variable

OR: /\|\||or/i
AND: /&&|and/i
COMPARE: /<=|>=|==|!=|<>|=|<|>|lessorequal|greaterorequal|notequal|equal|less|greater/i
PLUS_MINUS: "+" | "-"
TIMES_OVER: /\*(?!=)|\/|%/
POWER: /\^|power/i
MEMBER.2: /\*=|(not)?contains?|anyof|allof|noneof/i
EMPTY: /(not)?empty/i
NOT.2: /!(?!=)|negate\b/i
NUMBER: /-?[0-9]{1,15}(\.[0-9]+)?(?![0-9])/
STRING: /'(\\'|[^'])*'|"(\\"|[^"])*"/
WORD: /[a-z_][a-z0-9_]*/i
VARIABLE: /\{[^{}]+\}/
%ignore /\s+/
"""
_SPELLINGS = {
    **{"||": "or", "&&": "and", "^": "power", "*=": "contains", "contain": "contains"},
    **{"notcontain": "notcontains", "==": "=", "equal": "=", "<>": "!=", "notequal": "!="},
    **{"less": "<", "greater": ">", "lessorequal": "<=", "greaterorequal": ">="},
}
_CHAINS = ("or", "and", "+", "-", "*")


@dataclass(frozen=True)
class Variable:
    path: str


@dataclass(frozen=True)
class Operation:
    """An operator, a function (whose name ends in brackets) or an `array`."""

    name: str
    operands: tuple["Term", ...]


Term = Variable | Operation | str | Decimal | bool | None


@lru_cache(1024)
def parse(text: str) -> Term:
    from lark import UnexpectedInput

    if len(text) > MAX_EXPRESSION_LENGTH:
        raise ExpressionError(_("It is too long."))
    # SurveyJS closes the brackets that are left open at the end.
    unquoted = re.sub(r"""'[^']*'|"[^"]*"|\{[^{}]*\}""", "", text)
    try:
        term: Term = _parser().parse(text + ")" * (unquoted.count("(") - unquoted.count(")")))  # type: ignore[assignment]
    except UnexpectedInput:
        raise ExpressionError(_("It cannot be read as an expression.")) from None
    return term


def variables_in(text: str) -> list[str]:
    return [path.strip().lower() for path in re.findall(r"\{([^{}]+)\}", text)]


def written(value: Any) -> str:
    """Returns a JSON value as a SurveyJS expression."""
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, str):
        return "'" + value.replace("'", "\\'") + "'"
    return "null" if value is None else str(value)


class _TermBuilder:
    """Builds terms as Lark parses. Lark calls the method named after each rule, with the rule's children."""

    def either(self, children: list[Any]) -> Term:
        operands, last = [children[0]], ""
        for token, operand in zip(children[1::2], children[2::2], strict=True):
            name = _SPELLINGS.get(token.lower(), token.lower())
            if last and (name != last or name not in _CHAINS):
                operands = [Operation(last, tuple(operands))]
            operands.append(operand)
            last = name
        return Operation(last, tuple(operands))

    both = comparison = terms = factors = power = membership = either

    def emptiness(self, children: list[Any]) -> Term:
        return Operation(children[1].lower(), (children[0],))

    def negation(self, children: list[Any]) -> Term:
        return Operation("not", (children[1],))

    def call(self, children: list[Any]) -> Term:
        return Operation(f"{children[0].lower()}()", tuple(children[1:]))

    def array(self, children: list[Term]) -> Term:
        return Operation("array", tuple(children))

    def number(self, children: list[str]) -> Term:
        number = Decimal(str(children[0]))
        return (
            number if number == round(number, 9) and len(children[0]) < 11 else round(number, 9).normalize()
        )

    def string(self, children: list[str]) -> Term:
        text = re.sub(r"""\\(['"])""", r"\1", children[0][1:-1])
        return {"true": True, "false": False}.get(text.lower(), text)

    def word(self, children: list[str]) -> Term:
        words: dict[str, Term] = {"true": True, "false": False, "null": None, "undefined": None}
        return words.get(children[0].lower(), str(children[0]))

    def variable(self, children: list[str]) -> Term:
        return Variable(children[0][1:-1].strip())


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", transformer=_TermBuilder())
