from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import model_serializer, model_validator

from chat.interview.expressions.values import BOOLEAN, Type
from chat.interview.question_types.base.options import Option
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.base.tappable import WithShortcuts
from chat.interview.reading import yes_no
from chat.interview.reading.no_value import read_no_value
from chat.interview.reading.outcomes import Found, NoValue, Unclear, Value

_USUAL = ["Yes", "No"]


@register
class YesNo(WithShortcuts):
    name = "yes_no"
    verbose_name = gettext_lazy("Yes or no")
    template = "interview/question_types/choice.html"
    is_interpreted = True

    @model_validator(mode="before")
    @classmethod
    def _with_the_usual_options(cls, given: Any) -> Any:
        return {**given, "options": given.get("options") or _USUAL} if isinstance(given, dict) else given

    @model_serializer(mode="wrap")
    def _without_the_usual_options(self, write: Any) -> Any:
        return {name: part for name, part in write(self).items() if (name, part) != ("options", _USUAL)}

    def parse(self, text: str) -> Found:
        return yes_no.read(text)

    def declined_by(self, text: str) -> NoValue | None:
        return read_no_value(text, none_is_an_answer=True)

    def load(self, value: Any) -> Value | Unclear:
        if isinstance(value, str):
            return super().load(value)
        return Value(value) if isinstance(value, bool) else Unclear("type", _("This must be true or false."))

    @property
    def has_other_box(self) -> bool:
        return False  # Nothing else could be stored.

    @property
    def labels(self) -> Sequence[str]:
        return [_as_shown(option).label for option in self.options]

    def tapped(self, data: FormData) -> list[Option] | Unclear:
        values = {_as_shown(option).label: option.id for option in self.options if option.label in _USUAL}
        posted = [
            name if self.index.find(name) else values.get(name, name) for name in data.getlist("selected")
        ]
        found = super().tapped(FormData({**dict(data.lists()), "selected": posted}))
        return found if isinstance(found, Unclear) else [*map(_as_shown, found)]

    def control_context(self, data: FormData) -> dict[str, Any]:
        context = super().control_context(data)
        return {**context, "options": [(_as_shown(option), picked) for option, picked in context["options"]]}

    def show(self, value: Any) -> str:
        return yes_no.show(value)

    @property
    def value_type(self) -> Type:
        return BOOLEAN


def _as_shown(option: Option) -> Option:
    """Returns the usual Yes or No with its label in the active language, and any other option as it is."""
    return option.replace(label=yes_no.show(option.label == "Yes")) if option.label in _USUAL else option
