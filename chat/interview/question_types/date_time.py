import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from random import Random
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.interview.expressions.values import Kind, Type
from chat.interview.question_types.base.days import DayQuestion
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.time import CLOCK
from chat.interview.reading import dates, times
from chat.interview.reading.outcomes import Found, Reading, Unclear


@register
class DateTime(DayQuestion):
    """A day and a time. The value is "YYYY-MM-DDTHH:MM", by the person's own clock. The limits are days."""

    name = "datetime"
    verbose_name = gettext_lazy("Date and time")
    template = "interview/question_types/date_time.html"
    answer_format = "4 March 2027, 2:30 pm"

    def parse(self, text: str) -> Found:
        if exact := re.fullmatch(rf"(\d{{4}}-\d\d-\d\d)[T ]({CLOCK})(:00)?", text):
            days, clocks = dates.read(exact[1], timezone.localdate()), [Reading(exact[2])]
        else:
            days = dates.read(text, timezone.localdate(), self.wording)
            found = times.read(times.times_beside_a_day(text))
            clocks = [] if isinstance(found, Unclear) else found
        if isinstance(days, Unclear) and days.cause == "no_such_date":
            return days
        if isinstance(days, Unclear) or not clocks:
            return Unclear(
                "no_time", _("Please give both the day and the time, such as 4 March 2027, 2:30 pm.")
            )
        return [
            replace(day, value=f"{day.value}T{clock.value}", certainty=max(day.certainty, clock.certainty))
            for day in days
            for clock in clocks
        ]

    def sample(self, chance: Random) -> Any:
        return f"{self.sample_day(chance)}T{chance.randint(8, 19):02}:{chance.randrange(0, 60, 15):02}"

    def show(self, value: Any) -> str:
        return f"{dates.show(value[:10])}, {times.show(value[11:])}"

    def plain_spellings(self, value: Any) -> Sequence[str]:
        return [value.replace("T", " ")]

    @property
    def value_type(self) -> Type:
        return Type(Kind.DATETIME)

    def to_python(self, exported: Any) -> datetime:
        return timezone.make_aware(datetime.fromisoformat(exported))

    def sheet_cells(self, value: Any, *, codes: bool) -> Mapping[str, Any]:
        return {"": datetime.fromisoformat(value)}

    def cells(self, value: Any) -> Mapping[str, str]:
        return {"": value.replace("T", " ")}
