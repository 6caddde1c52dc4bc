"""What the types with a day share: an earliest and a latest, which may be "today"."""

from collections.abc import Iterator
from datetime import date
from random import Random
from typing import Annotated, Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import AfterValidator

from chat.interview.question_types.base import limits
from chat.interview.question_types.base.fields import AnyCase, Caption
from chat.interview.question_types.base.question import FormData, Question
from chat.interview.reading import dates

_TEN_YEARS = 3650


def _is_a_day(text: str) -> str:
    try:
        return text if text == "today" else date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError(_("Write a date like 2027-03-04, or “today”.")) from None


DayLimit = Annotated[str, AnyCase, AfterValidator(_is_a_day)]


class DayQuestion(Question):
    """A question whose value begins with a day, as "YYYY-MM-DD"."""

    is_relative = True

    min: DayLimit | None = None
    max: DayLimit | None = None

    captions = {
        "min": Caption(gettext_lazy("Earliest"), gettext_lazy("A date like 2027-03-04, or “today”.")),
        "max": Caption(gettext_lazy("Latest"), gettext_lazy("A date like 2027-03-04, or “today”.")),
    }

    def problem_with(self, value: Any) -> str:
        earliest, latest = _day_of(self.min), _day_of(self.max)
        is_outside = limits.is_outside(value[:10], earliest, latest)
        return limits.time_limits(earliest, latest, dates.show) if is_outside else ""

    def sample_day(self, chance: Random) -> str:
        """Returns a day within the limits. With none, it is within ten years of today."""
        earliest, latest = (
            day and date.fromisoformat(day).toordinal() for day in map(_day_of, (self.min, self.max))
        )
        today = timezone.localdate().toordinal()
        first = earliest or max(min(latest or today, today) - _TEN_YEARS, 1)
        last = latest or min(max(first, today) + _TEN_YEARS, date.max.toordinal())
        return date.fromordinal(chance.randint(min(first, last), last)).isoformat()

    def errors(self) -> Iterator[tuple[str, str]]:
        if "today" not in (self.min, self.max):
            yield from limits.crossed_limits("max", self.min, self.max)
        yield from super().errors()

    def control_context(self, data: FormData) -> dict[str, Any]:
        return {**super().control_context(data), "min": _day_of(self.min), "max": _day_of(self.max)}


def _day_of(limit: str | None) -> str | None:
    return timezone.localdate().isoformat() if limit == "today" else limit
