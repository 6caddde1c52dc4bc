"""The base class of every type that takes an answer."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from random import Random
from typing import Any, ClassVar, Literal, Self
from uuid import UUID

from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, override
from pydantic import Field

from chat.interview.expressions.piping import Escaping, piped_in
from chat.interview.expressions.values import TEXT, Kind, Type, as_number
from chat.interview.question_types.base import samples
from chat.interview.question_types.base.fields import Caption, Expression, Line, Prose
from chat.interview.question_types.base.item import VisibleItem
from chat.interview.question_types.base.probe import Probe
from chat.interview.reading.locales import english_values, language
from chat.interview.reading.no_value import read_no_value
from chat.interview.reading.outcomes import Found, NoValue, Outcome, Reading, Unclear, Unsure, Value
from chat.interview.reading.rule import decide
from chat.interview.reading.speech import either
from chat.interview.reading.text import fold, tidy

FormData = MultiValueDict[str, Any]
ChartKind = Literal["bars", "columns", "nps", "grid", "histogram", "latest"]


_CALENDAR_TYPES: dict[Kind, Any] = {Kind.DATE: date, Kind.TIME: time}


class Question(VisibleItem):
    """An item that takes an answer.

    A subclass needs a `name`, a `template` and `parse`. A value is anything that JSON can hold.
    """

    template: ClassVar[str]  # Its control.
    worded_fields = {**VisibleItem.worded_fields, "question": Escaping.TEXT, "message": Escaping.TEXT}
    answer_format: ClassVar[str] = ""  # Tells the model how to write a value.
    longest_reply: ClassVar[int | None] = 500  # Bounds the work of `parse`. A longer reply is not one value.
    server_settings: ClassVar[Collection[str]] = ()  # Fields that neither the person nor the model is sent.
    # Whether the same words, such as "tomorrow", give another value on another day.
    is_relative: ClassVar[bool] = False
    # Whether only the person can give it. It is then never prefilled, proposed, or put in a model's words.
    needs_the_person: ClassVar[bool] = False
    takes_a_file: ClassVar[bool] = False
    is_free_text: ClassVar[bool] = False  # Whether any message at all could be its answer.
    takes_paragraphs: ClassVar[bool] = False
    # Whether a model may work the value out from words in which the reader finds none.
    is_interpreted: ClassVar[bool] = False
    is_distinctive: ClassVar[bool] = False  # Whether its value can be picked out of a list of other answers.

    question: Line = Field(min_length=1, max_length=1000)
    label: Line = Field("", max_length=100)
    why: Prose = ""
    required: bool = True
    default: Any = None
    check: Expression = ""
    message: Line = Field("", max_length=500)
    probe: Probe | None = None
    verbatim: bool = False
    private: bool = False

    captions = {
        "question": Caption(gettext_lazy("Question")),
        "required": Caption(gettext_lazy("Required")),
        "probe": Caption(gettext_lazy("Follow up on the answer")),
        "private": Caption(
            gettext_lazy("Private"),
            gettext_lazy(
                "No AI sees the answer, and emails leave it out. The same goes for any score or question "
                "that uses it."
            ),
            is_rare=True,
        ),
        "verbatim": Caption(
            gettext_lazy("Ask in exactly these words"),
            gettext_lazy("The AI may not reword the question or its options."),
            is_rare=True,
        ),
        "label": Caption(
            gettext_lazy("Short name"),
            gettext_lazy("Its name in the inbox, and in the person’s list of answers."),
            is_rare=True,
        ),
        "why": Caption(
            gettext_lazy("Why you ask"), gettext_lazy("Said to a person who hesitates."), is_rare=True
        ),
        "default": Caption(
            gettext_lazy("Suggested answer"),
            gettext_lazy("The person still has to accept it."),
            is_rare=True,
            control="answer",
        ),
        "check": Caption(gettext_lazy("Accept the answer only when"), is_rare=True, control="condition"),
        "message": Caption(gettext_lazy("What to say when an answer is refused"), is_rare=True),
    }

    # From what a person types, what a control posts or what an export holds, to a value.

    def parse(self, text: str) -> Value | Found:
        """Reads typed text, which is neither blank nor a way of declining.

        A `Value` accounts for all of the text. Readings say which part each accounts for.
        """
        raise NotImplementedError

    def declined_by(self, text: str) -> NoValue | None:
        return read_no_value(text)

    def find(self, typed: str) -> Found | NoValue:
        """Returns the readings of a message. No string makes it raise."""
        text = tidy(typed)
        found = self._unreadable(text) or self.declined_by(text) or self.parse(text)
        return [Reading(found.value)] if isinstance(found, Value) else found

    def hear(self, typed: str) -> Outcome | Unsure:
        """Reads a message in the conversation, where readings can be offered."""
        return self._decide(self.find(typed))

    def read(self, typed: str) -> Outcome:
        """Reads words that were put in a field for this question, where nothing can be offered."""
        heard = self.hear(typed)
        return self.when_unsure(tidy(typed), heard) if isinstance(heard, Unsure) else heard

    def read_likeliest(self, typed: str) -> Outcome:
        """Reads words that stand for a value and are no message: an option, a prefill, a model's value."""
        heard = self.hear(typed)
        if not isinstance(heard, Unsure):
            return heard
        found = [reading for reading in heard.readings if not reading.is_fallback]
        is_clear = len(found) == 1 and not self.is_free_text
        return Value(found[0].value) if is_clear else self.when_unsure(tidy(typed), heard)

    def when_unsure(self, text: str, unsure: Unsure) -> Value | Unclear:
        if self.is_free_text:
            return Value(text)
        shown = [reading.label or self.show(reading.value) for reading in unsure.readings]
        if fold(shown[0]) == fold(text):  # Asking would only give them their own words back.
            return Value(unsure.readings[0].value)
        readings = either(list(dict.fromkeys(shown)))
        question = _("Did you mean %(readings)s? Please give just that.") % {"readings": readings}
        return Unclear("unsure", question)

    def read_control(self, data: FormData) -> Outcome:
        """Reads what the control posted. What is entered in a control is never a way of declining."""
        return Question.load(self, data.get("text", ""))

    def load(self, value: Any) -> Value | Unclear:
        """Reads a value as the JSON export holds it, which is the same in every language."""
        if not isinstance(value, str) and (
            self.value_type.kind is not Kind.NUMBER or as_number(value) is None
        ):
            return Unclear("type", _("This must be text."))
        text = tidy(str(value))
        with english_values():
            heard = self._unreadable(text) or self._decide(self.parse(text))
            assert not isinstance(heard, NoValue)
            return self.when_unsure(text, heard) if isinstance(heard, Unsure) else heard

    @property
    def wording(self) -> str:
        """The question and its name, which say what kind of answer is expected."""
        return f"{self.question} {self}"

    def in_place_of(self, value: Any, earlier: Any) -> Any:
        """Returns a correction, with whatever it leaves unsaid taken from the earlier answer."""
        return value

    def own_words(self, value: Any) -> Sequence[str]:
        """Returns the parts of a value that are the person's own words, and so must be in a model's quote."""
        return []

    # Limits.

    def problem_with(self, value: Any) -> str:
        """Returns the limit that the value breaks, in words for the person, if it breaks one."""
        return ""

    def within_limits(self, outcome: Outcome) -> Outcome:
        if isinstance(outcome, Value) and (problem := self.problem_with(outcome.value)):
            return Unclear("limit", self.message or problem)
        return outcome

    def sample(self, chance: Random) -> Any:
        """Returns a made-up answer as `load` takes it, for `journey evaluate`. It need not pass the check."""
        if self.labels:
            return chance.choice(self.labels)
        if self.value_type.kind is Kind.NUMBER:
            return samples.number_between(chance, None, None)
        return samples.phrase(chance)

    @property
    def can_be_answered(self) -> bool:
        """Whether it has what its answers are made of. If it does not, its `errors` say so."""
        return True

    def errors(self) -> Iterator[tuple[str, str]]:
        yield from (("probe", problem) for problem in (self.probe.problems() if self.probe else ()))
        if self.default is not None and self.can_be_answered:
            outcome = self.within_limits(self.load(self.default))
            if isinstance(outcome, Unclear):
                yield "default", outcome.question
            elif isinstance(self.default, str) and piped_in(self.default):
                yield "default", _("An answer cannot be piped into a default.")
            elif self.needs_the_person:
                yield "default", _("Only the person can answer this, so it cannot have a default.")

    # The control.

    @property
    def control_template(self) -> str:
        return self.template

    @property
    def hint(self) -> str:
        """Tells the person of a limit before they meet it."""
        return ""

    @property
    def submits_on_tap(self) -> bool:
        """Whether the control's own buttons submit it, so that it needs no Done."""
        return False

    @property
    def offers_other(self) -> bool:
        return False

    @property
    def has_other_box(self) -> bool:
        return self.offers_other

    def form_data(self, value: Any) -> dict[str, list[str]]:
        """Returns what the control would post for this value, to fill it in."""
        return {"text": [str(value)]}

    def control_context(self, data: FormData) -> dict[str, Any]:
        """Returns the template's context, beside `question` and `label_id`."""
        return {"text": data.get("text", "")}

    def for_card(self) -> dict[str, Any]:
        """Returns the settings that a card keeps to draw the control. The person's client can read them.

        Its `default` is the form's data.
        """
        left_out = {"when", "check", "message", "why", "source_id", "probe", *self.server_settings}
        settings = self.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=left_out)
        image = {"image": {"src": self.image.url, "alt": self.image.alt}} if self.image else {}
        default = None if self.default is None or not self.can_be_answered else self.load(self.default)
        settings["default"] = self.form_data(default.value) if isinstance(default, Value) else None
        return {**settings, "type": self.type, **image}

    # A stored value: on a page, in an expression, in an export and in a summary.

    def show(self, value: Any) -> str:
        return str(value)

    def as_typed(self, value: Any) -> str:
        """Returns words that read back as this value, for a box in which it is corrected."""
        if self.is_free_text or language() == "en":
            return self.show(value)
        with override("en"):
            in_english = self.show(value)
        spellings = [self.show(value), *self.plain_spellings(value), in_english]
        return next((text for text in spellings if self.hear(text) == Value(value)), spellings[0])

    def plain_spellings(self, value: Any) -> Sequence[str]:
        """Returns other ways to type the value, for a language in which `show` does not read back."""
        return []

    @property
    def value_type(self) -> Type:
        return TEXT

    @property
    def is_on_a_clock(self) -> bool:
        """Whether its value has a time of day, which is by the person's own zone."""
        return self.value_type.kind in (Kind.TIME, Kind.DATETIME)

    def operand(self, value: Any) -> Any:
        """Returns the value as an expression sees it. A number is a `Decimal`."""
        return as_number(value) if self.value_type.kind is Kind.NUMBER else value

    def to_python(self, exported: Any) -> Any:
        """Returns the exported value as a project's code gets it. A number is an `int` or a `Decimal`."""
        kind = self.value_type.kind
        if isinstance(exported, str) and (cls := _CALENDAR_TYPES.get(kind)):
            return cls.fromisoformat(exported)
        return Decimal(str(exported)) if isinstance(exported, float) else exported

    def exported(self, value: Any, interview_id: UUID) -> Any:
        return value

    @property
    def columns(self) -> Sequence[str]:
        """Its columns in a spreadsheet, by what follows its key in their headings."""
        return [""]

    def cells(self, value: Any) -> Mapping[str, str]:
        """Returns the text for each of `columns`, from the exported value."""
        with override("en"):
            return {"": self.show(value)}

    @property
    def sheet_columns(self) -> Mapping[str, str]:
        """Its columns in a workbook, each with what follows the question's name in its heading."""
        return {part: part for part in self.columns}

    def sheet_cells(self, value: Any, *, codes: bool) -> Mapping[str, Any]:
        """Returns a typed value for each of `sheet_columns`, from the exported value."""
        kind = self.value_type.kind
        if kind in (Kind.NUMBER, *_CALENDAR_TYPES) or (kind is Kind.BOOLEAN and codes):
            return {"": self.to_python(value)}
        return self.cells(value)

    @property
    def chart(self) -> ChartKind:
        if self.categories:
            return "bars"
        is_ordered = self.value_type.kind in (Kind.NUMBER, Kind.DATE, Kind.TIME, Kind.DATETIME)
        return "histogram" if is_ordered else "latest"

    @property
    def categories(self) -> Mapping[str, str]:
        """The labels of the bars in its summary, by category."""
        return {}

    def counted_as(self, value: Any, said: str) -> Sequence[str]:
        """Returns the categories that an answer adds to. "" is Other."""
        return []

    # Options, for the types that have them.

    @property
    def labels(self) -> Sequence[str]:
        return []

    def labels_posted(self, data: FormData) -> list[str]:
        """Returns the labels of the options that were tapped or ticked."""
        return []

    @property
    def is_suggested(self) -> bool:
        """Whether the model offers options of its own."""
        return False

    def with_suggestions(self, options: Sequence[Mapping[str, Any]]) -> Self:
        return self

    def describe(self) -> dict[str, Any]:
        """Returns what the model is told about it."""
        own = type(self).model_fields.keys() - Question.model_fields.keys() - {*self.server_settings}
        return {
            "type": self.type,
            "question": self.question,
            "help": self.help,
            "optional": not self.required,
            "why it is asked": self.why,
            "asked by the server": self.verbatim,
            "follow up to learn": self.probe and self.probe.goal,
            "most follow-ups": self.probe and self.probe.most,
            "write the value as": self.answer_format,
            "settings": self.model_dump(mode="json", include=own - {"options"}, exclude_defaults=True),
        }

    def _decide(self, found: Found | Outcome) -> Outcome | Unsure:
        return decide(found, self.wording, self.show) if isinstance(found, list) else found

    def _unreadable(self, text: str) -> Unclear | None:
        if not text:
            return Unclear("empty", _("That came through blank. What would you like to say?"))
        # Folded too, since one ligature can fold into eighteen letters.
        if self.longest_reply and (len(text) > self.longest_reply or len(fold(text)) > self.longest_reply):
            return Unclear(
                "too_long", _("That is more than I can take in here. Could you give just the answer?")
            )
        return None
