"""Questions whose options are tapped, with Other for anything else."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, Self

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.options import ListQuestion, Option
from chat.interview.question_types.base.question import FormData
from chat.interview.reading.locales import english_values
from chat.interview.reading.long_lists import search
from chat.interview.reading.option_words import exact_option
from chat.interview.reading.outcomes import Found, NoValue, Outcome, Reading, Unclear, Value
from chat.interview.reading.positions import read_positions
from chat.interview.reading.text import comparable, fold, tidy

_SHOWN_MATCHES = 8


class Tappable(ListQuestion):
    multi: bool = False
    other: bool = True
    suggest: bool = False
    searched: bool = False  # Set on a card that holds just the first few options of a long list.

    captions = {
        "searched": None,
        "multi": Caption(gettext_lazy("Several can be picked")),
        "other": Caption(gettext_lazy("Offer “Other”")),
        "suggest": Caption(gettext_lazy("Let the AI suggest options"), is_rare=True),
    }

    @property
    def is_long(self) -> bool:
        return self.searched or super().is_long

    @cached_property
    def folded_labels(self) -> list[str]:
        return [fold(f"{option.label} {option.description or ''}") for option in self.options]

    def matching(self, query: str) -> list[Option]:
        """Returns the few options that best fit what was typed in the search box."""
        return [self.options[index] for index in search(query, self.folded_labels, limit=_SHOWN_MATCHES)]

    def tapped(self, data: FormData) -> list[Option] | Unclear:
        """Returns the posted options, in the list's order. Pages post values, and programs labels."""
        label_first = data.get("by") != "value"
        found = [self.index.find(name, label_first=label_first) for name in data.getlist("selected") if name]
        if None in found or (data.get("other") and self.options and not self.other):
            return Unclear("not_an_option", _("That is not one of the options on this card."))
        ids = {option.id for option in found if option}
        if len(ids) > 1 and not self.multi:
            return Unclear("several_values", _("Pick just one option."))
        if not ids and not tidy(data.get("other", "")):
            return Unclear(
                "empty", _("Pick an option, or type your own.") if self.other else _("Pick an option.")
            )
        return [option for option in self.options if option.id in ids]

    def labels_posted(self, data: FormData) -> list[str]:
        tapped = self.tapped(data) if data.get("selected") or len(data.getlist("selected")) > 1 else []
        return [option.label for option in tapped] if isinstance(tapped, list) else []

    @property
    def control_template(self) -> str:
        if not self.options:
            return self.template
        return f"interview/question_types/{'search' if self.is_long else 'choice'}.html"

    @property
    def submits_on_tap(self) -> bool:
        return bool(self.options) and not self.multi

    @property
    def offers_other(self) -> bool:
        return bool(self.options) and self.other

    def control_context(self, data: FormData) -> dict[str, Any]:
        picked = [option for name in data.getlist("selected") if (option := self.index.find(name))]
        shown, query = self.options, data.get("find", "")[:200]
        matches = self.matching(query) if self.is_long else []
        if self.is_long:
            shown = [*picked, *(option for option in matches if option not in picked)]
        return {
            **super().control_context(data),
            "options": [(option, option in picked) for option in shown],
            "has_matches": bool(matches),
            "query": query,
            "has_images": any(option.image for option in shown),
        }

    def for_card(self) -> dict[str, Any]:
        if not self.is_long:
            return super().for_card()
        default = None if self.default is None else self.load(self.default)
        data = FormData(self.form_data(default.value) if isinstance(default, Value) else {})
        first = self.control_context(data)["options"]
        few = self.replace(options=[option for option, _is_picked in first], searched=True)
        return super(Tappable, few).for_card()

    @property
    def is_suggested(self) -> bool:
        return self.suggest and not self.verbatim

    def with_suggestions(self, options: Sequence[Mapping[str, Any]]) -> Self:
        """Returns the question with these options. One with a known label keeps its value and score."""
        suggested = [Option.model_validate(option) for option in options]
        known = [self.index.by_label.get(comparable(option.label), option) for option in suggested]
        return self.replace(options=list({option.id: option for option in known}.values()))

    @property
    def categories(self) -> Mapping[str, str]:
        return {option.id: option.label for option in self.options}

    def describe(self) -> dict[str, Any]:
        described = super().describe()
        labels = described.pop("options")
        if self.is_long:
            described["options to search"] = f"{len(labels):,}, such as {', '.join(labels[:3])}"
        else:
            described["suggest options, such as" if self.is_suggested else "fixed options"] = labels
        return {**described, "several allowed": self.multi}

    def errors(self) -> Iterator[tuple[str, str]]:
        if self.suggest and len(self.options) < 2:
            yield "options", _("It needs at least two options.")
        if self.searched:
            yield "searched", _("A journey file has no such key here. Check its spelling.")
        yield from super().errors()


