"""A version's questions beside one interview's answers: what applies, and what is left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from chat.interview.reading import display

if TYPE_CHECKING:
    from chat.interview.models import Answer, Question


class Row(NamedTuple):
    question: "Question"
    answer: "Answer | None"

    @property
    def shown(self) -> str:
        if self.answer is None:
            return ""
        if self.answer.state != "answered":
            return str(self.answer.get_state_display())
        return display(self.answer.value, self.question.type)


@dataclass(frozen=True)
class Sheet:
    questions: Sequence["Question"]
    answers: Mapping[str, "Answer"]

    @cached_property
    def rows(self) -> list[Row]:
        """The questions that apply. An answer to one that has ceased to is kept, in case it applies again."""
        rows: dict[str, Row] = {}
        for question in self.questions:
            when = question.when
            if not when or (when["key"] in rows and _holds(when, rows[when["key"]].answer)):
                rows[question.key] = Row(question, self.answers.get(question.key))
        return list(rows.values())

    @property
    def remaining(self) -> list["Question"]:
        return [row.question for row in self.rows if row.answer is None]

    @property
    def settled(self) -> list[Row]:
        return [row for row in self.rows if row.answer]

    @property
    def is_complete(self) -> bool:
        return not self.remaining

    def applicable(self, key: str) -> "Question | None":
        return next((row.question for row in self.rows if row.question.key == key), None)

    def with_answer(self, answer: "Answer") -> "Sheet":
        return Sheet(self.questions, {**self.answers, answer.key: answer})


def _holds(when: Mapping[str, Any], answer: "Answer | None") -> bool:
    if answer is None or answer.state != "answered":
        return False
    values = answer.value if isinstance(answer.value, list) else [answer.value]
    texts = {str(value).casefold() for value in values}
    if "is" in when and not texts & {str(value).casefold() for value in when["is"]}:
        return False
    if texts & {str(value).casefold() for value in when.get("is_not", ())}:
        return False
    if "at_least" in when and _bounds(answer.value)[0] < Decimal(str(when["at_least"])):
        return False
    return not ("at_most" in when and _bounds(answer.value)[1] > Decimal(str(when["at_most"])))


def _bounds(value: Any) -> tuple[Decimal, Decimal]:
    """A range meets a limit only if all of it does."""
    if not isinstance(value, dict):
        return Decimal(str(value)), Decimal(str(value))
    if "amount" in value:
        return Decimal(value["amount"]), Decimal(value["amount"])
    return Decimal(value["min"] or 0), Decimal(value["max"] or "Infinity")
