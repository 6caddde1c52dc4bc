"""Parses the XPath of an XLSForm into a tree, which still has XPath's functions and meaning."""

import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from django.utils.translation import gettext as _

from chat.interview.expressions.syntax import MAX_EXPRESSION_LENGTH, ExpressionError, Literal

if TYPE_CHECKING:
    from lark import Lark

_GRAMMAR = r"""
?start: either
?either: both (OR both)*
?both: equality (AND equality)*
?equality: order (EQUALS order)*
?order: terms (ORDERS terms)*
?terms: factors (PLUS_MINUS factors)*
?factors: signed (TIMES_OVER signed)*
?signed: PLUS_MINUS signed -> sign | atom
?atom: NUMBER -> number | STRING -> string | NAMED -> named | PATH -> path
     | FUNCTION (either ("," either)*)? ")" -> call
     | "(" either ")"

OR: /or\b/i
AND: /and\b/i
EQUALS: /!=|==?/
ORDERS: /[<>]=?/
PLUS_MINUS: /[-+]/
TIMES_OVER: /\*|div(?![a-z])|mod(?![a-z])/i
NUMBER.3: /[0-9]+(\.[0-9]*)?|\.[0-9]+/
STRING: /'[^']*'|"[^"]*"/
NAMED: /\$\{[^{}]+\}/
FUNCTION.2: /(?!current\()[a-z][\w:-]*\s*\(/i
PATH: /(current\(\)|\.\.?|\/?[^\W\d][\w.-]*)(\/(\.\.?|[^\W\d][\w.-]*))*/
%ignore /\s+/
"""
_STRAIGHT_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "≤": "<=", "≥": ">=", "≠": "!="}


@dataclass(frozen=True)
class Named:
    """A field by its name, as in `${age}`."""

    name: str


@dataclass(frozen=True)
class Path:
    """A path such as `.` or `../age`, or in a filter a column's name."""

    steps: tuple[str, ...]


@dataclass(frozen=True)
class Operation:
    """A function, or an operator. A chain of one operator such as `or` or `+` is one operation."""

    name: str
    arguments: tuple["XPath", ...]


XPath = Literal | Named | Path | Operation


def parse_xpath(text: str) -> XPath:
    """Returns the tree. Raises `ExpressionError`."""
    from lark import UnexpectedInput

    if len(text) > MAX_EXPRESSION_LENGTH:
        raise ExpressionError(_("It is too long."))
    if outside := re.search(r"\b(instance|pulldata)\s*\(", text):
        raise ExpressionError(_("It looks up other data, with %(name)s().") % {"name": outside[1]})
    for entity, sign in _ENTITIES.items():
        text = text.replace(entity, sign)
    parser = _parser()
    with suppress(UnexpectedInput):  # This fails where a curly quote is an apostrophe, inside straight ones.
        return cast(XPath, parser.parse(text.translate(_STRAIGHT_QUOTES)))
    try:
        return cast(XPath, parser.parse(text))
    except UnexpectedInput as error:
        is_at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
        if is_at_end:
            raise ExpressionError(_("The expression ends too soon. Check its brackets.")) from None
        rest = text[error.pos_in_stream or 0 :][:30]
        raise ExpressionError(_("It cannot be read from “%(text)s” on.") % {"text": rest}) from None


class _TreeBuilder:
    """Builds the tree as Lark parses.

    Lark calls the method named after each rule, with the rule's children.
    """

    def either(self, children: list[Any]) -> XPath:
        chain, last = [children[0]], ""
        for token, operand in zip(children[1::2], children[2::2], strict=True):
            operator = str(token).lower().replace("==", "=")
            if last and (operator != last or operator not in ("or", "and", "+", "*")):
                chain = [Operation(last, tuple(chain))]
            chain.append(operand)
            last = operator
        return Operation(last, tuple(chain))

    both = equality = order = terms = factors = either

    def sign(self, children: list[Any]) -> XPath:
        operator, operand = children
        if isinstance(operand, Literal) and isinstance(operand.value, Decimal):
            return Literal(-operand.value if operator == "-" else operand.value)
        return Operation(str(operator), (Literal(Decimal(0)), operand))

    def number(self, children: list[str]) -> XPath:
        whole, _point, fraction = children[0].partition(".")
        if len(whole) > 18:
            raise ExpressionError(_("A number can have up to 18 digits."))
        return Literal(Decimal(f"{whole or 0}.{fraction[:9]}"))

    def string(self, children: list[str]) -> XPath:
        return Literal(str(children[0][1:-1]))

    def named(self, children: list[str]) -> XPath:
        return Named(children[0][2:-1].strip())

    def path(self, children: list[str]) -> XPath:
        return Path(tuple(children[0].split("/")))

    def call(self, children: list[Any]) -> XPath:
        return Operation(children[0][:-1].strip().lower(), tuple(children[1:]))


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", transformer=_TreeBuilder())
