"""The three things that reading an answer can end in."""

from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Value:
    """A clean, JSON-able value to store."""

    value: Any


@dataclass(frozen=True)
class NoValue:
    """The person declined to answer, or does not know."""

    state: Literal["skipped", "unknown"]


@dataclass(frozen=True)
class Unclear:
    """Store nothing and put `question` to the person. `cause` is a short code for programs."""

    cause: str
    question: str


Outcome = Value | NoValue | Unclear
