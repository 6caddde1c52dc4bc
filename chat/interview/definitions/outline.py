"""A journey's items as a tree: where each stands, what it can name, and the order of working them out."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter

from chat.interview.expressions.piping import piped_in
from chat.interview.expressions.syntax import Node, Reference, parse, references
from chat.interview.question_types.alert import Alert
from chat.interview.question_types.base.item import Item
from chat.interview.question_types.base.options import ListQuestion
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.computed import Computed
from chat.interview.question_types.group import Group

_NUMBERS = re.compile(r"\[\d+\]|~\d+$")  # Of entries, and of a follow-up.


@dataclass(eq=False)
class Scope:
    """The keys of the whole journey, or of one entry of a repeat. A plain group has no scope of its own."""

    parent: "Scope | None" = None
    places: dict[str, "Place"] = field(default_factory=dict)

    def find(self, key: str) -> "Place | None":
        return self.places.get(key) or (self.parent.find(key) if self.parent else None)


@dataclass(eq=False)
class Place:
    """An item where it stands."""

    item: Item
    indexes: tuple[int, ...]  # Its number in each list, from the outermost.
    position: int  # Its number in the whole file.
    name: str  # Its path without entries' numbers, such as `children.age`.
    scope: Scope
    parent: "Place | None"
    children: list["Place"] = field(default_factory=list)
    inner: Scope | None = None  # Of a repeat.
    pipes_answers: bool = False
    piped: list[tuple[str, Reference]] = field(default_factory=list)  # With the field that has each.

    @cached_property
    def expressions(self) -> dict[str, Node]:
        """Its parsed expressions, by the field that has each."""
        item = self.item
        texts = {
            "value": item.value if isinstance(item, Computed) else "",
            "check": item.check if isinstance(item, Question) else "",
            "filter": item.filter if isinstance(item, ListQuestion) else "",
        }
        when = {"when": item.condition} if item.condition else {}
        return when | {name: parse(text) for name, text in texts.items() if text}

    @property
    def references(self) -> list[tuple[str, Reference]]:
        """All that its expressions and its words name, with the field that names each."""
        named = [(name, ref) for name, tree in self.expressions.items() for ref in references(tree)]
        return [*named, *self.piped]

    @cached_property
    def needs(self) -> list[tuple[str, "Place"]]:
        """What must be worked out before it, with the field that names each. A check may name itself."""
        found = [(name, self.scope.find(str(ref.steps[0]))) for name, ref in self.references]
        return [(name, place) for name, place in found if place and (name, place) != ("check", self)]

    def lineage(self) -> list["Place"]:
        """Returns the groups around it, outermost first, and then itself."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def descendants(self) -> Iterator["Place"]:
        for child in self.children:
            yield child
            yield from child.descendants()


