"""What the model is asked to choose from, and what is left of its reply once the server has checked it."""

from dataclasses import dataclass, field
from typing import Any

from chat.interview.analysis.excerpts import Excerpt
from chat.interview.models import Analysis, Finding, Label
from chat.interview.reading.text import comparable, tidy
from chat.interview.text import storable


@dataclass
class Batch:
    """Some interviews to read, with the analysis and its labels as they stood when it was made."""

    analysis: Analysis
    excerpts: list[Excerpt]
    labels: list[Label]
    wording: str = ""  # Of the question.
    splitting: Label | None = None
    room: int = 0  # How many themes the model may add.

    @property
    def offered(self) -> list[dict[str, Any]]:
        return [{"name": label.name, "description": label.description} for label in self.labels]

    @property
    def labels_by_name(self) -> dict[str, Label]:
        return {name_key(label.name): label for label in self.labels}


@dataclass
class Verdict:
    """What to store for one interview. Each quote is one that the person said."""

    excerpt: Excerpt
    outcome: str = Finding.Outcome.READ
    quotes: list[tuple[Label, str]] = field(default_factory=list)  # A new theme is an unsaved label.
    summary: str = ""
    summary_quote: str = ""


def one_line(text: str) -> str:
    return " ".join(tidy(storable(text)).split())


def name_key(name: str) -> str:
    """Returns what two labels' names must differ by."""
    return comparable(one_line(name))
