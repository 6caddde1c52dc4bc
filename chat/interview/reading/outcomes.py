"""What a reader finds in a message, and what comes of it."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal, Self


class Certainty(IntEnum):
    SURE = 0  # Its words can mean nothing else.
    LIKELY = 1  # Something was assumed, such as a year or a spelling.
    FALLBACK = 2  # Nothing points to it. It is offered last, to save the person a step.


@dataclass(frozen=True)
class Reading:
    """A value that a message may mean. It accounts for all of the message but `before` and `after`."""

    value: Any
    before: str = ""
    after: str = ""
    certainty: Certainty = Certainty.SURE
    label: str = ""  # For its button, where the value alone would not explain it.

    @classmethod
    def at(
        cls, value: Any, text: str, start: int, end: int, *, is_sure: bool = True, label: str = ""
    ) -> Self:
        """Returns the reading of one span of the text."""
        return cls(value, text[:start], text[end:], Certainty.SURE if is_sure else Certainty.LIKELY, label)

    @classmethod
    def fallback(cls, value: Any, label: str = "") -> Self:
        return cls(value, certainty=Certainty.FALLBACK, label=label)

    @property
    def is_fallback(self) -> bool:
        return self.certainty is Certainty.FALLBACK


@dataclass(frozen=True)
class Value:
    """Store this clean, JSON-able value."""

    value: Any


@dataclass(frozen=True)
class NoValue:
    """The person declined to answer, or does not know."""

    state: Literal["skipped", "unknown"]


@dataclass(frozen=True)
class Unsure:
    """Store nothing, and offer these readings. The likeliest is first."""

    readings: tuple[Reading, ...]


@dataclass(frozen=True)
class Unclear:
    """Store nothing and put `question` to the person. `cause` is a short code for programs."""

    cause: str
    question: str


Outcome = Value | NoValue | Unclear
Found = list[Reading] | Unclear
