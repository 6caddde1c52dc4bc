import re
from collections.abc import Mapping
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from chat.interview.expressions.values import Kind, Type
from chat.interview.question_types.base.days import DayQuestion
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.time import CLOCK
from chat.interview.reading import dates, times
from chat.interview.reading.outcomes import Unclear, Value


@register
class DateTime(DayQuestion):
    """The value is "YYYY-MM-DDTHH:MM", by the person's own clock. The limits are days."""

    name = "datetime"
    template = "interview/question_types/date_time.html"
    answer_format = "4 March 2027, 2:30 pm"

    def parse(self, text: str) -> Value | Unclear:
        time: Value | Unclear
        if exact := re.fullmatch(rf"(\d{{4}}-\d\d-\d\d)[T ]({CLOCK})(:00)?", text):
            day, time = dates.read(exact[1], timezone.localdate()), Value(exact[2])
        elif parts := times.split_off(text):
            day, time = dates.read(parts[0], timezone.localdate()), times.read(parts[1])
        else:
            return Unclear(
                "no_time", _("Please give both the day and the time, such as 4 March 2027, 2:30 pm.")
            )
        if isinstance(day, Value) and isinstance(time, Value):
            return Value(f"{day.value}T{time.value}")
        doubt = day if isinstance(day, Unclear) else time
        assert isinstance(doubt, Unclear)
        return Unclear(doubt.cause, f"{doubt.question} {_('Please give the day and the time together.')}")

    def show(self, value: Any) -> str:
        return f"{dates.show(value[:10])}, {times.show(value[11:])}"

    @property
    def value_type(self) -> Type:
        return Type(Kind.DATETIME)

    def cells(self, value: Any) -> Mapping[str, str]:
        return {"": value.replace("T", " ")}
