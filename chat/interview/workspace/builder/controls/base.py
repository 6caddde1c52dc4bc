"""A control, and those for words, numbers and ticks."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from django.http import HttpRequest
from django.template.defaultfilters import yesno

from chat.conversations import Refusal
from chat.interview.definitions.journey_file import read_json
from chat.interview.expressions.values import as_number
from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.item import Item
from chat.interview.question_types.base.question import Question
from chat.interview.reading.numerals import simplest
from chat.interview.reading.outcomes import Value
from chat.interview.text import storable
from chat.interview.workspace.builder.draft import Draft, DraftNode, map_text
from chat.interview.workspace.builder.names import Name, Names
from chat.interview.workspace.builder.rules import Rules, rules_for


@dataclass
class FormContext:
    """What the controls of one form share."""

    request: HttpRequest
    draft: Draft
    node: DraftNode | None  # None for the journey's own fields.
    published: Item | None = None  # The same item, as it is published.
    images: dict[str, str] = field(default_factory=dict)  # The source of each that was shown, by digest.

    @property
    def rules(self) -> Rules:
        return rules_for(self.draft, self.node)

    @property
    def names(self) -> Names:
        return self.rules.names

    @property
    def known(self) -> list[Name]:
        """The names that have values by the time that the item is reached."""
        return [name for name in self.names.by_path.values() if self.is_earlier(name.indexes)]

    def is_earlier(self, indexes: tuple[int, ...]) -> bool:
        return self.node is None or indexes < self.node.indexes

    @property
    def action(self) -> str:
        """The button that was pressed."""
        return self.request.POST.get("do", "")

    def text(self, name: str) -> str:
        return storable(self.request.POST.get(name, "")).replace("\r\n", "\n")

    def texts(self, name: str) -> list[str]:
        return [storable(text) for text in self.request.POST.getlist(name)]


@dataclass
class Control:
    """Goes between a field's stored value and its *state*: what the page shows and posts, as JSON."""

    template: ClassVar[str] = "text"

    context: FormContext
    name: str  # In the form.
    caption: Caption
    default: Any = None
    choices: Mapping[str, Any] = field(default_factory=dict)
    inner: Any = None  # The class of a nested object, or of each row.
    state: Any = None
    mistakes: list[str] = field(default_factory=list)

    @property
    def template_name(self) -> str:
        return f"interview/workspace/builder/controls/{self.template}.html"

    def shown(self, value: Any) -> Any:
        """Returns the state for a stored value, which is None if the field is not set."""
        return "" if value is None else str(value)

    def posted(self) -> Any:
        return self.context.text(self.name)

    def stored(self, state: Any) -> Any:
        """Returns the value for a state, or None to leave the field out. It keeps any mistake."""
        return state.strip() or None

    def in_words(self, value: Any) -> str:
        return str(self.shown(value))


class Words(Control):
    """Text that can have answers piped into it."""

    def shown(self, value: Any) -> Any:
        return self.context.names.show(super().shown(value))

    def stored(self, state: Any) -> Any:
        return super().stored(self.context.names.read(state))


class Prose(Words):
    template = "prose"


class Number(Control):
    template = "number"

    def stored(self, state: Any) -> Any:
        number = as_number(state)
        return super().stored(state) if number is None else simplest(number)


class Tick(Control):
    template = "tick"

    def shown(self, value: Any) -> Any:
        return bool(self.default if value is None else value)

    def posted(self) -> Any:
        return bool(super().posted())

    def stored(self, state: Any) -> Any:
        return None if state == self.default else state

    def in_words(self, value: Any) -> str:
        return str(yesno(self.shown(value)))


class Menu(Control):
    template = "menu"

    def shown(self, value: Any) -> Any:
        return super().shown(self.default if value is None else value)

    def in_words(self, value: Any) -> str:
        return str(self.choices.get(self.shown(value), value))


class Ticks(Control):
    template = "ticks"

    def shown(self, value: Any) -> Any:
        return [name for name in self.choices if name in ((self.default or ()) if value is None else value)]

    def posted(self) -> Any:
        return self.shown(self.context.texts(self.name))

    def stored(self, state: Any) -> Any:
        return state

    def in_words(self, value: Any) -> str:
        return ", ".join(str(self.choices[name]) for name in self.shown(value))


class Lines(Control):
    template = "prose"

    def shown(self, value: Any) -> Any:
        return "\n".join(map(str, value or ()))

    def stored(self, state: Any) -> Any:
        return [line.strip() for line in state.splitlines() if line.strip()] or None


class Json(Control):
    """A box of JSON, for a field that has no better control."""

    def shown(self, value: Any) -> Any:
        return "" if value is None else json.dumps(value, ensure_ascii=False)

    def stored(self, state: Any) -> Any:
        try:
            value = read_json(state.encode())
            json.dumps(value, allow_nan=False)  # Postgres has no infinity in JSON.
            return map_text(value, storable)
        except (Refusal, ValueError):
            return super().stored(state)


class TypedValue(Control):
    """A value of the question itself, typed as a person would."""

    @property
    def question(self) -> Question | None:
        node = self.context.node
        if not (node and isinstance(question := node.loaded, Question)):
            return None
        return None if any(question.replace(default=None).errors()) else question

    def shown(self, value: Any) -> Any:
        if value is not None and self.question and isinstance(read := self.question.load(value), Value):
            return self.question.as_typed(read.value)
        return super().shown(value)

    def stored(self, state: Any) -> Any:
        if state.strip() and self.question and isinstance(read := self.question.read_likeliest(state), Value):
            return read.value
        return super().stored(state)
