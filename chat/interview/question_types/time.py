import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Annotated, Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import AfterValidator

from chat.interview.expressions.values import Kind, Type
from chat.interview.question_types.base import limits, samples
from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.question import FormData, Question
from chat.interview.question_types.base.registry import register
from chat.interview.reading import times
from chat.interview.reading.outcomes import Found, Outcome, Unclear, Value

CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]"


def _is_a_time(text: str) -> str:
    if not re.fullmatch(CLOCK, text):
        raise ValueError(_("Write a time like 09:30."))
    return text


TimeLimit = Annotated[str, AfterValidator(_is_a_time)]


@register
class Time(Question):
    """A time of day. The value is "HH:MM", on the 24-hour clock."""

    name = "time"
    verbose_name = gettext_lazy("Time")
    template = "interview/question_types/time.html"
    answer_format = "2:30 pm"

    min: TimeLimit | None = None
    max: TimeLimit | None = None

    captions = {
        "min": Caption(gettext_lazy("Earliest"), gettext_lazy("A time like 09:00.")),
        "max": Caption(gettext_lazy("Latest"), gettext_lazy("A time like 17:30.")),
    }

    def parse(self, text: str) -> Found:
        return times.read(text, lambda time: not self.problem_with(time))

    def read_control(self, data: FormData) -> Outcome:
        return self.load(data.get("text", ""))

    def load(self, value: Any) -> Value | Unclear:
        is_exact = isinstance(value, str) and re.fullmatch(f"{CLOCK}(:00)?", value)
        return Value(value[:5]) if is_exact else super().load(value)

    def problem_with(self, value: Any) -> str:
        return self.hint if limits.is_outside(value, self.min, self.max) else ""

    @property
    def hint(self) -> str:
        return limits.time_limits(self.min, self.max, self.show)

    def sample(self, chance: Random) -> Any:
        first, last = (int(end[:2]) * 60 + int(end[3:]) for end in (self.min or "00:00", self.max or "23:59"))
        hour, minute = divmod(int(samples.number_between(chance, first, last, unit=15)), 60)
        return f"{hour:02}:{minute:02}"

    def errors(self) -> Iterator[tuple[str, str]]:
        yield from limits.crossed_limits("max", self.min, self.max)
        yield from super().errors()

    def show(self, value: Any) -> str:
        return times.show(value)

    def plain_spellings(self, value: Any) -> Sequence[str]:
        return [value]

    @property
    def value_type(self) -> Type:
        return Type(Kind.TIME)

    def cells(self, value: Any) -> Mapping[str, str]:
        return {"": value}
