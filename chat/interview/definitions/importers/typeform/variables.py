"""Follows each variable through the form, as an expression for its value so far."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from chat.interview.definitions.importers.trees import FALSE, TRUE, call, depth_of, with_values
from chat.interview.definitions.importers.typeform.form import Form
from chat.interview.definitions.importers.typeform.steps import Calculation
from chat.interview.expressions.syntax import Call, Literal, Node, Reference, write

# Past these, the value so far is set down as a computed value, well short of an expression's limits.
_LONGEST = 2000
_DEEPEST = 12

_ZERO, _ONE = Literal(Decimal(0)), Literal(Decimal(1))


class Variables:
    """Adds computed values to `items`, which is the list that is being filled."""

    def __init__(self, form: Form, calculations: Iterable[Calculation], items: list[dict[str, Any]]) -> None:
        self.form, self._items, self._top = form, items, items
        self._values: dict[Reference, Node] = {
            variable.reference: Literal(variable.initial)
            for variable in form.variables.values()
            if variable.initial is not None
        }
        self._changes_left = Counter(calculation.variable.reference for calculation in calculations)
        self._set_down_here: set[Reference] = set()
        unlisted = {variable.reference for variable in form.unlisted.values()}
        self._finished = unlisted - self._changes_left.keys()  # These need no more than they have.

    def read(self, reference: Reference) -> Node:
        """Returns a constant or a reference for a variable's value at this point. Others stay as they are."""
        if isinstance(self._values.get(reference), Call):
            self._set_down(reference)
        return self._values.get(reference, reference)

    def apply(self, calculation: Calculation, condition: Node) -> None:
        """Applies a calculation to its variable.

        `condition` takes the place of the calculation's own, and includes that its step was reached.
        """
        variable = calculation.variable.reference
        if condition != FALSE:
            value = with_values(calculation.value, self.read)
            self._keep(variable, _calculated(self._values[variable], calculation.operator, value, condition))
        self._changes_left[variable] -= 1

    def finish(self) -> None:
        """Adds each variable's final value, under its own name."""
        for variable in self._values:
            if variable not in self._finished:
                self._set_down(variable)

    @contextmanager
    def inside(self, items: list[dict[str, Any]], is_asked: Node) -> Iterator[None]:
        """Adds to a group's items meanwhile. What is computed in a group has no value if it is skipped."""
        outer_items, outer_set_down, before = self._items, self._set_down_here, dict(self._values)
        self._items, self._set_down_here = items, set()
        yield
        in_the_group = self._set_down_here
        self._items, self._set_down_here = outer_items, outer_set_down | in_the_group
        for variable in sorted(in_the_group, key=str) if is_asked != TRUE else ():
            self._keep(variable, call("if", is_asked, self._values[variable], before[variable]))

    def _keep(self, variable: Reference, value: Node) -> None:
        self._values[variable] = value
        if depth_of(value) > _DEEPEST or len(write(value)) > _LONGEST:
            self._set_down(variable)

    def _set_down(self, variable: Reference) -> None:
        name = str(variable.steps[0])
        item: dict[str, Any] = {"key": name, "type": "computed", "value": write(self._values[variable])}
        if self._items is self._top and not self._changes_left[variable]:
            self._finished.add(variable)
        else:
            item |= {"key": self.form.keys.numbered(f"{name[:48]}_so_far"), "export": False}
        self._items.append(item)
        self._values[variable] = Reference((item["key"],))
        self._set_down_here.add(variable)


def _calculated(before: Node, operator: str, value: Node, condition: Node) -> Node:
    """Returns a variable's value after one calculation.

    It names `before` just once, so that the size grows by a step and does not double.
    """
    if operator == "set":
        return value if condition == TRUE else call("if", condition, value, before)
    if operator == "-" and isinstance(value, Literal):  # So that a score is one flat sum.
        operator, value = "+", Literal(0 - Decimal(value.value))
    operand = (
        value if condition == TRUE else call("if", condition, value, _ZERO if operator in "+-" else _ONE)
    )
    if operator == "+" and before == _ZERO:
        return operand
    if isinstance(before, Call) and before.name == operator:
        return call(operator, *before.arguments, operand)
    return call(operator, before, operand)
