"""The graph of a form's jumps: an order in which every route runs forwards, and which steps go together."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.trees import TRUE, without_answers
from chat.interview.definitions.importers.typeform.branches import Branches
from chat.interview.definitions.importers.typeform.steps import Jump, Step, Steps
from chat.interview.expressions.syntax import Node, Reference


class Routes:
    """The graph of the ways through a form.

    `exits` and `leaders` have only the steps that some route reaches.

    A step's *leader* is the first step that is on just the same routes as it. That may be itself.
    """

    def __init__(self, steps: Steps) -> None:
        self.steps, self.start = steps, steps.start
        self._branches = Branches(steps.form)
        self._jumps = self._without_loops()
        self.order = self._sorted()
        self._positions = {step: position for position, step in enumerate(self.order)}
        self.step_of = {step.shows.key: step for step in self.order if step.shows}
        self.exits = self._find_exits()
        self.leaders = self._find_leaders()

    def as_of(self, step: Step, condition: Node) -> Node:
        """Returns the condition without its tests of answers that come after that step."""

        def is_later(reference: Reference) -> bool:
            asked_at = self.step_of.get(str(reference.steps[0]))
            return asked_at is not None and self._positions[asked_at] > self._positions[step]

        return without_answers(condition, is_later)

    def _without_loops(self) -> dict[Step, list[Jump]]:
        """Walks depth first, and drops each jump that leads back into the route so far."""
        jumps: dict[Step, list[Jump]] = {}
        route: dict[Step, Iterator[Step]] = {}  # With the targets that are still to be walked.
        step: Step | None = self.start
        while step or route:
            if step and step not in jumps:
                route[step] = iter(())
                jumps[step] = [] if step.is_an_ending else self._onward(step, route)
                route[step] = iter(sorted({jump.target for jump in jumps[step]}, key=lambda to: to.index))
            step = next(route[next(reversed(route))], None)
            if step is None:
                route.popitem()
        return jumps

    def _onward(self, step: Step, route: Mapping[Step, object]) -> list[Jump]:
        jumps = self._branches.possible(step, [*step.jumps, Jump(TRUE, next(self.steps.after(step)))])
        loops = [jump.target for jump in jumps if jump.target in route]
        for target in loops:
            lost = _("It can lead back to %(where)s. A journey has no loops, so it goes on instead.")
            step.source.lose(lost % {"where": target.source.where})
        if not loops:
            return jumps
        following = next(later for later in self.steps.after(step) if later not in route)
        onward = [jump for jump in step.jumps if jump.target not in route]
        return self._branches.possible(step, [*onward, Jump(TRUE, following)])

    def _sorted(self) -> list[Step]:
        """Keeps the form's own order, except that a step waits for all that can lead to it."""
        waits = Counter(jump.target for jumps in self._jumps.values() for jump in jumps)
        ready = [step.index for step in self.steps.all if not waits[step]]
        order = []
        while ready:
            order.append(step := self.steps.all[heapq.heappop(ready)])
            for jump in self._jumps.get(step, ()):
                waits[jump.target] -= 1
                if not waits[jump.target]:
                    heapq.heappush(ready, jump.target.index)
        return order

    def _find_exits(self) -> dict[Step, dict[Step, Node]]:
        exits, reached = {}, {self.start}
        for step in self.order:
            if step in reached:
                jumps = [Jump(self.as_of(step, jump.condition), jump.target) for jump in self._jumps[step]]
                if jumps != self._jumps[step]:
                    jumps = self._branches.possible(step, jumps)
                exits[step] = self._branches.conditions(step, jumps) if jumps else {}
                reached.update(exits[step])
        return exits

    def _find_leaders(self) -> dict[Step, Step]:
        """Returns, for each step, the first step that is on exactly the same routes.

        Two steps are on the same routes if the first dominates the second, which post-dominates it.
        """
        steps = list(self.exits)
        places, end = {step: place for place, step in enumerate(steps)}, len(steps)
        before: dict[int, list[int]] = defaultdict(list)
        after: dict[int, list[int]] = {}  # Numbered from the end, so that the same search serves.
        for step, place in places.items():
            after[end - place] = [end - places[target] for target in self.exits[step]] or [0]
            for target in self.exits[step]:
                before[places[target]].append(place)
        dominators, post_dominators = _dominators(before, end), _dominators(after, end + 1)
        leaders = {self.start: self.start}
        for place, step in enumerate(steps[1:], 1):
            is_certain = end - post_dominators[end - dominators[place]] == place
            leaders[step] = leaders[steps[dominators[place]]] if is_certain else step
        return leaders


def _dominators(sources: Mapping[int, Iterable[int]], count: int) -> Sequence[int]:
    """Returns, for each node, the last one that every path from 0 to it passes. Every edge runs upwards."""
    dominators = [0]
    for node in range(1, count):
        common, *others = sorted(sources[node])
        for other in others:
            while common != other:
                common, other = min(common, other), dominators[max(common, other)]
        dominators.append(common)
    return dominators
