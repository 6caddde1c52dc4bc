from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.interview.expressions.values import BOOLEAN, Type
from chat.interview.question_types.base.question import FormData, Question
from chat.interview.question_types.base.registry import register
from chat.interview.reading.outcomes import NoValue, Outcome, Unclear, Value
from chat.interview.reading.speech import without_courtesies
from chat.interview.reading.text import fold, words
from chat.interview.reading.vocabulary import phrases


@register
class Consent(Question):
    """A request to agree.

    The value is whether they did. If it is required, they cannot go on without agreeing.
    """

    name = "consent"
    verbose_name = gettext_lazy("Consent")
    template = "interview/question_types/consent.html"
    needs_the_person = True

    def parse(self, text: str) -> Value | Unclear:
        # Only a whole message counts. "Sure, as long as…" is no consent.
        reply = " ".join(words(without_courtesies(fold(text))))
        if reply not in phrases("yes_no.agrees", "yes_no.disagrees") or "?" in text:
            return Unclear("no_consent", _("Please say “I agree” or “I don’t agree”."))
        return Value(reply in phrases("yes_no.agrees"))

    def read_control(self, data: FormData) -> Outcome:
        return self.load(data.get("selected") or data.get("text", ""))

    def load(self, value: Any) -> Value | Unclear:
        return Value(value) if isinstance(value, bool) else super().load(value)

    def within_limits(self, outcome: Outcome) -> Outcome:
        is_a_way_past = isinstance(outcome, NoValue) and self.required
        return super().within_limits(Value(False) if is_a_way_past else outcome)

    def problem_with(self, value: Any) -> str:
        return (
            _("We can only go on if you agree. You can also stop here.")
            if self.required and not value
            else ""
        )

    @property
    def submits_on_tap(self) -> bool:
        return True

    def form_data(self, value: Any) -> dict[str, list[str]]:
        return {}  # Agreement is never shown as already picked.

    def show(self, value: Any) -> str:
        return _("I agree") if value else _("I don’t agree")

    @property
    def value_type(self) -> Type:
        return BOOLEAN

    @property
    def labels(self) -> Sequence[str]:
        return [self.show(True), self.show(False)]

    @property
    def categories(self) -> Mapping[str, str]:
        return {"yes": self.show(True), "no": self.show(False)}

    def counted_as(self, value: Any, said: str) -> Sequence[str]:
        return ["yes" if value else "no"]
