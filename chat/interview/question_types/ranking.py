import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from chat.interview.expressions.values import Type
from chat.interview.question_types.base.options import LONG_LIST, ListQuestion, Option
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.base.registry import register
from chat.interview.reading.lists import in_order
from chat.interview.reading.outcomes import Outcome, Unclear, Value


@register
class Ranking(ListQuestion):
    """Options to put in order. The value lists the value of every option, the first choice first."""

    name = "ranking"
    verbose_name = gettext_lazy("Ranking")
    template = "interview/question_types/ranking.html"
    is_interpreted = True
    answer_format = "every option’s label, the first choice first"
    longest_reply = 10_000

    def parse(self, text: str) -> Value | Unclear:
        labels = in_order(text, self.labels)
        if labels is None:
            return Unclear("no_order", _("Please name them all in order, the first choice first."))
        return Value([self.options[self.labels.index(label)].value for label in labels])

    def read_control(self, data: FormData) -> Outcome:
        if "selected" in data:  # As a program posts it.
            return self.load(data.getlist("selected"))
        places = {option.id: self._place_of(option, data) for option in self.options}
        # Without JavaScript, changing one number leaves two the same. The changed one gets its place.
        shown = {name: place for place, name in enumerate(data.getlist("shown"), 1)}
        moved = {name: place for name, place in places.items() if place != shown.get(name)}
        if (
            0 in places.values()
            or len(set(moved.values())) < len(moved)
            or max(places.values()) > len(places)
        ):
            return Unclear("no_order", _("Give each option a place of its own."))
        names = sorted(places.keys() - moved.keys(), key=places.__getitem__)
        for name in sorted(moved, key=places.__getitem__):
            names.insert(places[name] - 1, name)
        return self.load(names)

    def load(self, value: Any) -> Value | Unclear:
        if not isinstance(value, list):
            return super().load(value)
        options = [self.index.find(given) for given in value]
        if None in options:
            return Unclear("not_an_option", _("That is not one of the options."))
        return Value([option.value for option in options if option])

    def problem_with(self, value: Any) -> str:
        is_whole = sorted(map(str, value)) == sorted(option.id for option in self.options)
        count = len(self.options)
        problem = ngettext(
            "Please put all %(count)d in order, each once.",
            "Please put all %(count)d in order, each once.",
            count,
        )
        return "" if is_whole else problem % {"count": count}

    @property
    def hint(self) -> str:
        return _("Put your first choice at the top.")

    @property
    def can_be_answered(self) -> bool:
        return bool(self.options)

    def sample(self, chance: Random) -> Any:
        return [option.value for option in chance.sample(self.options, len(self.options))]

    def errors(self) -> Iterator[tuple[str, str]]:
        if not 2 <= len(self.options) <= LONG_LIST:
            yield "options", _("It needs 2 to %(limit)d options.") % {"limit": LONG_LIST}
        yield from super().errors()

    def form_data(self, value: Any) -> dict[str, list[str]]:
        return {f"place-{pick}": [str(place)] for place, pick in enumerate(value, 1)}

    def control_context(self, data: FormData) -> dict[str, Any]:
        ordered = sorted(self.options, key=lambda option: self._place_of(option, data) or len(self.options))
        return {"ranked": ordered, "places": range(1, len(ordered) + 1)}

    def show(self, value: Any) -> str:
        return ", ".join(f"{place}. {self.label_of(pick)}" for place, pick in enumerate(value, 1))

    def values_in(self, value: Any) -> Sequence[Any]:
        return list(value)

    @property
    def value_type(self) -> Type:
        return self.pick_type(is_list=True)

    def operand(self, value: Any) -> Any:
        return [self.pick_of(pick) for pick in value]

    @property
    def sheet_columns(self) -> Mapping[str, str]:
        return {f"={option.id}": option.label for option in self.options}

    def sheet_cells(self, value: Any, *, codes: bool) -> Mapping[str, Any]:
        return {f"={pick}": place for place, pick in enumerate(value, 1)}

    @property
    def categories(self) -> Mapping[str, str]:
        return {option.id: _("First: %(label)s") % {"label": option.label} for option in self.options}

    def counted_as(self, value: Any, said: str) -> Sequence[str]:
        return [str(value[0])]

    def _place_of(self, option: Option, data: FormData) -> int:
        posted = data.get(f"place-{option.id}", "")
        return int(posted) if re.fullmatch(r"[0-9]{1,3}", posted) else 0
