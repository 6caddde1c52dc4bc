"""The things that apply to one interview: questions with their answers, and words to be shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from uuid import UUID

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from chat.interview.answers.checks import passes
from chat.interview.answers.frames import Frame
from chat.interview.definitions.outline import Place
from chat.interview.expressions.evaluation import holds
from chat.interview.expressions.piping import Escaping
from chat.interview.expressions.syntax import references
from chat.interview.expressions.values import PENDING, Pending
from chat.interview.models import Answer
from chat.interview.question_types.base.item import VisibleItem
from chat.interview.question_types.base.options import ListQuestion, Option
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.group import Group
from chat.interview.reading.outcomes import Outcome, Unclear, Value

REMOVED = "removed"  # In place of the yes that made an entry.


@dataclass(eq=False)
class Entry:
    """One entry of a repeat, or the one that would come next."""

    path: str
    group: Group
    number: int  # As people count, and without those that were removed.
    all: Sequence[Frame]
    is_needed: bool = False  # It is there without having been asked for.

    def __str__(self) -> str:
        return f"{self.group} {self.number}"

    @property
    def is_removable(self) -> bool:
        return len(self.all) > self.group.fewest


@dataclass(eq=False)
class DisplayItem:
    """A heading, a notice or an ending."""

    path: str
    place: Place
    frame: Frame
    before_row: int

    @cached_property
    def item(self) -> Any:
        assert isinstance(self.place.item, VisibleItem)
        return self.frame.worded(self.place.item, self.place)

    @property
    def title(self) -> str:
        """The heading to show for a section or a group."""
        if isinstance(self.item, Group):
            return self.item.question if self.item.question and self.item.fewest else str(self.item)
        return str(self.item.text)


@dataclass(eq=False)
class Row:
    """A question that applies.

    With an `entry`, it is the *gate* that asks whether there is that entry. With `follows`, it is a follow-up
    to that row's answer, and its path is that row's and a number, such as `story~1`.
    """

    path: str
    place: Place
    frame: Frame
    section: DisplayItem | None
    groups: tuple[DisplayItem, ...]
    entry: Entry | None = None
    unworded: Question | None = None  # If it is not the place's own.
    answer: Answer | None = None
    problem: str = ""  # Why its stored answer no longer counts.
    is_private: bool = False
    follows: "Row | None" = None
    follow_up_rows: list["Row"] = field(default_factory=list)
    drawn: dict[object, SafeString] = field(default_factory=dict, init=False)  # See the tag `answer_row`.

    @property
    def follow_ups(self) -> list["Row"]:
        """Its follow-ups that the person answered in words."""
        return [row for row in self.follow_up_rows if row.answer and row.answer.value is not None]

    @property
    def is_listed(self) -> bool:
        """Whether it belongs in a list of answers, as a follow-up does only once it has words."""
        return self.follows is None or self in self.follows.follow_ups

    @property
    def is_asked_by_server(self) -> bool:
        """Whether no model may put it to the person."""
        return self.is_private or self.worded.verbatim

    @cached_property
    def question(self) -> Question:
        """The question as it is asked: with answers piped in, and only the options that its filter leaves."""
        question = self.worded
        if isinstance(question, ListQuestion) and question.filter:
            return question.replace(options=[*filter(self._keeps, question.options)])
        return question

    @property
    def written(self) -> str:
        """The question in the operator's words, with nothing piped into them."""
        question = self.unworded or self.place.item
        assert isinstance(question, Question)
        return question.question

    def in_words(self, own: str) -> str:
        """Returns a model's wording of the question, or if it has none of its own, the operator's."""
        if not own or own == self.written:
            return self.worded.question
        for _field, reference in self.place.piped:
            own = own.replace(str(reference), self.frame.fill(str(reference), Escaping.TEXT))
        return own

    @property
    def is_an_entry(self) -> bool:
        """Whether it is the gate of an entry that exists."""
        return bool(self.entry and self.answer and self.answer.value)

    @property
    def label(self) -> str:
        """Its name in a list of answers, after that of each entry that it is in or row that it follows."""
        return " · ".join([*([self.follows.label] if self.follows else self.entry_names), self.name])

    @property
    def name(self) -> str:
        return str(self.place.item)

    @property
    def file_id(self) -> str:
        has_a_file = self.worded.takes_a_file and self.answer and self.answer.value
        return str(self.answer.value["id"]) if self.answer and has_a_file else ""

    @property
    def entry_names(self) -> list[str]:
        names: list[str] = []
        frame = self.frame
        while frame.entry and frame.parent:
            names.insert(0, str(frame.entry))
            frame = frame.parent
        return names

    @property
    def shown(self) -> str:
        return self.show(self.answer) if self.answer else ""

    @property
    def as_typed(self) -> str:
        has_a_value = self.answer and self.answer.state == Answer.State.ANSWERED and not self.entry
        return self.worded.as_typed(self.answer.value) if self.answer and has_a_value else ""

    def show(self, answer: Any) -> str:
        """Returns an answer, or one of its earlier values, in words."""
        is_empty_repeat = self.entry and self.entry.number == 1 and answer.value is False
        return _("None") if is_empty_repeat else self.show_as_reply(answer)

    def show_as_reply(self, answer: Any) -> str:
        """Returns the answer as it stands under its question, where a gate's is a yes or a no."""
        if answer.state != Answer.State.ANSWERED:
            return str(answer.get_state_display())
        return self.worded.show(answer.value)

    @property
    def operand(self) -> Any:
        if self.answer is None:
            return PENDING
        return self.worded.operand(self.answer.value) if self.answer.state == Answer.State.ANSWERED else None

    def exported(self, interview_id: UUID) -> Any:
        assert self.answer
        return self.worded.exported(self.answer.value, interview_id)

    def accept(self, outcome: Outcome) -> Outcome:
        """Returns the outcome, or the refusal if its value breaks a limit or the question's check."""
        outcome = self.question.within_limits(outcome)
        if self.entry and self.is_an_entry and outcome != Value(True) and not self.entry.is_removable:
            return Unclear(
                "limit", _("There must be at least %(count)d.") % {"count": self.entry.group.fewest}
            )
        if isinstance(outcome, Value) and (problem := self._failed_check(outcome.value)):
            return Unclear("limit", problem)
        return outcome

    def problem_with_stored(self, value: Any) -> str:
        """Returns why a value that was accepted no longer fits the answers before it, if it does not."""
        question = self.place.item
        if isinstance(question, ListQuestion) and question.filter:
            picked = [
                option for one in question.values_in(value) if (option := question.index.with_value(one))
            ]
            if not all(map(self._keeps, picked)) or (
                not question.is_long and self.question.problem_with(value)
            ):
                return _("The options for this have changed with your other answers.")
        return self._failed_check(value)

    def has_options_left(self, stored: Answer | None) -> bool | Pending:
        """Returns whether the filter leaves anything to pick, which is pending while it cannot tell."""
        question, tree = self.place.item, self.place.expressions.get("filter")
        if tree is None or not isinstance(question, ListQuestion):
            return True
        if any(self.frame.value_of(reference) is PENDING for reference in references(tree)):
            return PENDING
        # What was picked is tried first, which spares going through a long list.
        picked = question.values_in(stored.value) if stored and stored.value is not None else []
        likely = [option for one in picked if (option := question.index.with_value(one))]
        return question.offers_other or any(map(self._keeps, [*likely, *question.options]))

    @cached_property
    def worded(self) -> Question:
        """The question with answers piped into its words, and all of its options."""
        question = self.unworded or self.place.item
        assert isinstance(question, Question)
        return self.frame.worded(question, self.place)

    def _keeps(self, option: Option) -> bool:
        return holds(self.place.expressions["filter"], self.frame, option.filter_fields) is True

    def _failed_check(self, value: Any) -> str:
        tree = self.place.expressions.get("check")
        if tree is None:
            return ""
        if passes(tree, self.frame, self.place.item.key, self.worded.operand(value)):
            return ""
        others = dict.fromkeys(str(place.item) for field, place in self.place.needs if field == "check")
        if others:
            usual = _("That doesn’t fit with your answer for: %(labels)s.") % {"labels": ", ".join(others)}
        else:
            usual = _("That can’t be accepted here. Could you check it?")
        return self.worded.message or usual


def follow_up_path(path: str, number: int) -> str:
    return f"{path}~{number}"
