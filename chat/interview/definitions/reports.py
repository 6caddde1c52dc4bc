"""The `report` of a journey file."""

from typing import Annotated, Literal

from pydantic import Field

from chat.interview.question_types.base.fields import AnyCase, Key, Line, Prose, Strict


class SectionSpec(Strict):
    title: Line = Field(min_length=1, max_length=200)
    instructions: Prose = ""
    kind: Annotated[Literal["text", "split"], AnyCase] = "text"
    of: Key | None = None  # The money question that a split divides.


class ReportSpec(Strict):
    title: Line = Field(min_length=1, max_length=200)
    invitation: Line = Field("", max_length=200)  # The review's heading.
    instructions: Prose = ""
    sections: list[SectionSpec] = Field(min_length=1, max_length=20)
