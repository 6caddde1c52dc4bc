from collections.abc import Iterator, Mapping
from decimal import Decimal
from random import Random
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field

from chat.interview.expressions.values import NUMBER, Type, as_number
from chat.interview.question_types.base import fields, limits, samples
from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.base.tappable import WithShortcuts
from chat.interview.reading import number
from chat.interview.reading.locales import locale
from chat.interview.reading.numerals import LIMIT, as_entered, simplest, without_doubt
from chat.interview.reading.outcomes import Found, Outcome, Unclear, Value


@register
class Number(WithShortcuts):
    name = "number"
    verbose_name = gettext_lazy("Number")
    template = "interview/question_types/number.html"

    min: fields.Number | None = None
    max: fields.Number | None = None
    whole: bool = False
    unit: fields.Line = Field("", max_length=30)

    captions = {
        "min": Caption(gettext_lazy("Least")),
        "max": Caption(gettext_lazy("Most")),
        "unit": Caption(gettext_lazy("Unit")),
        "whole": Caption(gettext_lazy("Whole numbers only")),
    }

    def parse(self, text: str) -> Found:
        return number.read(text, self.wording, self.unit, whole=self.whole)

    def read_entry(self, data: FormData) -> Outcome:
        """Reads the number field. A browser always posts a point, so "1.125" is not in doubt there."""
        exact = as_number(data.get("text", "")[:40])
        return super().read_entry(data) if exact is None else self.load(exact)

    def load(self, value: Any) -> Value | Unclear:
        if isinstance(value, str):
            return super().load(value)
        exact = None if isinstance(value, bool) else as_number(value)
        if exact is None or abs(exact) >= LIMIT:
            return Unclear("no_number", _("This must be a number, of up to 15 digits."))
        return Value(simplest(exact))

    def problem_with(self, value: Any) -> str:
        if limits.is_outside(value, self.min, self.max):
            return limits.amount_limits(self.min, self.max, self.show)
        return _("It must be a whole number.") if self.whole and value != int(value) else ""

    def sample_entry(self, chance: Random) -> Any:
        return samples.number_between(chance, self.min, self.max)

    def errors(self) -> Iterator[tuple[str, str]]:
        yield from limits.crossed_limits("max", self.min, self.max)
        yield from super().errors()

    def entry_for(self, value: Any) -> str:
        return str(value)

    def show(self, value: Any) -> str:
        return f"{number.show(value)} {self.unit}".strip()

    def as_typed(self, value: Any) -> str:
        if locale():
            return f"{as_entered(Decimal(str(value)))} {self.unit}".strip()
        return without_doubt(self.show(value))

    @property
    def value_type(self) -> Type:
        return NUMBER

    def cells(self, value: Any) -> Mapping[str, str]:
        return {"": str(value)}  # As it is stored, a spreadsheet reads it in any language.
