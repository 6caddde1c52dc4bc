"""What a respondent knows, and how they put it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from chat.interview.models import Answer
from chat.interview.question_types.base.question import Question
from chat.interview.reading.text import fold, words


@dataclass(frozen=True)
class Say:
    text: str
    also: Sequence[str] = ()  # Other questions that these words answer.
    answers: bool = True  # Whether they answer the question that was asked.


@dataclass(frozen=True)
class Tap:
    """Options to tap. They are typed instead where no card offers them."""

    labels: Sequence[str]


@dataclass(frozen=True)
class Skip:
    pass


@dataclass(frozen=True)
class Enter:
    """A value put in the question's own control. Typed instead, where no card has that."""

    value: Any


@dataclass(frozen=True)
class Slip:
    """A wrong answer, which they stand by until they say the correction."""

    line: Say | Enter
    wrong: "Same"
    correction: str
    waits_for_review: bool = False  # Otherwise it is said in reply to the next question.


Line = Say | Tap | Skip | Enter | Slip


def tap(*labels: str) -> Tap:
    return Tap(labels)


def aside(text: str) -> Say:
    """Returns small talk or a correction of something earlier, after which it is fair to ask again."""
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
    """The stored text has each term, in one of its spellings: "bike|cycl".

    It is for answers with no one right wording.
    """

    def __init__(self, *terms: str) -> None:
        self.terms = terms

    def holds(self, answer: Answer, shown: str) -> bool:
        return answer.state == Answer.State.ANSWERED and self.fits(shown)

    def fits(self, text: str) -> bool:
        return all(any(word in text.casefold() for word in term.split("|")) for term in self.terms)

    def __str__(self) -> str:
        return f"a mention of {' and '.join(self.terms)}"


class Same:
    """The stored answer means this value, by the rules of its question."""

    def __init__(self, question: Question, value: Any) -> None:
        self.question, self.value = question, value

    def holds(self, answer: Answer, shown: str) -> bool:
        question = self.question
        if answer.state != Answer.State.ANSWERED:
            return False
        if question.takes_paragraphs:
            return set(words(fold(self.value))) <= set(words(fold(shown)))
        if question.is_free_text:
            return fold(shown).rstrip(".") == fold(self.value).rstrip(".")
        # A file gets an id, and an option that a model did not suggest is stored as Other.
        if question.takes_a_file or question.is_suggested:
            return sorted(words(fold(shown))) == sorted(words(fold(question.show(self.value))))
        if isinstance(self.value, list):  # Its control knows whether the order matters.
            stored, true = question.form_data(answer.value), question.form_data(self.value)
            return bool(_comparable(stored) == _comparable(true))
        return bool(_comparable(answer.value) == _comparable(self.value))

    def __str__(self) -> str:
        return repr(self.value)


class Declined:
    def holds(self, answer: Answer, shown: str) -> bool:
        return answer.state != Answer.State.ANSWERED

    def __str__(self) -> str:
        return "no answer"


Truth = Is | Mentions | Same | Declined


class Fact:
    """The truth about one question, and a line for each time that it is asked. The last is the plainest."""

    def __init__(self, truth: Truth, *lines: Line | str) -> None:
        self.truth = truth
        self.lines = [Say(line) if isinstance(line, str) else line for line in lines]


@dataclass(frozen=True)
class Respondent:
    name: str
    facts: Mapping[str, Fact]
    at_review: Sequence[str] = ()  # Said before they confirm.
    gives_up: str = "I don't know"
    follow_ups: Sequence[Say | Skip] = (Skip(),)  # Their replies to follow-ups, in turn.
    hidden: Mapping[str, str] = field(default_factory=dict)
    remarks: Sequence[str] = ()  # What the operator should know of how the facts were made.


def _comparable(value: Any) -> Any:
    if isinstance(value, list):
        return sorted(str(_comparable(item)) for item in value)
    if isinstance(value, dict):
        return {name: _comparable(part) for name, part in value.items()}
    return value.casefold() if isinstance(value, str) else value
