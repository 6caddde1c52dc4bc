"""The condition of format 1, which tests one earlier answer. It means the same as an expression."""

from decimal import Decimal
from functools import cached_property
from typing import Any

from pydantic import Field, field_validator

from chat.interview.expressions.syntax import Call, Literal, Node, Reference
from chat.interview.question_types.base.fields import Line, Strict


class Condition(Strict):
    """Holds when the question named has been answered, and every test given is met."""

    key: Line
    is_: list[Line | bool | int | float] | None = Field(None, alias="is")
    is_not: list[Line | bool | int | float] | None = None
    at_least: float | None = None
    at_most: float | None = None

    @field_validator("is_", "is_not", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return value if value is None or isinstance(value, list) else [value]

    @cached_property
    def tree(self) -> Node:
        answer = Reference((self.key,))
        tests: list[Node] = [Call("answered", (answer,))]
        if self.is_ is not None:
            tests.append(_is_among(answer, self.is_))
        if self.is_not is not None:
            tests.append(Call("not", (_is_among(answer, self.is_not),)))
        for operator, limit in [(">=", self.at_least), ("<=", self.at_most)]:
            if limit is not None:
                tests.append(Call(operator, (answer, _literal(limit))))
        return Call("and", tuple(tests))


def _is_among(answer: Reference, values: list[Any]) -> Node:
    return Call("or", tuple(Call("is among", (answer, _literal(value))) for value in values))


def _literal(value: Any) -> Literal:
    return Literal(value if isinstance(value, str | bool) else Decimal(str(value)))
