import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from pydantic import Field

from chat.interview.expressions.values import Kind, Pick, Type
from chat.interview.question_types.base import limits, samples
from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.options import Option
from chat.interview.question_types.base.question import FormData
from chat.interview.question_types.base.registry import register
from chat.interview.question_types.base.tappable import Tappable
from chat.interview.reading import choice
from chat.interview.reading.asides import find_aside
from chat.interview.reading.free_text import is_plain, may_be_talk, names_in
from chat.interview.reading.no_value import says_no
from chat.interview.reading.option_words import exact_option
from chat.interview.reading.outcomes import (
    Certainty,
    Found,
    NoValue,
    Outcome,
    Reading,
    Unclear,
    Unsure,
    Value,
)
from chat.interview.reading.speech import excerpt, negations_in
from chat.interview.reading.text import fold, tidy

_MOST_PICK_COLUMNS = 200


@register
class Choice(Tappable):
    """A pick from a list.

    The value is an option's value, or `{"other": text}`. With `multi`, it is a list of those.
    """

    name = "choice"
    verbose_name = gettext_lazy("Choice")
    template = "interview/question_types/choice.html"
    longest_reply = 2000
    is_interpreted = True

    min: int | None = Field(None, ge=0)
    max: int | None = Field(None, ge=1)

    captions = {
        "min": Caption(gettext_lazy("Fewest picks"), is_rare=True),
        "max": Caption(gettext_lazy("Most picks"), is_rare=True),
    }

    def find(self, typed: str) -> Found | NoValue:
        text = tidy(typed)
        if doubt := self._unreadable(text):
            return doubt
        if self.other and (own := choice.own_answer(text)):
            return [Reading(self._value_of([{"other": own}]).value)]
        found = self._find_in_a_long_list(text) if self.is_long else self._find_in_the_list(text)
        if isinstance(found, NoValue):
            return found
        # Where the options are only suggestions, the person's own words are as good an answer.
        is_own = self.suggest and not found and not may_be_talk(text)
        if self.other and (is_plain(text) or is_own) and not says_no(fold(text)):
            own = self._value_of([{"other": text}]).value
            found.append(Reading(own) if is_own and is_plain(text) else Reading.fallback(own))
        return found or Unclear("no_match", self._ask_again())

    def when_unsure(self, text: str, unsure: Unsure) -> Value | Unclear:
        is_own_answer = all(reading.is_fallback for reading in unsure.readings)
        return self._value_of([{"other": text}]) if is_own_answer else super().when_unsure(text, unsure)

    def read_likeliest(self, typed: str) -> Outcome:
        if option := self.index.find(typed, label_first=True):
            return self._value_of([option.value])
        outcome = super().read_likeliest(typed)
        is_own_answer = isinstance(outcome, Unclear) and outcome.cause == "no_match" and self.other
        return self._value_of([{"other": tidy(typed)}]) if is_own_answer else outcome

    def read_control(self, data: FormData) -> Outcome:
        if data.get("text") and not self.other:
            return self.read(data.get("text", ""))
        tapped, other = self.tapped(data), tidy(data.get("other", ""))
        if isinstance(tapped, Unclear):
            return tapped
        picks: list[Any] = [option.value for option in tapped]
        if other and (self.multi or not tapped):
            # What is typed under Other is one answer, word for word, unless it only names options.
            heard = self.hear(other)
            if not tapped and (isinstance(heard, NoValue) or self._unreadable(other)):
                return self.read(other)
            picks += self._listed(heard.value) if isinstance(heard, Value) else [{"other": other}]
        return self._value_of(picks)

    def own_words(self, value: Any) -> Sequence[str]:
        return [pick["other"] for pick in self._listed(value) if isinstance(pick, dict)]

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
        return self.hint if limits.is_outside(len(picks), self._fewest, self.max) else ""

    @property
    def hint(self) -> str:
        if not self.multi:
            return ""
        if self._fewest and self._fewest == self.max:
            return ngettext("Pick %(count)d.", "Pick %(count)d.", self._fewest) % {"count": self.max}
        wordings = (
            _("Pick %(least)s to %(most)s."),
            _("Pick at least %(least)s."),
            _("Pick up to %(most)s."),
        )
        return limits.in_words(self._fewest or None, self.max, str, wordings) or _("Pick all that apply.")

    def sample(self, chance: Random) -> Any:
        if not self.options:  # A filter has left only Other.
            return {"other": samples.phrase(chance)}
        fewest = self._fewest or 1
        count = chance.randint(fewest, max(fewest, min(self.max or 3, fewest + 2))) if self.multi else 1
        return [option.value for option in chance.sample(self.options, min(count, len(self.options)))]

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
        # Where the options are only suggestions, the person's own words compare as any of those does.
        picks = [
            Pick(pick["other"] if self.suggest else None, other=pick["other"])
            if isinstance(pick, dict)
            else self.pick_of(pick)
            for pick in self._listed(value)
        ]
        return picks if self.multi else picks[0]

    @property
    def sheet_columns(self) -> Mapping[str, str]:
        picks = {f"={option.id}": option.label for option in self.options} if self._has_pick_columns else {}
        return {"": "", **picks, **({"other": _("Other")} if self.other else {})}

    def sheet_cells(self, value: Any, *, codes: bool) -> Mapping[str, Any]:
        values = self.values_in(value)
        named = [self.code_or_label(one, codes=codes) for one in values]
        others = [pick["other"] for pick in self._listed(value) if isinstance(pick, dict)]
        named += ["Other"] if others and not codes else []
        cells = {"": named[0] if len(named) == 1 else ", ".join(map(str, named)), "other": ", ".join(others)}
        if self._has_pick_columns:
            cells |= {f"={option.id}": int(option.value in values) for option in self.options}
        return cells

    @property
    def _has_pick_columns(self) -> bool:
        return self.multi and len(self.options) <= _MOST_PICK_COLUMNS

    def counted_as(self, value: Any, said: str) -> Sequence[str]:
        return ["" if isinstance(pick, dict) else str(pick) for pick in self._listed(value)]

    @property
    def _fewest(self) -> int | None:
        """A filter may leave fewer options than `min`."""
        return min(self.min, len(self.options)) if self.min and not self.is_long else self.min

    def _listed(self, value: Any) -> list[Any]:
        return value if isinstance(value, list) else [value]

    def _value_of(self, picks: list[Any]) -> Value:
        return Value(
            [pick for at, pick in enumerate(picks) if pick not in picks[:at]] if self.multi else picks[0]
        )

    def _find_in_the_list(self, text: str) -> list[Reading] | NoValue:
        if (label := exact_option(text, self.labels)) is not None:
            return [Reading(self._value_of([self.options[self.labels.index(label)].value]).value)]
        found = choice.read(text, self.labels, multi=self.multi)
        if isinstance(found, NoValue):
            return found
        if self.multi and negations_in(fold(self.question)):
            found = choice.with_echoes(text, self.labels, found)
        readings = []
        for reading in found:
            allowed = [pick for pick in reading.value if self.other or isinstance(pick, int)]
            picks = [self.options[pick].value if isinstance(pick, int) else pick for pick in allowed]
            readings += [replace(reading, value=self._value_of(picks).value)] if picks else []
        return readings

    def _find_in_a_long_list(self, text: str) -> list[Reading] | NoValue:
        """Finds options in a searched list. With thousands, only a label or a value in full is sure."""
        if option := self.index.find(text):
            return [Reading(self._value_of([option.value]).value)]
        if declined := self.declined_by(text):
            return declined
        names = re.split(r"\s*[,;\n]\s*", text, maxsplit=30) if self.multi else [text]
        picks = [self._surely_named(name) for name in names]
        if all(picks):
            return [Reading(self._value_of([option.value for option in picks if option]).value)]
        if len(names) > 1 or find_aside(text):
            return []
        near = self.matching(text if is_plain(text) else next(iter(names_in(text, "")), text))
        return [
            Reading(
                self._value_of([option.value]).value,
                certainty=Certainty.LIKELY,
                label=f"{option.label} ({option.description})" if option.description else "",
            )
            for option in near
        ]

    def _surely_named(self, name: str) -> Option | None:
        near = self.matching(name)
        label = exact_option(name, [option.label for option in near])
        same = [option for option in near if option.label == label]
        return same[0] if len(same) == 1 else None

    def _ask_again(self) -> str:
        if self.is_long:
            return _("I can’t find that in the list. Try searching for a part of it.")
        if self.other:
            return _("Which do you mean? Please pick one, or use Other.")
        return _("Which of these is closest?")