class Outline:
    """A journey's items as a tree, with what each one's expressions need."""

    def __init__(self, items: Sequence[Item], hidden: Sequence[str], *, pipes_answers: bool) -> None:
        self.hidden, self.pipes_answers = hidden, pipes_answers
        self.scope = Scope()
        self.places: list[Place] = []
        self.top = self._place(items, self.scope, None)
        self.by_name = {place.name: place for place in reversed(self.places)}

    @cached_property
    def named(self) -> frozenset[Place]:
        """The places that another's expressions or words name."""
        return frozenset(needed for place in self.places for _field, needed in place.needs)

    @cached_property
    def questions(self) -> list[tuple[Place, Question]]:
        return [(place, place.item) for place in self.places if isinstance(place.item, Question)]

    @cached_property
    def alerts(self) -> dict[str, Alert]:
        return {place.name: place.item for place in self.places if isinstance(place.item, Alert)}

    @cached_property
    def private(self) -> frozenset[str]:
        """The names of the private questions, and of all that would give their answers away."""
        return self.with_dependents({place.name for place, question in self.questions if question.private})

    def with_dependents(self, names: Collection[str]) -> frozenset[str]:
        """Returns those names, and those of all that uses their answers, however indirectly.

        That an answer decides whether a question is asked does not count.
        """
        found = {self.by_name[name] for name in names if name in self.by_name}
        for place in self.dependency_order if found else ():
            is_asked = isinstance(place.item, Question | Group)
            uses = [ref for name, ref in place.references if name != "when" or not is_asked]
            if any(not found.isdisjoint(_places_behind(reference, place.scope)) for reference in uses):
                found.add(place)
        return frozenset(place.name for place in found)

    def at(self, path: str) -> Place | None:
        """Returns the place of an answer's path, in whichever entry. A follow-up has its question's."""
        return self.by_name.get(_NUMBERS.sub("", path))

    def sort_key(self, path: str) -> list[int]:
        """Puts paths in the order in which they are asked."""
        key = []
        for step in re.finditer(r"[^.\[\]]+(?:\[(\d{1,4})\])?", path):
            place = self.at(path[: step.end()])
            key += [place.position if place else 0, int(step[1] or 0)]
        return key

    @cached_property
    def dependency_order(self) -> list[Place]:
        """Every place after all that it names. Raises `graphlib.CycleError`."""
        sorter: TopologicalSorter[Place] = TopologicalSorter()
        for place in self.places:
            sorter.add(place, *(needed for _field, needed in place.needs))
            if place.inner:  # What a repeat holds is part of its value.
                sorter.add(place, *place.descendants())
        return list(sorter.static_order())

    @cached_property
    def evaluation_order(self) -> dict[Place, tuple[int, int]]:
        """When each is worked out among its siblings. A computed value or an alert follows what it names."""
        order = {place: (place.indexes[-1], 0) for place in self.places}
        for rank, place in enumerate(self.dependency_order, 1):
            if isinstance(place.item, Computed | Alert):
                siblings = [as_siblings(place, needed) for _field, needed in place.needs]
                waits_for = [order[other][0] for own, other in siblings if own is place]
                order[place] = (max(waits_for, default=-1), rank)
        return order

    @cached_property
    def walking_order(self) -> dict[Place | None, list[Place]]:
        """The children of each group, and under None the journey's own items, in the order of evaluation."""
        lists = {None: self.top} | {place: place.children for place in self.places if place.children}
        return {
            parent: sorted(places, key=self.evaluation_order.__getitem__) for parent, places in lists.items()
        }

    def _place(self, items: Sequence[Item], scope: Scope, parent: Place | None) -> list[Place]:
        repeats = [group for group in parent.lineage() if group.inner] if parent else []
        prefix, places = f"{repeats[-1].name}." if repeats else "", []
        for index, item in enumerate(items):
            indexes = (*(parent.indexes if parent else ()), index)
            place = Place(item, indexes, len(self.places), prefix + item.key, scope, parent)
            if self.pipes_answers and item.has_pipes:
                place.pipes_answers = True
                place.piped = [(name, ref) for name, text in item.words() for ref in piped_in(text)]
            scope.places.setdefault(item.key, place)
            self.places.append(place)
            places.append(place)
            if isinstance(item, Group):
                place.inner = Scope(scope) if item.repeat else None
                place.children = self._place(item.questions, place.inner or scope, place)
        return places


def as_siblings(one: Place, other: Place) -> tuple[Place, Place]:
    """Returns the two, or the groups around them, that stand in the same list.

    If one holds the other, it is returned twice.
    """
    pairs = list(zip(one.lineage(), other.lineage(), strict=False))
    return next((pair for pair in pairs if pair[0] is not pair[1]), pairs[-1])


def _places_behind(reference: Reference, scope: Scope) -> list[Place]:
    """Returns the places whose values a reference gives: the one it names, or all that are in a repeat."""
    first, *rest = (step for step in reference.steps if isinstance(step, str))
    place = scope.find(first)
    for key in rest:
        place = place.inner.places.get(key) if place and place.inner else place
    return [place, *place.descendants()] if place else []
