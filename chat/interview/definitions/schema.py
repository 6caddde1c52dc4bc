"""The journey file: its shape. Each question type adds its own keys, and `validation` checks the whole."""

from functools import cached_property
from typing import Annotated, Literal

from django.utils.translation import gettext as _
from pydantic import AfterValidator, BeforeValidator, Field

from chat.conversations import is_a_time_zone
from chat.interview.definitions.outline import Outline
from chat.interview.definitions.reports import ReportSpec
from chat.interview.question_types.base.fields import AnyCase, Key, Line, Prose, Strict
from chat.interview.question_types.base.registry import AnyItem

MAX_HIDDEN_VALUES = 50


def _is_known(time_zone: str) -> str:
    if time_zone and not is_a_time_zone(time_zone):
        raise ValueError(_("Write a time zone’s name, such as America/Chicago."))
    return time_zone


class JourneySpec(Strict):
    format: Annotated[
        Literal[1, 2], BeforeValidator(lambda value: {"1": 1, "2": 2}.get(str(value), value))
    ] = 1
    slug: Annotated[str, Field(pattern=r"^[a-z0-9_-]{1,50}$"), AnyCase]
    title: Line = Field(min_length=1, max_length=200)
    description: Prose = ""
    greeting: Prose = ""
    name: Line = Field("", max_length=100)
    tone: Prose = ""
    consent: Prose = ""
    accent: Annotated[str, Field(pattern=r"^(#[0-9a-f]{6})?$"), AnyCase] = ""
    pace: Annotated[Literal["model", "quick"], AnyCase] = "model"
    model: Line = Field("", max_length=200)
    resume: bool = True
    files: bool = False
    time_zone: Annotated[Line, AfterValidator(_is_known)] = ""  # For a browser that does not give its own.
    hidden: list[Key] = Field([], max_length=MAX_HIDDEN_VALUES)
    report: ReportSpec | None = None
    questions: list[AnyItem] = Field(min_length=1)

    @property
    def pipes_answers(self) -> bool:
        """In format 1, braces are just braces."""
        return self.format > 1

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.questions, self.hidden, pipes_answers=self.pipes_answers)
