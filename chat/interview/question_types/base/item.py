"""Anything that can stand in a journey's list of questions."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

from django.utils.text import camel_case_to_spaces, capfirst
from django.utils.translation import gettext_lazy
from pydantic import Field, TypeAdapter, field_validator

from chat.interview.expressions.piping import Escaping, has_braces
from chat.interview.expressions.syntax import Node, parse
from chat.interview.expressions.values import Kind, Type
from chat.interview.question_types.base.conditions import Condition
from chat.interview.question_types.base.fields import Caption, Expression, Key, Line, Prose, Strict
from chat.interview.question_types.base.images import Image

_EXPRESSION: TypeAdapter[str] = TypeAdapter(Expression)

Fill = Callable[[str, Escaping], str]  # Pipes answers into words.


class Item(Strict):
    """The base class of all that a journey lists.

    The fields of a subclass are its keys in the journey file.
    """

    name: ClassVar[str]  # Its `type` in the file.
    verbose_name: ClassVar[Any] = ""  # Its name in the builder, if not that one.
    worded_fields: ClassVar[Mapping[str, Escaping]] = {}  # Those into which answers are piped.

    key: Key
    type: Line = "text"
    when: str | Condition | None = None
    source_id: Line = Field("", max_length=255)

    captions = {
        "key": None,
        "type": None,
        "source_id": None,
        "when": Caption(gettext_lazy("Show when"), control="condition"),
    }

    def __str__(self) -> str:
        return getattr(self, "label", "") or capfirst(
            camel_case_to_spaces(self.key).replace("_", " ").replace("-", " ")
        )

    @field_validator("when", mode="before")
    @classmethod
    def _read_when(cls, when: Any) -> Any:
        """Picks the branch of the union here, so that a mistake is reported once."""
        if isinstance(when, str):
            return _EXPRESSION.validate_python(when) or None
        return None if when is None else Condition.model_validate(when)

    @cached_property
    def condition(self) -> Node | None:
        if isinstance(self.when, Condition):
            return self.when.tree
        return parse(self.when) if self.when else None

    @property
    def value_type(self) -> Type:
        """What an expression sees in it."""
        return Type(Kind.NOTHING)

    def words(self) -> Iterator[tuple[str, str]]:
        """Yields each text that can have an answer piped into it, with the name of its field."""
        return ((name, getattr(self, name)) for name in self.worded_fields)

    @cached_property
    def has_pipes(self) -> bool:
        return any(has_braces(text) for _name, text in self.words())

    def worded(self, fill: Fill) -> Self:
        """Returns a copy with answers piped into its words."""
        filled = {name: fill(getattr(self, name), escaping) for name, escaping in self.worded_fields.items()}
        # A card stores its words, and reads them back through these same fields. An address is never cut.
        words = {name for name, escaping in self.worded_fields.items() if escaping is not Escaping.URL}
        return self.replace(**filled | {name: self.fitted(name, filled[name]) for name in words})

    def images(self) -> Iterator[Image]:
        return iter(())

    def errors(self) -> Iterator[tuple[str, str]]:
        """Yields a field's name and what is wrong with it, for settings that do not fit together."""
        return iter(())


class VisibleItem(Item):
    """An item that the person sees. `help` is Markdown."""

    worded_fields = {"help": Escaping.MARKDOWN}

    help: Prose = Field("", max_length=10_000)
    image: Image | None = None

    captions = {
        "help": Caption(
            gettext_lazy("Help"),
            gettext_lazy("Smaller words under it. **Stars** make them bold."),
            is_rare=True,
        ),
        "image": Caption(gettext_lazy("Image"), is_rare=True),
    }

    def images(self) -> Iterator[Image]:
        if self.image:
            yield self.image
