"""Builds conditions as syntax trees, leaving out whatever makes no difference."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from chat.interview.expressions.evaluation import holds
from chat.interview.expressions.syntax import Call, Literal, Node, Reference, references
from chat.interview.expressions.values import PENDING, Pending

TRUE, FALSE = Literal(True), Literal(False)


@dataclass(frozen=True)
class SampleAnswers:
    """Values to try a condition on. Any other is unknown."""

    values: Mapping[Reference, Any]
    today: date = date.min

    def value_of(self, reference: Reference) -> Any:
        return self.values.get(reference, PENDING)

    def applies(self, reference: Reference) -> Pending:
        return PENDING


def call(name: str, *arguments: Node) -> Call:
    return Call(name, arguments)


def all_of(conditions: Iterable[Node]) -> Node:
    return _joined("and", conditions, neutral=TRUE, decisive=FALSE)


def any_of(conditions: Iterable[Node]) -> Node:
    return _joined("or", conditions, neutral=FALSE, decisive=TRUE)


def negated(condition: Node) -> Node:
    """Returns the opposite condition. `<` does not become `>=`, since both are false of a missing value."""
    match condition:
        case Literal(value):
            return Literal(not value)
        case Call("not", (inner,)):
            return inner
        case Call("=" | "!=" as name, arguments):
            return Call("!=" if name == "=" else "=", arguments)
    return call("not", condition)


def with_values(tree: Node, value_of: Callable[[Reference], Node]) -> Node:
    """Returns a value or a comparison, with each reference replaced."""
    if isinstance(tree, Call):
        return Call(tree.name, tuple(with_values(argument, value_of) for argument in tree.arguments))
    return value_of(tree) if isinstance(tree, Reference) else tree


def with_comparisons(condition: Node, change: Callable[[Node], Node]) -> Node:
    """Returns the condition with each comparison changed, and worked out if it then names nothing."""
    match condition:
        case Call("and" | "or" as name, operands):
            join = all_of if name == "and" else any_of
            return join([with_comparisons(operand, change) for operand in operands])
        case Call("not", (inner,)):
            return negated(with_comparisons(inner, change))
    changed = change(condition)
    return changed if any(references(changed)) else Literal(holds(changed, SampleAnswers({})) is True)


def without_answers(condition: Node, is_missing: Callable[[Reference], bool]) -> Node:
    """Returns what is left of the condition where some answers cannot have been given."""

    def change(comparison: Node) -> Node:
        if any(map(is_missing, references(comparison))):
            return Literal(isinstance(comparison, Call) and comparison.name == "!=")
        return comparison

    return with_comparisons(condition, change)


def needs_an_answer(condition: Node, counts: Callable[[Reference], bool]) -> bool:
    """Returns whether the condition can hold only if one of the references that count has a value."""
    match condition:
        case Call("and", operands):
            return any(needs_an_answer(operand, counts) for operand in operands)
        case Call("or", operands):
            return all(needs_an_answer(operand, counts) for operand in operands)
        case Call("not" | "!=", _):
            return False
        case Call(_, arguments):
            return any(isinstance(argument, Reference) and counts(argument) for argument in arguments)
    return False


def depth_of(tree: Node) -> int:
    return 1 + max(map(depth_of, tree.arguments), default=0) if isinstance(tree, Call) else 1


def _joined(name: str, conditions: Iterable[Node], *, neutral: Literal, decisive: Literal) -> Node:
    operands: dict[Node, None] = {}
    for condition in conditions:
        if isinstance(condition, Call) and condition.name == name:
            operands |= dict.fromkeys(condition.arguments)
        else:
            operands[condition] = None
    operands.pop(neutral, None)
    if decisive in operands:
        return decisive
    return Call(name, tuple(operands)) if len(operands) > 1 else next(iter(operands), neutral)
