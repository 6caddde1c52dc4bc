"""Where an interview stands, as one typed value. It is stored as JSON in `Interview.state`."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from chat.interview.answers.answer_sheet import AnswerSheet, sheet_of
from chat.interview.answers.rows import Row
from chat.interview.answers.storing import draft_answer
from chat.interview.models import Answer, Interview
from chat.interview.question_types.base.question import Question
from chat.interview.reading.outcomes import NoValue, Outcome, Unsure, Value


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True, defer_build=True)

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Change(_Frozen):
    """An answer to store. With the state "open", the question is to have none."""

    path: str
    state: Literal["answered", "skipped", "unknown", "open"] = "answered"
    value: Any = None
    said: str = ""
    source: str = Answer.Source.TYPED

    @classmethod
    def of(cls, row: Row, outcome: Value | NoValue, **fields: Any) -> Self:
        if isinstance(outcome, Value):
            return cls(path=row.path, value=outcome.value, **fields)
        return cls(path=row.path, state=outcome.state, **fields)

    @property
    def outcome(self) -> Value | NoValue:
        assert self.state != "open"
        return Value(self.value) if self.state == "answered" else NoValue(self.state)


class Button(_Frozen):
    """One reading on an offer. With no changes and nothing to reopen, it leaves things as they are."""

    label: str
    changes: tuple[Change, ...] = ()
    reopens: str = ""  # The path of a settled question, whose card it brings back.

    @property
    def paths(self) -> list[str]:
        """The paths of the questions that it would change or bring back."""
        return [self.reopens] if self.reopens else [change.path for change in self.changes]

    @property
    def keeps(self) -> bool:
        return not (self.changes or self.reopens)


class Offer(_Frozen):
    """Readings of a message for the person to choose from, the likeliest first."""

    buttons: tuple[Button, ...]
    path: str = ""  # The question to ask if they choose "Something else".
    is_talk: bool = False  # Whether the message was most likely no answer at all.
    is_private: bool = False


class Message(_Frozen):
    text: str
    path: str = ""  # The question that was open when it was sent.
    has_files: bool = False
    may_change: str = ""  # The earlier answer that they had just been offered to edit.


class ModelUse(_Frozen):
    """What the model has been told, and whether it can be used."""

    guided: Literal["", "no-model", "down", "limit"] = ""  # Why guided mode stands in for it.
    steps: int = 0
    failures: int = 0  # In a row.
    rests_until: datetime | None = None
    noted_revision: int = 0
    noted_place: str = ""


class State(_Frozen):
    """Where an interview stands.

    Questions go by their paths. `sheet` and `alerts` are stored apart from the rest.
    """

    sheet: SkipValidation[AnswerSheet] = Field(exclude=True)
    alerts: tuple[str, ...] = Field((), exclude=True)  # The names of those that were raised.

    # What the person has in front of them.
    open: str = ""  # If it is settled, its card was brought back to change it.
    offers: tuple[Offer, ...] = ()  # The first is shown.
    seen: tuple[str, ...] = ()  # Notices, headings and alerts.
    suggested: dict[str, list[str]] = {}  # The labels that the model gave a question.
    has_reviewed: bool = False
    has_confirmed: bool = False

    # What the server owes them, before the model may speak again.
    server_speaks_next: bool = False
    remark: str = ""
    receipts: tuple[str, ...] = ()
    is_server_speaking: bool = False
    reply_is_private: bool = False
    asked_in_prose: str = ""  # By the step just taken, so that its card need not repeat it.

    # Their turns, each of which is a message or a tap.
    turn: int = 0
    unread: tuple[Message, ...] = ()  # Kept until something has dealt with them.
    has_words: bool = False  # Whether this turn holds more than taps.
    stored_this_turn: tuple[str, ...] = ()
    turns_since_answer: int = 0
    explained: dict[str, int] = {}  # The turn on which a required question was first declined.
    undone: tuple[str, ...] = ()

    model: ModelUse = ModelUse()

    @property
    def open_row(self) -> Row | None:
        row = self.sheet.row(self.open)
        return row if row and (row.answer or row in self.sheet.askable) else None

    def question(self, row: Row) -> Question:
        """Returns the row's question with the options that the person saw."""
        labels = self.suggested.get(row.path)
        return (
            row.question.with_suggestions([{"label": label} for label in labels]) if labels else row.question
        )

    def hear(self, row: Row, text: str) -> Outcome | Unsure:
        """Reads a message as an answer to the row. A reading that breaks a limit is never offered."""
        heard = self.question(row).hear(text)
        if not isinstance(heard, Unsure):
            return row.accept(heard)
        outcomes = [row.accept(Value(reading.value)) for reading in heard.readings]
        kept = [
            one for one, outcome in zip(heard.readings, outcomes, strict=True) if isinstance(outcome, Value)
        ]
        return Unsure(tuple(kept)) if kept else outcomes[0]

    def must_explain(self, row: Row, outcome: Outcome) -> bool:
        """Returns whether to say why first. A required question does so once, and then takes a refusal."""
        is_declined = row.question.required and isinstance(outcome, NoValue)
        return is_declined and self.explained.get(row.path, self.turn) == self.turn

    def may_ask_again(self, row: Row) -> bool:
        """Returns whether a model may bring back a settled question, as it may after words about it."""
        is_followed_up = any(one.path in (self.open, *self.stored_this_turn) for one in row.follow_up_rows)
        is_fresh = is_followed_up or row.path in self.stored_this_turn
        return self.has_words and not (row.is_an_entry or row.follows or is_fresh)

    def is_new(self, change: Change) -> bool:
        """Returns whether the change differs from what is stored. Only such a one has anything to undo."""
        row = self.sheet.row(change.path)
        assert row
        new = draft_answer(row, change.outcome)
        return not row.answer or (row.answer.state, row.answer.value) != (new.state, new.value)

    def shown(self, change: Change) -> str:
        """Returns the answer that the change would store, in words."""
        row = self.sheet.row(change.path)
        assert row
        return row.show_as_reply(draft_answer(row, change.outcome))


def state_of(interview: Interview) -> State:
    apart = {"sheet": sheet_of(interview), "alerts": tuple(interview.alerts)}
    return State.model_validate(interview.state | apart)


def save_state(interview: Interview, state: State) -> None:
    """Puts the state on the interview. The caller saves that."""
    interview.state = state.model_dump(mode="json", exclude_defaults=True)
