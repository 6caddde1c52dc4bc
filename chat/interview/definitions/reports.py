"""The `report` of a journey file."""

from typing import Annotated, Literal

from django.utils.translation import gettext_lazy
from pydantic import Field

from chat.interview.question_types.base.fields import AnyCase, Caption, Key, Line, Prose, Strict


class SectionSpec(Strict):
    title: Line = Field(min_length=1, max_length=200)
    instructions: Prose = ""
    kind: Annotated[Literal["text", "split"], AnyCase] = "text"
    of: Key | None = None  # The money question that a split divides.

    captions = {
        "title": Caption(gettext_lazy("Section")),
        "instructions": Caption(gettext_lazy("What it should say"), is_rare=True),
        "kind": Caption(
            gettext_lazy("Kind"),
            is_rare=True,
            choices={"text": gettext_lazy("Text"), "split": gettext_lazy("Text, and shares of a whole")},
        ),
        "of": Caption(gettext_lazy("The amount to share out"), is_rare=True),
    }


class ReportSpec(Strict):
    title: Line = Field(min_length=1, max_length=200)
    invitation: Line = Field("", max_length=200)  # The review's heading.
    instructions: Prose = ""
    sections: list[SectionSpec] = Field(min_length=1, max_length=20)

    captions = {
        "title": Caption(gettext_lazy("The report’s title")),
        "invitation": Caption(gettext_lazy("Heading over the person’s last check")),
        "instructions": Caption(gettext_lazy("Instructions for the AI")),
        "sections": Caption(gettext_lazy("Sections")),
    }
