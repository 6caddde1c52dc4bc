from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.expressions.values import BOOLEAN, Type
from chat.interview.question_types.base.question import FormData, Question
from chat.interview.question_types.base.registry import register
from chat.interview.reading.outcomes import NoValue, Outcome, Unclear, Value
from chat.interview.reading.speech import COURTESY
from chat.interview.reading.text import Glossary, fold, words

# Only a whole message counts. "Sure, as long as…" is no consent.
_REPLIES = Glossary(
    {
        True: "yes|agree|agreed|i agree|yes i agree|accept|i accept|yes i accept|i consent|yes i consent",
        False: """
            no|disagree|i disagree|decline|i decline|i don't agree|i do not agree|no i don't agree
            i don't accept|i do not accept|i don't consent|i do not consent
        """,
    }
)


@register
class Consent(Question):
    """The value is whether they agreed. If it is required, they cannot go on without agreeing."""

    name = "consent"
    template = "interview/question_types/consent.html"
    needs_the_person = True

    def parse(self, text: str) -> Value | Unclear:
        reply = _REPLIES.meanings.get(" ".join(words(COURTESY.remove(fold(text)))))
        if reply is None or "?" in text:
            return Unclear("no_consent", _("Please say “I agree” or “I don’t agree”."))
        return Value(reply)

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
