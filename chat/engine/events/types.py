"""What the hub carries. Everything but a draft is read from Postgres, so a lost event loses nothing."""

from dataclasses import dataclass, field

from chat.engine.core.model import Delta


@dataclass(slots=True)
class DraftPart:
    kind: str
    tool: str
    text: str = ""


@dataclass(slots=True)
class Draft:
    """The open step's reply so far. It is stored only when it is whole, or stopped."""

    conversation: str
    id: str
    run: int
    attempt: int
    depth: int
    offset: int = 0  # The number of deltas in it.
    parts: dict[int, DraftPart] = field(default_factory=dict)

    def add(self, delta: Delta) -> None:
        if delta.index not in self.parts:
            self.parts[delta.index] = DraftPart(delta.kind, delta.tool)
        self.parts[delta.index].text += delta.text
        self.offset += 1

    def is_behind(self, other: "Draft") -> bool:
        """Returns whether this draft is older than the other.

        A worker that has been replaced may still be writing one.
        """
        return (self.run, self.attempt, self.depth) < (other.run, other.attempt, other.depth)


@dataclass(frozen=True, slots=True)
class Changed:
    conversation: str
    revision: int
    is_working: bool = False  # A run is active, so another change may be close behind.


@dataclass(frozen=True, slots=True)
class DraftGrew:
    conversation: str
    draft: str
    offset: int
    delta: Delta


@dataclass(frozen=True, slots=True)
class DraftClosed:
    conversation: str
    draft: str


Event = Changed | Draft | DraftGrew | DraftClosed
