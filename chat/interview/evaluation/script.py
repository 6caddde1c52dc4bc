"""What a respondent knows, and how they put it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chat.interview.models import Answer


@dataclass(frozen=True)
class Say:
    text: str
    also: Sequence[str] = ()  # Other questions that these words answer.
    answers: bool = True  # Whether they answer the question that was asked.


@dataclass(frozen=True)
class Tap:
    """Typed instead, where no card offers these."""

    labels: Sequence[str]


@dataclass(frozen=True)
class Skip:
    pass


Line = Say | Tap | Skip


def tap(*labels: str) -> Tap:
    return Tap(labels)


def aside(text: str) -> Say:
    """Small talk, or a correction of something earlier. It is fair to ask the question again."""
    return Say(text, answers=False)


class Is:
    """The stored value is one of these. A list may be in any order."""

    def __init__(self, *values: Any) -> None:
        self.values = values

    def holds(self, answer: Answer, shown: str) -> bool:
        return _comparable(answer.value) in map(_comparable, self.values)

    def __str__(self) -> str:
        return " or ".join(map(repr, self.values))


class Mentions:
    """For answers with no one right wording. Each term must occur, in one of its spellings: "bike|cycl"."""

    def __init__(self, *terms: str) -> None:
        self.terms = terms

    def holds(self, answer: Answer, shown: str) -> bool:
        return answer.state == Answer.State.ANSWERED and self.fits(shown)

    def fits(self, text: str) -> bool:
        return all(any(word in text.casefold() for word in term.split("|")) for term in self.terms)

    def __str__(self) -> str:
        return f"a mention of {' and '.join(self.terms)}"


class Declined:
    def holds(self, answer: Answer, shown: str) -> bool:
        return answer.state != Answer.State.ANSWERED

    def __str__(self) -> str:
        return "no answer"


class Fact:
    """The truth about one question, and a line for each time that it is asked. The last is the plainest."""

    def __init__(self, truth: Is | Mentions | Declined, *lines: Line | str) -> None:
        self.truth = truth
        self.lines = [Say(line) if isinstance(line, str) else line for line in lines]


@dataclass(frozen=True)
class Respondent:
    name: str
    facts: Mapping[str, Fact]
    at_review: Sequence[str] = ()  # Said before they confirm.
    gives_up: str = "I don't know"


def _comparable(value: Any) -> Any:
    if isinstance(value, list):
        return sorted(str(_comparable(item)) for item in value)
    return value.casefold() if isinstance(value, str) else value
