from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field, field_validator

from chat.interview.expressions.piping import Escaping
from chat.interview.question_types.base import limits
from chat.interview.question_types.base.fields import Caption, Line, Strict
from chat.interview.question_types.base.item import VisibleItem
from chat.interview.question_types.base.registry import AnyItem, register

MAX_ENTRIES = 100


class Repeat(Strict):
    min: int = Field(0, ge=0, le=MAX_ENTRIES)
    max: int = Field(20, ge=1, le=MAX_ENTRIES)

    captions = {
        "min": Caption(gettext_lazy("Fewest entries")),
        "max": Caption(gettext_lazy("Most entries")),
    }


@register
class Group(VisibleItem):
    """Questions that apply together. With `repeat`, they are asked once for each entry.

    `question` asks whether there is a first entry, and `another` whether there is one more. Where no first
    entry needs asking for, `question` is the group's heading.
    """

    name = "group"
    verbose_name = gettext_lazy("Group or repeat")
    worded_fields = {**VisibleItem.worded_fields, "question": Escaping.TEXT, "another": Escaping.TEXT}

    question: Line = Field("", max_length=1000)
    label: Line = Field("", max_length=100)
    repeat: Repeat | None = None
    another: Line = Field("", max_length=1000)
    questions: list[AnyItem] = Field(min_length=1)

    captions = {
        "questions": None,
        "label": Caption(gettext_lazy("Name")),
        "repeat": Caption(gettext_lazy("Repeat it, as for each child or medicine")),
        "question": Caption(
            gettext_lazy("Heading or first question"),
            gettext_lazy("For a repeat, ask whether there is a first entry: “Do you take any medicines?”"),
        ),
        "another": Caption(gettext_lazy("Question for one more entry"), is_rare=True),
    }

    @field_validator("repeat", mode="before")
    @classmethod
    def _from_true(cls, repeat: Any) -> Any:
        return ({} if repeat else None) if isinstance(repeat, bool) else repeat

    @property
    def fewest(self) -> int:
        """The entries that are there without being asked for."""
        return (self.repeat.min or (0 if self.question else 1)) if self.repeat else 1

    def errors(self) -> Iterator[tuple[str, str]]:
        if self.repeat:
            yield from limits.crossed_limits("repeat", self.repeat.min, self.repeat.max)
        elif self.another:
            yield "another", _("Only a repeating group asks for another.")
