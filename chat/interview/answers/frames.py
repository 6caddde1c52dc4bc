"""What expressions can see: the values of the whole interview, or of one entry of a repeat."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any, TypeVar

from chat.interview.definitions.outline import Place, Scope
from chat.interview.expressions import piping
from chat.interview.expressions.syntax import Reference
from chat.interview.expressions.values import PENDING, Pending, as_text
from chat.interview.question_types.base.item import Item

if TYPE_CHECKING:
    from chat.interview.answers.rows import Entry, Row

ItemT = TypeVar("ItemT", bound=Item)


@dataclass(eq=False)
class Frame:
    """A walk fills it in as it goes. Each mapping is by key."""

    scope: Scope
    today: date
    parent: "Frame | None" = None
    entry: "Entry | None" = None
    hidden: Mapping[str, str | None] = field(default_factory=dict)
    statuses: dict[str, bool | Pending] = field(default_factory=dict)
    rows: dict[str, "Row"] = field(default_factory=dict)
    computed: dict[str, Any] = field(default_factory=dict)
    entries: dict[str, list["Frame"]] = field(default_factory=dict)
    first_gates: dict[str, "Row"] = field(default_factory=dict)
    unfinished: set[str] = field(default_factory=set)  # The repeats that still have a question open.

    def path_of(self, place: Place) -> str:
        return f"{self.entry.path}.{place.item.key}" if self.entry else place.item.key

    def applies(self, reference: Reference) -> bool | Pending:
        key = str(reference.steps[0])
        return self._owner(key).statuses.get(key, True)

    def value_of(self, reference: Reference) -> Any:
        key = str(reference.steps[0])
        return follow(self._owner(key)._value(key), reference)

    def worded(self, item: ItemT, place: Place) -> ItemT:
        return item.worded(self.fill) if place.pipes_answers else item

    def fill(self, text: str, medium: piping.Medium) -> str:
        return piping.fill(text, lambda reference: medium.escape(self._words_for(reference, medium)))

    def _words_for(self, reference: Reference, medium: piping.Medium) -> str:
        """An address takes an option's value, and words take its label."""
        key, value = str(reference.steps[0]), self.value_of(reference)
        if value is None or value is PENDING:
            return ""
        is_for_people, row = medium is not piping.Medium.URL, self._owner(key).rows.get(key)
        if row and is_for_people and len(reference.steps) == 1:
            return row.shown
        return as_text(value, labels=is_for_people)

    def _owner(self, key: str) -> "Frame":
        return self.parent._owner(key) if self.parent and key not in self.scope.places else self

    def _value(self, key: str) -> Any:
        if key in self.hidden:
            return self.hidden[key]
        if self.statuses.get(key) is PENDING or key in self.unfinished:
            return PENDING
        if key in self.rows:
            return self.rows[key].operand
        if key in self.entries:
            return [{name: entry._value(name) for name in entry.scope.places} for entry in self.entries[key]]
        return self.computed.get(key)


def follow(value: Any, reference: Reference) -> Any:
    """Takes the reference's steps into a value. A part of a list is that part of each of its entries."""
    for step in reference.steps[1:]:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int):
            value = value[step] if step < len(value) else None
        elif isinstance(value, list):
            parts = [entry.get(step) for entry in value]
            value = [one for part in parts for one in (part if isinstance(part, list) else [part])]
            value = PENDING if PENDING in value else [one for one in value if one is not None]
    return value
