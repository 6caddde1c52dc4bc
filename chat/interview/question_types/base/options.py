"""An option, and what all questions with a list of them share."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field, StrictInt, model_serializer, model_validator

from chat.interview.expressions.piping import Escaping
from chat.interview.expressions.values import NUMBER, TEXT, Kind, Pick, Type, as_number, spelt_number
from chat.interview.question_types.base.fields import Caption, Expression, Line, Number, Strict
from chat.interview.question_types.base.images import Image
from chat.interview.question_types.base.item import Fill
from chat.interview.question_types.base.question import Question
from chat.interview.reading.text import comparable

MAX_OPTIONS = 10_000
LONG_LIST = 40  # More options than this are searched, and not shown whole.


class Option(Strict):
    label: Line = Field(min_length=1, max_length=200)
    value: Annotated[StrictInt, Field(gt=-(10**15), lt=10**15)] | Line = ""
    description: Line | None = Field(None, max_length=500)
    score: Number | None = None
    image: Image | None = None
    exclusive: bool = False
    data: dict[str, Line | Number] = Field({}, max_length=20)  # For a filter to test.
    main_label: str = Field("", exclude=True)  # Set in a translation, so that logic reads the same in each.

    captions = {
        "value": None,
        "main_label": None,
        "label": Caption(gettext_lazy("Option")),
        "score": Caption(gettext_lazy("Score")),
        "description": Caption(gettext_lazy("Description"), is_rare=True),
        "image": Caption(gettext_lazy("Image"), is_rare=True),
        "exclusive": Caption(gettext_lazy("Cannot be picked with any other"), is_rare=True),
        "data": Caption(gettext_lazy("Data for a filter"), is_rare=True),
    }

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        given = {"label": given} if isinstance(given, str) else given
        if not isinstance(given, dict):
            return given
        if len(str(given.get("value", ""))) > 255:
            raise ValueError(_("A value can have up to 255 characters."))
        return given if str(given.get("value", "")).strip() else {**given, "value": str(given.get("label"))}

    @model_serializer(mode="wrap")
    def _shortest(self, write: Callable[[Any], dict[str, Any]]) -> Any:
        written = {name: part for name, part in write(self).items() if (name, part) != ("value", self.label)}
        return self.label if written.keys() == {"label"} else written

    @property
    def id(self) -> str:
        """The value as a form posts it."""
        return str(self.value)

    @property
    def pick(self) -> Pick:
        value = Decimal(self.value) if isinstance(self.value, int) else self.value
        return Pick(value, Decimal(str(self.score or 0)), self.label, main_label=self.main_label)

    @property
    def filter_fields(self) -> dict[str, Any]:
        data = {
            name.lower(): part if isinstance(part, str) else as_number(part)
            for name, part in self.data.items()
        }
        return {**data, "value": self.pick.value, "label": self.main_label or self.label}

    def worded(self, fill: Fill) -> Self:
        """Returns the option with answers piped into its label."""
        if "{" not in self.label:
            return self
        label = self.fitted("label", fill(self.label, Escaping.TEXT))
        return self.replace(label=label, main_label=fill(self.main_label, Escaping.TEXT))

    def for_card(self) -> dict[str, Any]:
        image = {"image": {"src": self.image.url, "alt": self.image.alt}} if self.image else {}
        alone = {"exclusive": True} if self.exclusive else {}
        return {"label": self.label, "description": self.description, "value": self.value, **image, **alone}


class OptionList:
    """Finds options by value or by label, in any letter case."""

    def __init__(self, options: Sequence[Option]) -> None:
        self.by_value = {comparable(option.id): option for option in options}
        self.labels = {option.id: option.label for option in options}
        labels = Counter(comparable(option.label) for option in options)
        self.by_label = {comparable(o.label): o for o in options if labels[comparable(o.label)] == 1}

    def with_value(self, value: Any) -> Option | None:
        return self.by_value.get(comparable(str(value)))

    def find(self, value_or_label: Any, *, label_first: bool = False) -> Option | None:
        """Returns the option so named. The order matters where one's label is another's value."""
        if isinstance(value_or_label, bool) or not isinstance(value_or_label, str | int):
            return None
        name = " ".join(str(value_or_label).split())
        by_value, by_label = self.with_value(name), self.by_label.get(comparable(name))
        if (
            not (by_value or by_label)
            and (number := as_number(spelt_number(name))) is not None
            and number == int(number)
        ):
            return self.with_value(int(number))  # "5.00" is the option 5.
        return by_label or by_value if label_first else by_value or by_label


class ListQuestion(Question):
    """A question with a list of options."""

    # Whether an option's value is read as if typed, and so has to follow its label.
    reads_its_options: ClassVar[bool] = False

    options: list[Option] = Field([], max_length=MAX_OPTIONS)
    filter: Expression = ""

    captions = {
        "options": Caption(gettext_lazy("Options")),
        "filter": Caption(
            gettext_lazy("Offer only the options for which"),
            gettext_lazy("A formula, such as contains({Brands}, option.value)."),
            is_rare=True,
        ),
    }

    @cached_property
    def index(self) -> OptionList:
        return OptionList(self.options)

    @property
    def is_long(self) -> bool:
        return len(self.options) > LONG_LIST

    @property
    def labels(self) -> Sequence[str]:
        return [option.label for option in self.options]

    def label_of(self, value: Any) -> str:
        option = self.index.with_value(value)
        return option.label if option else str(value)

    def code_or_label(self, value: Any, *, codes: bool) -> Any:
        return value if codes else self.label_of(value)

    def pick_of(self, value: Any) -> Pick:
        option = self.index.with_value(value)
        return option.pick if option else Pick(str(value))

    def values_in(self, value: Any) -> Sequence[Any]:
        """Returns the values of the options that a stored answer holds."""
        return []

    def exclusive_among(self, picks: Sequence[Any]) -> Option | None:
        options = [self.index.with_value(pick) for pick in picks]
        return next((option for option in options if option and option.exclusive), None)

    def problem_with_exclusive(self, picks: Sequence[Any]) -> str:
        if len(picks) > 1 and (alone := self.exclusive_among(picks)):
            return _("“%(label)s” cannot go with any other option.") % {"label": alone.label}
        return ""

    def pick_type(self, *, is_list: bool) -> Type:
        is_numeric = bool(self.options) and all(isinstance(option.value, int) for option in self.options)
        return Type(
            Kind.NUMBER if is_numeric else Kind.TEXT,
            is_list,
            options=self.index.labels,
            has_scores=any(option.score is not None for option in self.options),
        )

    @property
    def filter_types(self) -> Mapping[str, Type]:
        """What a filter can read of an option."""
        data = {name.lower(): part for option in self.options for name, part in option.data.items()}
        types = {name: TEXT if isinstance(part, str) else NUMBER for name, part in data.items()}
        return {**types, "value": self.pick_type(is_list=False), "label": TEXT}

    def words(self) -> Iterator[tuple[str, str]]:
        yield from super().words()
        yield from (("options", option.label) for option in self.options if "{" in option.label)

    def worded(self, fill: Fill) -> Self:
        return super().worded(fill).replace(options=[option.worded(fill) for option in self.options])

    def images(self) -> Iterator[Image]:
        yield from super().images()
        yield from (option.image for option in self.options if option.image)

    def errors(self) -> Iterator[tuple[str, str]]:
        yield from (("options", problem) for problem in repeats_among(self.options))
        yield from super().errors()

    def for_card(self) -> dict[str, Any]:
        settings = super().for_card()
        settings.pop("filter", None)
        return {**settings, "options": [option.for_card() for option in self.options]}

    def describe(self) -> dict[str, Any]:
        described = super().describe()
        for name in ("filter", "multi", "other", "suggest", "rows"):
            described["settings"].pop(name, None)
        return {**described, "options": self.labels}


def repeats_among(options: Sequence[Option]) -> Iterator[str]:
    """Yields a mistake if two options are the same.

    A long list, such as of towns, may repeat a label. No list may repeat a value.
    """
    names = [[option.id for option in options]]
    names += [[option.label for option in options]] if len(options) <= LONG_LIST else []
    for listed in names:
        [(name, count)] = Counter(map(comparable, listed)).most_common(1) or [("", 0)]
        if count > 1:
            yield _("Two of the options are the same: “%(name)s”.") % {"name": name}
            return
