"""What a model can ask of the tools, with the limit on each input."""

from datetime import date
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from chat.interview.workspace.inbox.filters import MAX_CONDITIONS

MAX_ARGUMENT_LENGTH = 600
MAX_SKIPPED = 10_000

Key = Annotated[str, Field(max_length=MAX_ARGUMENT_LENGTH)]
Day = Annotated[date, Field(ge=date(2000, 1, 1), le=date(2999, 12, 31))]
Skip = Annotated[int, Field(ge=0, le=MAX_SKIPPED, description="How many to pass over, for the next page.")]
Period = Literal["day", "week", "month"]


class Arguments(BaseModel, extra="forbid"):
    """Refuses an argument that is made up: a filter that was ignored would give a wrong figure."""


class Condition(Arguments):
    question: Key = Field(description="Its key.")
    test: Literal["is", "not", "has", "lacks", "exact", "lt", "lte", "gt", "gte", "answered", "unanswered"]
    value: Key = Field("", description="An option, words, a number, 2026-01-31 or 14:30.")


class Selection(Arguments):
    # A comparison adds one condition of its own.
    where: list[Condition] = Field([], max_length=MAX_CONDITIONS - 1, description="All must hold.")
    status: Literal["in_progress", "review", "completed"] | None = None
    since: Day | None = Field(None, description="The first day on which an interview started.")
    until: Day | None = Field(None, description="The last such day.")


class Count(Selection):
    over: Period | None = Field(None, description="To count each of the latest periods apart.")


class BreakDown(Selection):
    question: Key = Field(description="Its key.")
    by: Key = Field("", description="The key of a question with options, to compare those who gave each.")
    over: Period | None = Field(None, description="To compare the latest periods. Not with `by`.")


class ReadAnswers(Selection):
    question: Key = Field("", description="Its key. Leave it out for all of them.")
    words: Key = Field("", description="Only answers that have each of these words, or parts of words.")
    skip: Skip = 0


class ReadThemes(Selection):
    question: Key = Field(description="Its key.")
    skip: Skip = 0


class ReadInterview(Arguments):
    id: UUID
    skip: Skip = 0


class ListQuestions(Arguments):
    question: Key = Field("", description="A key, to list that question's options in place of the questions.")
    skip: Skip = 0
