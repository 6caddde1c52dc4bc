"""Parses an expression into a tree, and writes a tree back as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

if TYPE_CHECKING:
    from lark import Lark

MAX_EXPRESSION_LENGTH = 20_000
MAX_EXPRESSION_DEPTH = 40

KEY = r"[A-Za-z][A-Za-z0-9_-]{0,63}"
# A key, then any entries and parts: `age`, `children[1].age`, `home.city`.
PATH = rf"{KEY}(?:\[\d{{1,4}}\]|\.[A-Za-z0-9_-]{{1,64}})*"

_GRAMMAR = rf"""
?start: either
?either: both ("or"i both)*
?both: negation ("and"i negation)*
?negation: "not"i negation -> inverse | comparison
?comparison: terms (COMPARE terms)?
?terms: factors (PLUS_MINUS factors)*
?factors: signed (TIMES_OVER signed)*
?signed: PLUS_MINUS signed -> sign | atom
?atom: NUMBER -> number | STRING -> string | "true"i -> true | "false"i -> false
     | REFERENCE -> reference | OPTION_FIELD -> option_field
     | NAME "(" (either ("," either)*)? ")" -> call
     | "(" either ")"

COMPARE: /<=|>=|!=|==|=|<|>|contains\b/i
PLUS_MINUS: "+" | "-"
TIMES_OVER: "*" | "/"
NUMBER: /\d{{1,18}}(\.\d{{1,9}})?(?![\d.])/
STRING: /'([^']|'')*'|"([^"]|"")*"/
REFERENCE: /\{{{PATH}\}}/
OPTION_FIELD.2: /option\.\w+/
NAME: /[a-z_]+/i
%ignore /\s+/
"""
# From the loosest to the tightest.
_PRECEDENCE = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(["=", "!=", "<", "<=", ">", ">="], 4)}
_PRECEDENCE |= {"+": 5, "-": 5, "*": 6, "/": 6}


class ExpressionError(ValueError):
    """An expression is not valid. The message says what is wrong, in words for the operator."""


@dataclass(frozen=True, slots=True)
class Literal:
    value: str | Decimal | bool


@dataclass(frozen=True, slots=True)
class Reference:
    """An answer, a computed value or a hidden one. Its steps are keys, parts and numbers of entries."""

    steps: tuple[str | int, ...]

    @classmethod
    def to(cls, path: str) -> "Reference":
        return cls(tuple(int(index) if index else name for index, name in _steps(path)))

    def entry(self, index: int) -> "Reference":
        """Returns the reference to one entry of the list that its key names."""
        return Reference((self.steps[0], index, *self.steps[1:]))

    def __str__(self) -> str:
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.steps)
        return "{" + path[1:] + "}"


@dataclass(frozen=True, slots=True)
class OptionField:
    """In a filter, something about the option that is being tested."""

    name: str


@dataclass(frozen=True, slots=True)
class Call:
    """A function or an operator. A chain such as `a + b + c` is one call."""

    name: str
    arguments: tuple["Node", ...]


Node = Literal | Reference | OptionField | Call


@lru_cache(4096)
def parse(text: str) -> Node:
    from lark import UnexpectedInput

    if len(text) > MAX_EXPRESSION_LENGTH:
        limit = f"{MAX_EXPRESSION_LENGTH:,}"
        raise ExpressionError(_("An expression can have up to %(limit)s characters.") % {"limit": limit})
    try:
        tree: Node = _parser().parse(text)  # type: ignore[assignment]
    except UnexpectedInput as error:
        raise ExpressionError(_explain(text, error)) from None
    if max(depth for _node, depth in _with_depths(tree)) > MAX_EXPRESSION_DEPTH:
        raise ExpressionError(
            _("An expression can be nested up to %(limit)d deep.") % {"limit": MAX_EXPRESSION_DEPTH}
        )
    return tree


def write(node: Node, within: int = 0) -> str:
    """Returns text that parses to the same meaning. `within` is the precedence of the operator around it."""
    match node:
        case Literal(bool() as value):
            return "true" if value else "false"
        case Literal(str() as text):
            return "'" + text.replace("'", "''") + "'"
        case Literal(number):
            return f"{number:f}"
        case Reference():
            return str(node)
        case OptionField(name):
            return f"option.{name}"
    own = _PRECEDENCE.get(node.name, 0)
    arguments = [write(argument, own) for argument in node.arguments]
    if not own:
        return f"{node.name}({', '.join(arguments)})"
    text = f"not {arguments[0]}" if node.name == "not" else f" {node.name} ".join(arguments)
    return f"({text})" if own <= within else text


def nodes_in(tree: Node) -> Iterator[Node]:
    return (node for node, _depth in _with_depths(tree))


def references(tree: Node) -> Iterator[Reference]:
    return (node for node in nodes_in(tree) if isinstance(node, Reference))


def _with_depths(tree: Node) -> Iterator[tuple[Node, int]]:
    """Yields each node with its depth.

    It does not recurse, since it is what finds a tree too deep to recurse into.
    """
    waiting = [(tree, 1)]
    while waiting:
        node, depth = waiting.pop()
        yield node, depth
        if isinstance(node, Call):
            waiting += [(argument, depth + 1) for argument in reversed(node.arguments)]


def _steps(path: str) -> list[tuple[str, str]]:
    return re.findall(r"\[(\d+)\]|([^.\[\]]+)", path)


def _explain(text: str, error: Any) -> str:
    is_at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
    position = len(text) if is_at_end else error.pos_in_stream or 0
    word = re.search(r"\b[A-Za-z_]+$", text[:position].rstrip()[-70:])
    if word and word[0].lower() not in (*_PRECEDENCE, "contains", "true", "false"):
        return _("Write {%(word)s} for an answer, or '%(word)s' for text.") % {"word": word[0]}
    if is_at_end:
        return _("The expression ends too soon. Check its brackets.")
    return _("This cannot be read from character %(number)d on: “%(text)s”.") % {
        "number": position + 1,
        "text": text[position:][:30],
    }


class _TreeBuilder:
    """Builds the tree as Lark parses.

    Lark calls the method named after each rule, with the rule's children.
    """

    def either(self, children: list[Node]) -> Node:
        return Call("or", tuple(children))

    def both(self, children: list[Node]) -> Node:
        return Call("and", tuple(children))

    def inverse(self, children: list[Node]) -> Node:
        return Call("not", tuple(children))

    def comparison(self, children: list[Any]) -> Node:
        left, operator, right = children
        return Call("=" if operator == "==" else operator.lower(), (left, right))

    def terms(self, children: list[Any]) -> Node:
        chain, last = [children[0]], str(children[1])
        for operator, operand in zip(children[1::2], children[2::2], strict=True):
            if operator != last:
                chain, last = [Call(last, tuple(chain))], str(operator)
            chain.append(operand)
        return Call(last, tuple(chain))

    factors = terms

    def sign(self, children: list[Any]) -> Node:
        operator, operand = children
        if isinstance(operand, Literal) and isinstance(operand.value, Decimal):
            return Literal(-operand.value if operator == "-" else operand.value)
        return Call(str(operator), (Literal(Decimal(0)), operand))

    def number(self, children: list[str]) -> Node:
        return Literal(Decimal(str(children[0])))

    def string(self, children: list[str]) -> Node:
        mark = children[0][0]
        return Literal(children[0][1:-1].replace(mark * 2, mark))

    def true(self, children: list[str]) -> Node:
        return Literal(True)

    def false(self, children: list[str]) -> Node:
        return Literal(False)

    def reference(self, children: list[str]) -> Node:
        return Reference.to(children[0][1:-1])

    def option_field(self, children: list[str]) -> Node:
        return OptionField(children[0].removeprefix("option.").lower())

    def call(self, children: list[Any]) -> Node:
        return Call(children[0].lower(), tuple(children[1:]))


@cache
def _parser() -> "Lark":
    from lark import Lark  # Many journeys have no expression.

    return Lark(_GRAMMAR, parser="lalr", transformer=_TreeBuilder())
