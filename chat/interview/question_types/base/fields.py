"""The kinds of field that a journey file is made of."""

import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from annotated_types import MaxLen, MinLen
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from chat.interview.expressions.syntax import KEY, parse
from chat.interview.reading.numerals import simplest
from chat.interview.text import storable


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", storable(text.replace("\0", "")))


def tidy_prose(value: Any) -> Any:
    return _plain(value).replace("\r\n", "\n").strip() if isinstance(value, str) else value


def _one_line(value: Any) -> Any:
    return " ".join(_plain(value).split()) if isinstance(value, str) else value


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _parses(text: str) -> str:
    if text:
        parse(text)
    return text


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
# The last note on each of these tells the builder which control to give it.
Prose = Annotated[str, BeforeValidator(tidy_prose), "prose"]
Line = Annotated[str, BeforeValidator(_one_line), "line"]
Key = Annotated[str, Field(pattern=f"^{KEY}$"), BeforeValidator(_one_line), "key"]
Expression = Annotated[Prose, AfterValidator(_parses), "expression"]
# A whole number is written back without its ".0".
Number = Annotated[float, Field(gt=-1e15, lt=1e15), AfterValidator(simplest), PlainSerializer(simplest)]


class Caption(NamedTuple):
    """How the builder presents a field."""

    label: Any
    hint: Any = ""
    is_rare: bool = False  # It is then under "More settings".
    choices: Mapping[str, Any] = {}  # The words for a `Literal`'s values.
    control: str = ""  # In place of the one for its annotation: "condition", "score" or "answer".


class Strict(BaseModel):
    """A part of a journey file. It never changes, since all interviews on a version share one copy."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, defer_build=True)

    # By field, and added to those of the base classes. None leaves a field out of the builder.
    captions: ClassVar[Mapping[str, Caption | None]] = {}

    def fitted(self, name: str, text: str) -> str:
        """Returns the text, cut or filled out so that the field of that name would take it."""
        limits = {type(limit): limit for limit in type(self).model_fields[name].metadata}
        if not text.strip():
            return "…" if MinLen in limits else ""
        return text if MaxLen not in limits else _shortened(text, limits[MaxLen].max_length)

    def replace(self, **changes: Any) -> Self:
        """Returns a copy with these fields changed. Unlike `model_copy`, it keeps no cached property."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return self.model_construct(**fields | changes)
