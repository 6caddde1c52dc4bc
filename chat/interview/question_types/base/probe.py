"""A question's `probe`: the follow-ups that may be asked after its answer."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field, model_serializer, model_validator

from chat.interview.expressions.piping import piped_in
from chat.interview.question_types.base.fields import Caption, Line, Strict

MAX_FOLLOW_UPS = 10
MAX_FOLLOW_UP_LENGTH = 300
_USUAL_FOLLOW_UPS = 2


class WrittenFollowUp(Strict):
    question: Line = Field(min_length=1, max_length=MAX_FOLLOW_UP_LENGTH)

    captions = {"question": Caption(gettext_lazy("Follow-up"))}

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, given: Any) -> Any:
        return {"question": given} if isinstance(given, str) else given

    @model_serializer
    def _as_words(self) -> str:
        return self.question


class Probe(Strict):
    goal: Line = Field("", max_length=1000)
    max: int | None = Field(None, ge=1, le=MAX_FOLLOW_UPS)
    ask: list[WrittenFollowUp] = Field([], max_length=MAX_FOLLOW_UPS)

    captions = {
        "goal": Caption(
            gettext_lazy("What you want to learn"),
            gettext_lazy("The AI follows up until it knows this. Leave it empty to ask only your own."),
        ),
        "max": Caption(gettext_lazy("Most follow-ups")),
        "ask": Caption(
            gettext_lazy("Your own follow-ups"), gettext_lazy("Asked in order when the AI is not asking.")
        ),
    }

    @property
    def most(self) -> int:
        return self.max or max(len(self.ask), _USUAL_FOLLOW_UPS)

    def written(self, number: int) -> str:
        """Returns the operator's words for that follow-up, counted from 1, if there are any."""
        return self.ask[number - 1].question if number <= len(self.ask) else ""

    def problems(self) -> Iterator[str]:
        if not (self.goal or self.ask):
            yield _("Say what you want to learn, or write a follow-up of your own.")
        if any(piped_in(written.question) for written in self.ask):
            yield _("An answer cannot be piped into a follow-up.")
