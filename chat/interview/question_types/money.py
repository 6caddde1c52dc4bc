from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from random import Random
from typing import Annotated, Any, Literal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import field_validator

from chat.interview.expressions.values import NUMBER, Range, Type, as_number
from chat.interview.question_types.base import fields, limits, samples
from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.base.tappable import WithShortcuts
from chat.interview.reading import money
from chat.interview.reading.currencies import sign
from chat.interview.reading.locales import language
from chat.interview.reading.numerals import LIMIT, plain, without_doubt
from chat.interview.reading.outcomes import Found, Outcome, Unclear, Value
from chat.interview.reading.text import fold


@register
class Money(WithShortcuts):
    """A sum of money.

    The value is an `amount`, or a range with `min` and `max`, with its `currency` and any `period`.
    """

    name = "money"
    verbose_name = gettext_lazy("Money")
    template = "interview/question_types/money.html"
    is_distinctive = True

    min: fields.Number | None = None
    max: fields.Number | None = None
    currency: str = ""
    period: Annotated[Literal["", "hour", "day", "week", "month", "year"], fields.AnyCase] = ""

    captions = {
        "min": Caption(gettext_lazy("Least")),
        "max": Caption(gettext_lazy("Most")),
        "currency": Caption(gettext_lazy("Currency"), gettext_lazy("A code such as USD or EUR.")),
        "period": Caption(
            gettext_lazy("For each"),
            choices={
                "": gettext_lazy("(no period)"),
                "hour": gettext_lazy("Hour"),
                "day": gettext_lazy("Day"),
                "week": gettext_lazy("Week"),
                "month": gettext_lazy("Month"),
                "year": gettext_lazy("Year"),
            },
        ),
    }

    @field_validator("currency")
    @classmethod
    def _is_a_code(cls, code: str) -> str:
        from babel.numbers import is_currency

        if code and not is_currency(code.strip().upper()):
            raise ValueError(_("Write a currency’s code, such as USD or EUR."))
        return code.strip().upper()

    def parse(self, text: str) -> Found:
        # A journey may say "monthly budget" in its words alone.
        named = {period.value for period in money.periods_in(fold(self.wording))}
        found = money.read(text, self.currency, self.period or (named.pop() if len(named) == 1 else ""))
        if isinstance(found, Unclear):
            return found
        own = [(reading, self._in_own_terms(reading.value)) for reading in found]
        doubts = [outcome for _reading, outcome in own if isinstance(outcome, Unclear)]
        readings = [replace(one, value=outcome.value) for one, outcome in own if isinstance(outcome, Value)]
        return doubts[0] if doubts and len(readings) < 2 else readings

    def in_place_of(self, value: Any, earlier: Any) -> Any:
        return {**value, "currency": value["currency"] or earlier["currency"]}

    def load(self, value: Any) -> Value | Unclear:
        if isinstance(value, str):
            return super().load(value)
        given = value if isinstance(value, dict) else {"amount": value}
        names = ["amount"] if "amount" in given else ["min", "max"]
        amounts = {name: as_number(given[name]) for name in names if given.get(name) is not None}
        currency = given.get("currency")
        is_valid = all(amount is not None and 0 <= amount < LIMIT for amount in amounts.values())
        if isinstance(value, bool) or not (amounts and is_valid and isinstance(currency, str | None)):
            return Unclear("no_amount", _("This must be an amount of money."))
        if self.period and given.get("period", self.period) != self.period:
            return self._ask_for_the_period()
        ends = {name: None if (end := amounts.get(name)) is None else plain(end) for name in names}
        return self._in_own_terms({**ends, "currency": currency})

    def read_entry(self, data: FormData) -> Outcome:
        return self.read(data.get("text", ""))  # It takes words, such as "about 5k".

    def problem_with(self, value: Any) -> str:
        amount = self.operand(value)
        ends = [amount.low, amount.high] if isinstance(amount, Range) else [amount]
        if not any(limits.is_outside(float(end), self.min, self.max) for end in ends):
            return ""
        currency = self.currency or value["currency"]
        return limits.amount_limits(
            self.min, self.max, lambda end: money.show({"amount": str(end), "currency": currency})
        )

    def sample_entry(self, chance: Random) -> Any:
        amount = samples.number_between(chance, self.min, self.max, unit=100)
        return {"amount": amount, "currency": self.currency or "USD"}

    def errors(self) -> Iterator[tuple[str, str]]:
        yield from limits.crossed_limits("max", self.min, self.max)
        yield from super().errors()

    def control_context(self, data: FormData) -> dict[str, Any]:
        beside = {"sign": self.currency and sign(self.currency), "period": money.period_in_words(self.period)}
        return {**super().control_context(data), **beside}

    def entry_for(self, value: Any) -> str:
        entry = {**value, "currency": None} if self.currency else value
        return without_doubt(money.show(entry)) if language() == "en" else money.in_signs(entry)

    def show(self, value: Any) -> str:
        return money.show_for_period(value, value.get("period", ""))

    def as_typed(self, value: Any) -> str:
        return without_doubt(self.show(value)) if language() == "en" else money.in_signs(value)

    @property
    def value_type(self) -> Type:
        return NUMBER

    def to_python(self, exported: Any) -> Any:
        amounts = [name for name in ("amount", "min", "max") if exported.get(name) is not None]
        return {**exported, **{name: Decimal(str(exported[name])) for name in amounts}}

    @property
    def sheet_columns(self) -> Mapping[str, str]:
        return {"": "", "min": _("From"), "max": _("To"), "currency": _("Currency"), "period": _("For each")}

    def sheet_cells(self, value: Any, *, codes: bool) -> Mapping[str, Any]:
        return {"" if part == "amount" else part: cell for part, cell in self.to_python(value).items()}

    def operand(self, value: Any) -> Decimal | Range:
        if "amount" in value:
            return Decimal(value["amount"])
        return Range(Decimal(value["min"] or 0), Decimal(value["max"] or "Infinity"))

    def _in_own_terms(self, value: dict[str, Any]) -> Value | Unclear:
        if self.currency and value["currency"] not in (None, self.currency):
            question = _("Please give the amount in %(currency)s.") % {"currency": self.currency}
            return Unclear("currency", question)
        period = {"period": self.period} if self.period else {}
        return Value({**value, "currency": self.currency or value["currency"], **period})

    def _ask_for_the_period(self) -> Unclear:
        questions = {
            "hour": _("How much is that an hour?"),
            "day": _("How much is that a day?"),
            "week": _("How much is that a week?"),
            "month": _("How much is that a month?"),
            "year": _("How much is that a year?"),
        }
        return Unclear("period", questions[self.period])
