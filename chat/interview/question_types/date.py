from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_lazy

from chat.interview.expressions.values import DATE, Type
from chat.interview.question_types.base.days import DayQuestion
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.base.tappable import WithShortcuts
from chat.interview.reading import dates
from chat.interview.reading.no_value import read_no_value
from chat.interview.reading.outcomes import Found, NoValue


@register
class Date(DayQuestion, WithShortcuts):
    name = "date"
    verbose_name = gettext_lazy("Date")
    template = "interview/question_types/date.html"

    def parse(self, text: str) -> Found:
        return dates.read(text, timezone.localdate(), self.wording)

    def declined_by(self, text: str) -> NoValue | None:
        return read_no_value(text, next_is_an_answer=True)

    def sample_entry(self, chance: Random) -> Any:
        return self.sample_day(chance)

    def entry_for(self, value: Any) -> str:
        return str(value)

    def show(self, value: Any) -> str:
        return dates.show(value)

    def plain_spellings(self, value: Any) -> Sequence[str]:
        return [value]

    @property
    def value_type(self) -> Type:
        return DATE

    def cells(self, value: Any) -> Mapping[str, str]:
        return {"": value}  # As it is stored, a spreadsheet reads it in any language.
