"""The `report` of a journey file."""

from typing import Literal, Self

from pydantic import Field, model_validator

from chat.interview.spec_fields import Key, Line, Prose, Strict


class SectionSpec(Strict):
    title: Line = Field(min_length=1, max_length=200)
    instructions: Prose = ""
    kind: Literal["text", "split"] = "text"
    of: Key | None = None  # The money question that a split divides.

    @model_validator(mode="after")
    def _only_a_split_divides(self) -> Self:
        if self.of and self.kind != "split":
            raise ValueError("only a split can have `of`")
        return self


class ReportSpec(Strict):
    title: Line = Field(min_length=1, max_length=200)
    invitation: Line = Field("", max_length=200)  # The review's heading.
    instructions: Prose = ""
    sections: list[SectionSpec] = Field(min_length=1, max_length=20)
