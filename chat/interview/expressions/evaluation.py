"""Works out a checked expression. Nothing here runs code or can fail on a person's answer."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Protocol

from chat.interview.expressions.functions import FUNCTIONS
from chat.interview.expressions.syntax import Call, Literal, Node, OptionField, Reference
from chat.interview.expressions.values import PENDING, Pending, as_number

ENTRY_NUMBER = Reference(("(position)",))  # What `position()` asks for. No key is spelt so.


class Answers(Protocol):
    """Where an expression finds what it names."""

    @property
    def today(self) -> date: ...

    def value_of(self, reference: Reference) -> Any: ...

    def applies(self, reference: Reference) -> bool | Pending: ...


def evaluate(node: Node, answers: Answers, option: Mapping[str, Any] = {}) -> Any:
    """Returns the value, or `PENDING` if it depends on a question that is still to be answered."""
    match node:
        case Literal(value):
            return value
        case Reference():
            return answers.value_of(node)
        case OptionField(name):
            return option.get(name)
        case Call("asked", (Reference() as reference,)):
            return answers.applies(reference)
        case Call("position", ()):
            return answers.value_of(ENTRY_NUMBER)
        case Call("nth", (Reference() as reference, place)):
            found = evaluate(place, answers, option)
            if (number := as_number(found)) is None or number < 1:
                return PENDING if found is PENDING else None
            return answers.value_of(reference.entry(int(number) - 1))
        case Call("if", (condition, then, otherwise)):
            test = evaluate(condition, answers, option)
            return PENDING if test is PENDING else evaluate(then if test else otherwise, answers, option)
        case Call("and" | "or" as name, operands):
            return _connect(name == "or", (evaluate(operand, answers, option) for operand in operands))
    function = FUNCTIONS[node.name]
    arguments = [evaluate(argument, answers, option) for argument in node.arguments]
    if any(argument is PENDING for argument in arguments):
        return PENDING
    return function.call(answers.today, *arguments) if function.needs_today else function.call(*arguments)


def holds(node: Node, answers: Answers, option: Mapping[str, Any] = {}) -> bool | Pending:
    value = evaluate(node, answers, option)
    return PENDING if value is PENDING else bool(value)


def _connect(decisive: bool, values: Any) -> bool | Pending:
    """Works out `and` or `or`.

    One true operand settles `or`, and one false operand settles `and`, whatever is still pending.
    """
    result: bool | Pending = not decisive
    for value in values:
        if value is PENDING:
            result = PENDING
        elif bool(value) is decisive:
            return decisive
    return result