class WithShortcuts(Tappable):
    """A typed answer, for which any options are shortcuts: tapping one is like typing its value."""

    reads_its_options = True

    captions = {
        "multi": None,
        "options": Caption(
            gettext_lazy("Answers to tap"), gettext_lazy("Tapping one is like typing it."), is_rare=True
        ),
        "other": Caption(gettext_lazy("Allow other answers than those"), is_rare=True),
    }

    def find(self, typed: str) -> Found | NoValue:
        option = self._named_in(tidy(typed))
        if option is None:
            return super().find(typed)
        outcome = self._read_option(option)
        return [Reading(outcome.value)] if isinstance(outcome, Value) else outcome

    def read_control(self, data: FormData) -> Outcome:
        if not self.options:
            return self.read_entry(data)
        if data.get("text"):
            return self.read(data.get("text", ""))
        tapped = self.tapped(data)
        if isinstance(tapped, Unclear):
            return tapped
        return self._read_option(tapped[0]) if tapped else self.read(data.get("other", ""))

    def read_entry(self, data: FormData) -> Outcome:
        """Reads the type's own control, which is shown when there are no options."""
        return super().read_control(data)

    def sample(self, chance: Random) -> Any:
        tapped = self._read_option(chance.choice(self.options)) if self.options else None
        return tapped.value if isinstance(tapped, Value) else self.sample_entry(chance)

    def sample_entry(self, chance: Random) -> Any:
        """Returns a made-up answer for the type's own control."""
        return super().sample(chance)

    def entry_for(self, value: Any) -> str:
        """Returns what the type's own control holds for this value."""
        return self.show(value)

    def form_data(self, value: Any) -> dict[str, list[str]]:
        if not self.options:
            return {"text": [self.entry_for(value)]}
        [category] = self.counted_as(value, "")
        return {"selected": [category]} if category else {"other": [self.as_typed(value)]}

    def counted_as(self, value: Any, said: str) -> Sequence[str]:
        options = [option for option in self.options if option.label == said] or self.options
        return [next((option.id for option in options if self._read_option(option) == Value(value)), "")]

    def errors(self) -> Iterator[tuple[str, str]]:
        if len(self.options) == 1:
            yield "options", _("It needs at least two options.")
        if self.multi:
            yield "multi", _("Only a choice can have several picks.")
        if any(option.score is not None for option in self.options):
            yield "options", _("Only the options of a choice, a ranking or a matrix can have a score.")
        for option in self.options:
            outcome = self.within_limits(self._read_option(option))
            if isinstance(outcome, Unclear):
                unreadable = _("“%(label)s” cannot be read as %(type)s.") % {
                    "label": option.id,
                    "type": self.type,
                }
                yield (
                    "options",
                    f"{option.id}: {outcome.question}" if outcome.cause == "limit" else unreadable,
                )
        yield from super().errors()

    def _read_option(self, option: Option) -> Outcome:
        with english_values():
            return self.replace(options=[]).read_likeliest(option.id)

    def _named_in(self, text: str) -> Option | None:
        labels = self.labels
        if not labels or len(text) > 2000:
            return None
        if (label := exact_option(text, labels)) is not None:
            return self.options[labels.index(label)]
        places = read_positions(fold(text), len(labels), bare_numbers=False) if len(text) <= 100 else None
        is_one = places and len(places) == 1 and not self.is_long
        return self.options[places[0]] if places and is_one else None
