"""Writes the journey's items in the order of the routes, each with the condition on which it is reached.

A condition names only the steps just before its own, with `asked()`, so the whole stays linear in size.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any

from chat.interview.definitions.importers.trees import (
    FALSE,
    TRUE,
    all_of,
    any_of,
    call,
    depth_of,
    needs_an_answer,
    with_comparisons,
    with_values,
)
from chat.interview.definitions.importers.typeform.fields import Field
from chat.interview.definitions.importers.typeform.form import Form, Subject
from chat.interview.definitions.importers.typeform.routes import Routes
from chat.interview.definitions.importers.typeform.steps import Step
from chat.interview.definitions.importers.typeform.variables import Variables
from chat.interview.definitions.importers.typeform.wording import Wording
from chat.interview.expressions.syntax import MAX_EXPRESSION_LENGTH, Call, Literal, Node, Reference, write
from chat.interview.expressions.values import as_text

Item = dict[str, Any]

_LONGEST = MAX_EXPRESSION_LENGTH // 4  # A longer condition is split among computed values.
_LONGEST_REPEATED = 200  # A longer one is named, and not written out again.


class Assembly:
    """Builds the journey's items, each with its condition.

    `given` is always the leaders that are known to be reached: the start, and those of open groups.
    """

    def __init__(self, form: Form, routes: Routes) -> None:
        self.form, self.routes = form, routes
        self._items: list[Item] = []  # The list that is being filled.
        self._written: set[str] = set()
        self._arrivals: dict[Step, list[tuple[Step, Node]]] = defaultdict(list)
        self._reached: dict[Step, Node] = {routes.start: TRUE}  # How later conditions name each step.
        self._shared: dict[Step, Node] = {}  # By leader, the condition of the steps that go with it.
        calculations = [calculation for step in routes.exits for calculation in step.calculations]
        self._variables = Variables(form, calculations, self._items)

    def items(self) -> list[Item]:
        given = {self.routes.start}
        self._add_all([step for step in self.routes.order if not step.is_an_ending], 0, given)
        self._variables.finish()
        self._add_endings([step for step in self.routes.order if step.is_an_ending], given)
        return self._items

    def _add_all(self, steps: Sequence[Step], depth: int, given: Collection[Step]) -> None:
        for groups, run in groupby(steps, lambda step: step.groups[depth : depth + 1]):
            members = list(run)
            if groups and any(step.shows for step in members):
                self._add_group(groups[0], members, depth, given)
            else:
                for step in members:
                    self._add_step(step, given)

    def _add_group(self, group: Field, members: Sequence[Step], depth: int, given: Collection[Step]) -> None:
        """Adds a run of a group's steps. Jumps out of a group and back into it make several runs."""
        entries = [step for step in members if self._arrivals[step]]
        if len(entries) == 1:
            condition, given = self._condition(entries[0], given), {*given, self.routes.leaders[entries[0]]}
        elif any(self.routes.leaders.get(step) in given for step in members):
            condition = TRUE
        else:
            condition = any_of(self._arriving(step, given) for step in entries)
        item = self._add_item(group, condition)
        outer, self._items = self._items, item.setdefault("questions", [])
        is_asked = TRUE if condition == TRUE else call("asked", Reference((item["key"],)))
        with self._variables.inside(self._items, is_asked):
            self._add_all(members, depth + 1, given)
        self._items = outer

    def _add_step(self, step: Step, given: Collection[Step]) -> None:
        if step.shows:
            self._add_item(step.shows, self._condition(step, given))
        if step not in self.routes.exits:
            return
        if step is not self.routes.start:
            self._name(step)
        for calculation in step.calculations:
            condition = self._with_variables(self.routes.as_of(step, calculation.condition))
            self._variables.apply(
                calculation, self._fitted(self._after(step, condition, {self.routes.start}))
            )
        for target, condition in self.routes.exits[step].items():
            self._arrivals[target].append((step, self._with_variables(condition)))

    def _add_endings(self, endings: Sequence[Step], given: Collection[Step]) -> None:
        """Adds the endings.

        The first that applies is shown, so the last needs no condition if every route has an ending.
        """
        reached = [step for step in endings if step in self.routes.exits]
        last = reached[0] if all(step.shows for step in reached) else None
        for step in sorted(endings, key=lambda step: step is last):
            if step.shows:
                self._add_item(step.shows, TRUE if step is last else self._condition(step, given))

    def _add_item(self, field: Field, condition: Node) -> Item:
        item = Wording(field, self.form, self._recalled).item()
        if field.key in self._written:
            item["key"] = self.form.keys.numbered(field.key, start=2)
        if condition != TRUE:
            item["when"] = write(self._fitted(condition))
        self._items.append(item)
        self._written.add(field.key)
        return item

    def _recalled(self, subject: Subject) -> Reference | str:
        if subject.field:
            return subject.reference if subject.key in self._written else ""
        value = self._variables.read(subject.reference)
        assert isinstance(value, Literal | Reference)
        return as_text(value.value) if isinstance(value, Literal) else value

    def _condition(self, step: Step, given: Collection[Step]) -> Node:
        leader = self.routes.leaders.get(step)
        if leader is None:
            return FALSE
        if leader in given:
            return TRUE
        return self._arriving(step, given) if leader is step else self._shared[leader]

    def _arriving(self, step: Step, given: Collection[Step]) -> Node:
        return any_of(self._after(source, condition, given) for source, condition in self._arrivals[step])

    def _after(self, step: Step, condition: Node, given: Collection[Step]) -> Node:
        """Returns a condition that holds when the step is reached and `condition` holds."""
        leader = self.routes.leaders[step]

        def is_asked_with_it(reference: Reference) -> bool:
            asked_at = self.routes.step_of.get(str(reference.steps[0]))
            return asked_at is not None and self.routes.leaders.get(asked_at) is leader

        if leader in given or needs_an_answer(condition, is_asked_with_it):
            return condition
        return all_of([self._reached[step], condition])

    def _name(self, step: Step) -> None:
        """Settles how later conditions say that this step is reached."""
        leader = self.routes.leaders[step]
        condition = self._condition(step, {self.routes.start})
        if step.shows:
            self._reached[step] = call("asked", Reference((step.shows.key,)))
        elif len(write(condition)) <= _LONGEST_REPEATED and depth_of(condition) <= 4:
            self._reached[step] = condition
        else:
            self._reached[step] = self._computed(self._fitted(condition))
        if leader is step:
            is_one_test = depth_of(condition) <= 2 and len(write(condition)) <= _LONGEST_REPEATED
            self._shared[step] = condition if is_one_test else self._reached[step]

    def _with_variables(self, condition: Node) -> Node:
        return with_comparisons(condition, lambda test: with_values(test, self._variables.read))

    def _fitted(self, condition: Node) -> Node:
        """Returns the condition, with parts of it moved to computed values if it is long."""
        if not isinstance(condition, Call) or len(write(condition)) <= _LONGEST:
            return condition
        operands = [self._fitted(operand) for operand in condition.arguments]
        if condition.name == "not":
            return call("not", operands[0])
        join = all_of if condition.name == "and" else any_of
        return self._fitted(join([self._computed(join(batch)) for batch in _batches(operands)]))

    def _computed(self, condition: Node) -> Reference:
        key = self.form.keys.numbered("route")
        self._items.append({"key": key, "type": "computed", "value": write(condition), "export": False})
        return Reference((key,))


def _batches(operands: Sequence[Node]) -> Iterator[list[Node]]:
    batch: list[Node] = []
    length = 0
    for operand in operands:
        batch.append(operand)
        length += len(write(operand))
        if length > _LONGEST:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch
