from collections.abc import Iterator, Mapping
from typing import Any

from django.utils import timezone

from chat.interview.expressions.values import DATE, Type
from chat.interview.question_types.base import limits
from chat.interview.question_types.base.days import DayLimit, day_of
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.base.tappable import WithShortcuts
from chat.interview.reading import dates
from chat.interview.reading.no_value import read_no_value
from chat.interview.reading.outcomes import NoValue, Unclear, Value


@register
class Date(WithShortcuts):
    name = "date"
    template = "interview/question_types/date.html"
    is_relative = True

    min: DayLimit | None = None
    max: DayLimit | None = None

    def parse(self, text: str) -> Value | Unclear:
        return dates.read(text, timezone.localdate())

    def declined_by(self, text: str) -> NoValue | None:
        return read_no_value(text, next_is_an_answer=True)

    def problem_with(self, value: Any) -> str:
        earliest, latest = day_of(self.min), day_of(self.max)
        return (
            limits.time_limits(earliest, latest, self.show)
            if limits.is_outside(value, earliest, latest)
            else ""
        )

    def mistakes(self) -> Iterator[tuple[str, str]]:
        if "today" not in (self.min, self.max):
            yield from limits.crossed_limits("max", self.min, self.max)
        yield from super().mistakes()

    def control_context(self, data: FormData) -> dict[str, Any]:
        return {**super().control_context(data), "min": day_of(self.min), "max": day_of(self.max)}

    def entry_for(self, value: Any) -> str:
        return str(value)

    def show(self, value: Any) -> str:
        return dates.show(value)

    @property
    def value_type(self) -> Type:
        return DATE

    def cells(self, value: Any) -> Mapping[str, str]:
        return {"": value}  # As it is stored, a spreadsheet reads it in any language.
