from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field, model_validator

from chat.interview.expressions.piping import Escaping
from chat.interview.expressions.values import NUMBER, Type, as_number
from chat.interview.question_types.base import limits
from chat.interview.question_types.base.fields import AnyCase, Caption, Line
from chat.interview.question_types.base.question import ChartKind, FormData, Question
from chat.interview.question_types.base.registry import register
from chat.interview.reading import number
from chat.interview.reading.numerals import simplest
from chat.interview.reading.option_words import exact_option
from chat.interview.reading.outcomes import Found, Outcome, Reading, Unclear, Value
from chat.interview.reading.vocabulary import pattern

_MOST_POINTS = 101


@register
class Scale(Question):
    name = "scale"
    verbose_name = gettext_lazy("Scale")
    template = "interview/question_types/scale.html"
    is_interpreted = True
    worded_fields = {
        **Question.worded_fields,
        "min_label": Escaping.TEXT,
        "mid_label": Escaping.TEXT,
        "max_label": Escaping.TEXT,
    }

    style: Annotated[Literal["numbers", "stars", "nps"], AnyCase] = "numbers"
    min: int = Field(1, ge=-100, le=100)
    max: int = Field(5, ge=-100, le=100)
    min_label: Line = Field("", max_length=200)
    mid_label: Line = Field("", max_length=200)
    max_label: Line = Field("", max_length=200)

    captions = {
        "style": Caption(
            gettext_lazy("Style"),
            choices={
                "numbers": gettext_lazy("Numbers"),
                "stars": gettext_lazy("Stars"),
                "nps": gettext_lazy("Net Promoter Score, 0 to 10"),
            },
        ),
        "min": Caption(gettext_lazy("From")),
        "max": Caption(gettext_lazy("To")),
        "min_label": Caption(gettext_lazy("Words at the low end")),
        "max_label": Caption(gettext_lazy("Words at the high end")),
        "mid_label": Caption(gettext_lazy("Words in the middle"), is_rare=True),
    }

    @model_validator(mode="before")
    @classmethod
    def _nps_is_0_to_10(cls, given: Any) -> Any:
        is_nps = isinstance(given, dict) and str(given.get("style")).lower() == "nps"
        return {"min": 0, "max": 10, **given} if is_nps else given

    @property
    def points(self) -> range:
        return range(self.min, self.max + 1)

    def parse(self, text: str) -> Found:
        ends = {self.min_label: self.min, self.max_label: self.max}
        if label := exact_option(text, [label for label in ends if label]):
            return [Reading(ends[label])]
        if set(text) <= set("★⭐️ "):
            return [Reading(text.count("★") + text.count("⭐"))]
        return number.read(pattern(rf"(?i)\s*<scales.out_of>\s*{self.max}\b").sub("", text))

    @property
    def wording(self) -> str:
        return f"{super().wording} {self.style}"

    def read_control(self, data: FormData) -> Outcome:
        return self.load(data.get("selected") or data.get("text", ""))

    def load(self, value: Any) -> Value | Unclear:
        exact = None if isinstance(value, bool) else as_number(value)
        if exact is not None:
            return Value(simplest(exact))
        return super().load(value) if isinstance(value, str) else Unclear("no_number", self._limits)

    def problem_with(self, value: Any) -> str:
        if limits.is_outside(value, self.min, self.max):
            return self._limits
        return "" if value == int(value) else _("It must be a whole number.")

    def errors(self) -> Iterator[tuple[str, str]]:
        if not 2 <= len(self.points) <= _MOST_POINTS:
            yield "max", _("A scale has 2 to %(limit)d points.") % {"limit": _MOST_POINTS}
        elif self.style == "nps" and (self.min, self.max) != (0, 10):
            yield "style", _("An NPS scale runs from 0 to 10.")
        elif self.style == "stars" and (self.min != 1 or self.max > 10):
            yield "style", _("Stars run from 1 to at most 10.")
        yield from super().errors()

    @property
    def submits_on_tap(self) -> bool:
        return True

    def form_data(self, value: Any) -> dict[str, list[str]]:
        return {"selected": [str(value)]}

    def control_context(self, data: FormData) -> dict[str, Any]:
        usual = (_("Not at all likely"), _("Extremely likely")) if self.style == "nps" else ("", "")
        return {
            "points": [(str(point), str(point) == data.get("selected")) for point in self.points],
            "min_label": self.min_label or usual[0],
            "max_label": self.max_label or usual[1],
        }

    @property
    def value_type(self) -> Type:
        return NUMBER

    @property
    def labels(self) -> Sequence[str]:
        return [str(point) for point in self.points]

    @property
    def chart(self) -> ChartKind:
        return "nps" if self.style == "nps" else "columns"

    @property
    def categories(self) -> Mapping[str, str]:
        return {label: label for label in self.labels}

    def counted_as(self, value: Any, said: str) -> Sequence[str]:
        return [str(value)]

    def describe(self) -> dict[str, Any]:
        described = super().describe()
        return {**described, "settings": {**described["settings"], "min": self.min, "max": self.max}}

    @property
    def _limits(self) -> str:
        return limits.amount_limits(self.min, self.max, str)
