"""Translates the FHIRPath that forms use for scores, arithmetic and conditions."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.fhir.conditions import Untranslatable, has_an_answer
from chat.interview.definitions.importers.fhir.elements import Element
from chat.interview.definitions.importers.fhir.questionnaire import FhirItem, Questionnaire
from chat.interview.definitions.importers.source import quoted
from chat.interview.definitions.importers.trees import all_of, any_of, call, depth_of, negated
from chat.interview.expressions.syntax import (
    MAX_EXPRESSION_DEPTH,
    MAX_EXPRESSION_LENGTH,
    Call,
    Literal,
    Node,
    references,
)

if TYPE_CHECKING:
    from lark import Lark

_GRAMMAR = r"""
?start: either
!?either: both | either "or" both -> operation
!?both: test | both "and" test -> operation
!?test: terms | terms ("=" | "!=" | "<=" | ">=" | "<" | ">") terms -> operation
!?terms: factors | terms ("+" | "-") factors -> operation
!?factors: path | factors ("*" | "/") path -> operation
?path: atom | path "." member -> step
?atom: NUMBER -> number | STRING -> string | "%" NAME -> variable | "{" "}" -> nothing
     | "(" either ")" | member
member: NAME ("(" (either ("," either)*)? ")")?
NAME: /\$?[A-Za-z_]\w*/
NUMBER: /-?\d{1,15}(\.\d{1,9})?/
STRING: /'[^'\\]*'/
%ignore /\s+/
"""
_MOST_STEPS = 5000  # Variables that name one another can double the work with each one.
_ZERO = Literal(Decimal(0))
_NO_NUMBER = call("/", _ZERO, _ZERO)
_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")


@dataclass(frozen=True)
class _Path:
    """Where a path has got to: the `form`, some `items`, their `answers`, `options` or `scores`."""

    kind: str
    fhir_items: tuple[FhirItem, ...] = ()


class _Unsupported(Exception):
    pass


def translate_expression(extension: Element, fhir_item: FhirItem, form: Questionnaire) -> Node:
    """Returns an extension's `valueExpression` as the item would have it. Raises `Untranslatable`."""
    from lark import LarkError

    translator = _Translator(fhir_item, form)
    try:
        node = translator.node(translator.read(extension.inner("valueExpression"), fhir_item))
        if depth_of(node) > MAX_EXPRESSION_DEPTH:
            raise _Unsupported
        return node
    except (_Unsupported, LarkError, RecursionError):
        text = quoted(extension.inner("valueExpression").source.text("expression"))
        raise Untranslatable(_("Journey cannot translate %(expression)s.") % {"expression": text}) from None


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")


