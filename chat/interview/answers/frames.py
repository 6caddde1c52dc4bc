"""What expressions can see: the values of the whole interview, or of one entry of a repeat."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeVar

from chat.interview.definitions.outline import Place, Scope
from chat.interview.expressions import piping
from chat.interview.expressions.evaluation import ENTRY_NUMBER
from chat.interview.expressions.syntax import Reference
from chat.interview.expressions.values import PENDING, Pending, as_text
from chat.interview.question_types.base.item import Item
from chat.interview.reading import dates, yes_no

if TYPE_CHECKING:
    from chat.interview.answers.rows import Entry, Row

ItemT = TypeVar("ItemT", bound=Item)


@dataclass(eq=False)
class Frame:
    """Holds the values, by key, of the whole interview or of one entry. A walk fills it in."""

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
        if reference is ENTRY_NUMBER:
            return Decimal(self.entry.number) if self.entry else None
        key = str(reference.steps[0])
        return follow(self._owner(key)._value(key), reference)

    def worded(self, item: ItemT, place: Place) -> ItemT:
        return item.worded(self.fill) if place.pipes_answers else item

    def fill(self, text: str, escaping: piping.Escaping) -> str:
        return piping.fill(text, lambda reference: escaping.escape(self._words_for(reference, escaping)))

    def _words_for(self, reference: Reference, escaping: piping.Escaping) -> str:
        """Returns the value as text: as it is stored for an address, and as it is shown for people."""
        key, value = str(reference.steps[0]), self.value_of(reference)
        if value is None or value is PENDING:
            return ""
        if escaping is piping.Escaping.URL:
            return as_text(value)
        if rows := self._owner(key)._rows_at(reference.steps):
            return ", ".join(row.shown for row in rows if row.operand is not None)
        if isinstance(value, bool):
            return yes_no.show(value)
        if isinstance(value, str) and len(value) == len("2027-03-04") and key in self._owner(key).computed:
            with suppress(ValueError):
                return dates.show(value)
        return as_text(value, labels=True)

    def _rows_at(self, steps: Sequence[str | int]) -> list["Row"]:
        """Returns the rows that the steps lead to, through the entries of any repeats."""
        key, *rest = steps
        if not rest:
            return [self.rows[key]] if key in self.rows else []
        entries = self.entries.get(str(key), [])
        if isinstance(index := rest[0], int):
            entries, rest = entries[index : index + 1], rest[1:]
        return [row for entry in entries if rest for row in entry._rows_at(rest)]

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
