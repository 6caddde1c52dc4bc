"""What is left of a model's reply once the server has checked it."""

from dataclasses import dataclass, field

from chat.interview.analysis.excerpts import Excerpt
from chat.interview.models import Finding, Label


@dataclass
class Verdict:
    """What to store for one interview. Each quote is one that the person said."""

    excerpt: Excerpt
    outcome: str = Finding.Outcome.READ
    quotes: list[tuple[Label, str]] = field(default_factory=list)  # A new theme is an unsaved label.
    summary: str = ""
    summary_quote: str = ""