class _Translator:
    def __init__(self, fhir_item: FhirItem, form: Questionnaire) -> None:
        self.fhir_item, self.form, self.steps = fhir_item, form, 0

    def read(self, expression: Element, holder: FhirItem | None) -> Node | _Path:
        text, language = expression.source.text("expression"), expression.source.text("language")
        self._spend(len(text) // 20)
        if language not in ("", "text/fhirpath") or len(text) > MAX_EXPRESSION_LENGTH:
            raise _Unsupported
        return self._value(_parser().parse(text), _Path("items", (holder,)) if holder else _Path("form"))

    def node(self, value: Node | _Path) -> Node:
        if not isinstance(value, _Path):
            return value
        if value.kind not in ("answers", "scores") or len(value.fhir_items) != 1:
            raise _Unsupported
        return self._each(value)[0]

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MOST_STEPS:
            raise _Unsupported

    def _each(self, path: _Path) -> list[Node]:
        answers = [fhir_item.seen_from(self.fhir_item) for fhir_item in path.fhir_items]
        return [call("score", answer) if path.kind == "scores" else answer for answer in answers]

    def _value(self, tree: Any, focus: _Path) -> Node | _Path:
        self._spend(1)
        match tree.data, tree.children:
            case "number", [text]:
                return Literal(Decimal(str(text)))
            case "string", [text]:
                return Literal(str(text)[1:-1])
            case "variable", [name]:
                return self._variable(str(name), focus)
            case "operation", [left, sign, right]:
                return _operation(str(sign), *(self.node(self._value(side, focus)) for side in (left, right)))
            case "member", ["true" | "false" as name]:
                return Literal(name == "true")
            case "member", ["iif", test, then, *rest] if len(rest) < 2:
                parts = [self.node(self._value(part, focus)) for part in (test, then, *rest)]
                return call("if", *[*parts, _NO_NUMBER][:3])
            case "member", [name, *arguments]:
                return self._along(focus, str(name), arguments)
            case "step", [before, member]:
                subject, (name, *arguments) = self._value(before, focus), member.children
                if isinstance(subject, _Path) and name not in ("round", "power", "not"):
                    return self._along(subject, str(name), arguments)
                given = [self.node(self._value(argument, focus)) for argument in arguments]
                return _function(str(name), self.node(subject), given)
        return _NO_NUMBER

    def _variable(self, name: str, focus: _Path) -> Node | _Path:
        if name in ("resource", "questionnaire"):
            return _Path("form")
        if name == "context":
            return focus
        for holder in [*reversed(self.fhir_item.lineage), None]:
            for variable in (holder.element if holder else self.form.root).extensions("variable"):
                if variable.inner("valueExpression").source.text("name") == name:
                    return self.read(variable.inner("valueExpression"), holder)
        raise _Unsupported

    def _along(self, path: _Path, name: str, arguments: list[Any]) -> Node | _Path:
        fhir_items, written = path.fhir_items, " ".join(map(_words_in, arguments))
        self._spend(len(fhir_items) // 100)
        match path.kind, name:
            case "form", "item":
                return _Path("items", tuple(self.form.top))
            case "items" | "answers", "item":
                return _Path(
                    "items", tuple(child for fhir_item in fhir_items for child in fhir_item.children)
                )
            case "form" | "items", "repeat" | "descendants" if name != "repeat" or "item" in written.split():
                within = [one for fhir_item in fhir_items for one in fhir_item.descendants()]
                return _Path("items", tuple(dict.fromkeys(within) if fhir_items else self.form.fhir_items))
            case "items", "where" if len(arguments) == 1:
                return replace(path, fhir_items=tuple(one for one in fhir_items if _keeps(arguments[0], one)))
            case "items", "answer" | "answerOption":
                asked = tuple(one for one in fhir_items if one.is_question and one is not self.fhir_item)
                if asked:
                    return _Path("answers" if name == "answer" else "options", asked)
            case "options", "where" if "answer" in written.split():  # The option that was picked.
                return replace(path, kind="scores")
            case "answers", "weight" | "ordinal":
                return _Path(
                    "scores", tuple(fhir_item for fhir_item in fhir_items if fhir_item.options.has_scores)
                )
            case "answers" | "scores", "extension" | "where" if (
                "ordinalValue" in written or "itemWeight" in written
            ):
                return replace(path, kind="scores")
            case "scores", "extension" if not arguments:
                return path
            case "answers" | "scores", _ if name.startswith("value") or name in ("code", "ofType"):
                return path
            case _, "first" if len(fhir_items) == 1 and not fhir_items[0].repeats:
                return path
            case "answers" | "scores", "exists" | "empty" | "hasValue" if not arguments:
                exists = any_of(
                    has_an_answer(fhir_item.seen_from(self.fhir_item)) for fhir_item in fhir_items
                )
                return negated(exists) if name == "empty" else exists
            case "answers", "count" if len(fhir_items) == 1:
                return call("count", self.node(path))
            case "answers" | "scores", "sum" | "aggregate" if fhir_items and (
                name == "sum" or sorted(written.split()) == ["$this", "$total", "+", "0"]
            ):
                answers = self._each(replace(path, kind="answers"))
                return call("score" if path.kind == "scores" else "sum", *answers)
        raise _Unsupported


def _words_in(tree: Any) -> str:
    return " ".join(tree.scan_values(lambda _token: True))


def _keeps(tree: Any, fhir_item: FhirItem) -> bool:
    """Returns whether an item passes a test of its linkId."""
    match tree.data, tree.children:
        case "operation", [left, "and" | "or" as sign, right]:
            return (all if sign == "and" else any)([_keeps(left, fhir_item), _keeps(right, fhir_item)])
        case "operation", [left, "=" | "!=" as sign, right] if (
            _words_in(left) == "linkId" and right.data == "string"
        ):
            return bool((fhir_item.link_id == right.children[0][1:-1]) == (sign == "="))
    raise _Unsupported


def _operation(sign: str, left: Node, right: Node) -> Node:
    if sign in ("and", "or"):
        return (all_of if sign == "and" else any_of)([left, right])
    if sign == "+" and isinstance(left, Call) and left.name == "+":
        return call("+", *left.arguments, right)
    compared = call(sign, left, right)
    # In FHIRPath no comparison with a missing answer holds. In a journey `!=` would, and a score would be 0.
    has_score = any(
        isinstance(side, Call) and side.name == "score" and len(side.arguments) == 1 for side in (left, right)
    )
    return _if_answered(compared) if sign == "!=" or (sign in _COMPARISONS and has_score) else compared


def _if_answered(test: Node) -> Node:
    return all_of([*map(has_an_answer, references(test)), test])


def _function(name: str, subject: Node, arguments: list[Node]) -> Node:
    match name, subject, arguments:
        case "round", _, [] | [_]:
            return call("round", subject, *arguments)
        case "power", _, [Literal(2)] if sum(1 for _reference in references(subject)) == 1:
            return call("*", subject, subject)
        case "not", Call("answered"), []:
            return negated(subject)
        case "not", Call("=" | "<" | "<=" | ">" | ">="), []:
            return _if_answered(negated(subject))
    raise _Unsupported
