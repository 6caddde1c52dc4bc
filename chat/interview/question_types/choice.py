import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _
from pydantic import Field

from chat.interview.expressions.values import Kind, Pick, Type
from chat.interview.question_types.base import limits
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.base.tappable import Tappable
from chat.interview.reading import choice
from chat.interview.reading.outcomes import Outcome, Unclear, Value
from chat.interview.reading.picks import exact_option
from chat.interview.reading.speech import either, excerpt
from chat.interview.reading.text import tidy


@register
class Choice(Tappable):
    """The value is an option's value, or `{"other": text}`. With `multi`, it is a list of those."""

    name = "choice"
    template = "interview/question_types/choice.html"
    longest_reply = 2000
    reads_any_words = True

    min: int | None = Field(None, ge=0)
    max: int | None = Field(None, ge=1)

    def read(self, typed: str) -> Outcome:
        text = tidy(typed)
        if doubt := self._unreadable(text):
            return doubt
        if self.is_long:
            return self._read_against_a_long_list(text)
        if (label := exact_option(text, self.labels)) is not None:
            return self._value_of([self._pick_for(label)])
        outcome = choice.read(text, self.labels, multi=self.multi, allow_other=self.other)
        if not isinstance(outcome, Value):
            return outcome
        return self._value_of([self._pick_for(pick) for pick in self._listed(outcome.value)])

    def read_control(self, data: FormData) -> Outcome:
        if data.get("text") and not self.other:
            return self.read(data.get("text", ""))
        tapped, other = self.tapped(data), tidy(data.get("other", ""))
        if isinstance(tapped, Unclear):
            return tapped
        if not tapped:
            return self.read(other)
        picks: list[Any] = [option.value for option in tapped]
        if other and self.multi:
            extra = self.read(other)
            picks += extra.value if isinstance(extra, Value) else [{"other": other}]
        return self._value_of(picks)

    def load(self, value: Any) -> Value | Unclear:
        picks: list[Any] = []
        for given in value if isinstance(value, list) else [value]:
            if option := self.index.find(given):
                picks.append(option.value)
            elif self.other and isinstance(given, dict) and (other := tidy(str(given.get("other") or ""))):
                picks.append({"other": other})
            else:
                problem = _("“%(value)s” is not one of the options.") % {"value": excerpt(str(given))}
                return Unclear("not_an_option", problem)
        if not picks or (len(picks) > 1 and not self.multi):
            return Unclear(
                "several_values", _("Pick an option.") if self.multi else _("Pick just one option.")
            )
        return self._value_of(picks)

    def problem_with(self, value: Any) -> str:
        picks = self._listed(value)
        if self.exclusive_among(picks):
            return self.problem_with_exclusive(picks)  # Alone, it is a whole answer, whatever the fewest is.
        return self.hint if limits.is_outside(len(picks), self.min, self.max) else ""

    @property
    def hint(self) -> str:
        if not self.multi:
            return ""
        if self.min and self.min == self.max:
            return _("Pick %(count)d.") % {"count": self.min}
        wordings = (
            _("Pick %(least)s to %(most)s."),
            _("Pick at least %(least)s."),
            _("Pick up to %(most)s."),
        )
        return limits.in_words(self.min or None, self.max, str, wordings) or _("Pick all that apply.")

    def errors(self) -> Iterator[tuple[str, str]]:
        if not self.options:
            yield "options", _("It needs options.")
        if not self.multi and (self.min is not None or self.max is not None):
            yield "multi", _("Only a choice with several picks has a fewest or a most.")
        if self.min and self.min > len(self.options) and not self.other:
            yield "min", _("There are not that many options.")
        yield from limits.crossed_limits("max", self.min, self.max)
        yield from super().errors()

    def form_data(self, value: Any) -> dict[str, list[str]]:
        others = [pick["other"] for pick in self._listed(value) if isinstance(pick, dict)]
        return {"selected": [*map(str, self.values_in(value))], "other": [", ".join(others)]}

    def show(self, value: Any) -> str:
        picks = self._listed(value)
        return ", ".join(pick["other"] if isinstance(pick, dict) else self.label_of(pick) for pick in picks)

    def values_in(self, value: Any) -> Sequence[Any]:
        return [pick for pick in self._listed(value) if not isinstance(pick, dict)]

    @property
    def value_type(self) -> Type:
        found = self.pick_type(is_list=self.multi)
        return replace(found, kind=Kind.TEXT, options=None) if self.suggest else found

    def operand(self, value: Any) -> Any:
        picks = [
            Pick(None, other=pick["other"]) if isinstance(pick, dict) else self.pick_of(pick)
            for pick in self._listed(value)
        ]
        return picks if self.multi else picks[0]

    def counted_as(self, value: Any, said: str) -> Sequence[str]:
        return ["" if isinstance(pick, dict) else str(pick) for pick in self._listed(value)]

    def _listed(self, value: Any) -> list[Any]:
        return value if isinstance(value, list) else [value]

    def _value_of(self, picks: list[Any]) -> Value:
        return Value(
            [pick for at, pick in enumerate(picks) if pick not in picks[:at]] if self.multi else picks[0]
        )

    def _pick_for(self, label: Any) -> Any:
        return label if isinstance(label, dict) else self.options[self.labels.index(label)].value

    def _read_against_a_long_list(self, text: str) -> Outcome:
        """Takes only an option's very label or value. With thousands, a near miss may well be another."""
        if option := self.index.find(text):
            return self._value_of([option.value])
        if declined := self.declined_by(text):
            return declined
        picks: list[Any] = []
        for name in re.split(r"\s*(?:[,;\n]| and )\s*", text, maxsplit=30) if self.multi else [text]:
            near = self.matching(name)
            label = exact_option(name, [option.label for option in near])
            if len(same := [option for option in near if option.label == label]) == 1:
                picks.append(same[0].value)
            elif near:
                names = [
                    " ".join(filter(None, [o.label, o.description and f"({o.description})"])) for o in near
                ]
                return Unclear(
                    "ambiguous_option", _("Did you mean %(options)s?") % {"options": either(names[:5])}
                )
            elif self.other:
                picks.append({"other": name})
            else:
                question = _("I can’t find “%(text)s” in the list. Try searching for a part of it.")
                return Unclear("no_match", question % {"text": excerpt(name)})
        return self._value_of(picks)
