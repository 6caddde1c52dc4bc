"""The journey file: its shape. `mistakes` checks how its parts fit together."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from chat.interview.definitions.fields import AnyCase, Key, Line, Prose, Strict
from chat.interview.definitions.reports import ReportSpec
from chat.interview.reading import QUESTION_TYPES


class OptionSpec(Strict):
    label: Line = Field(min_length=1, max_length=200)
    description: Line | None = Field(None, max_length=500)

    @model_validator(mode="before")
    @classmethod
    def _from_label(cls, value: Any) -> Any:
        return {"label": value} if isinstance(value, str) else value


class Condition(Strict):
    """Holds when the question named has been answered, and every test given is met."""

    key: Line
    is_: list[Line | bool | int | float] | None = Field(None, alias="is")
    is_not: list[Line | bool | int | float] | None = None
    at_least: float | None = None
    at_most: float | None = None

    @field_validator("is_", "is_not", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return value if value is None or isinstance(value, list) else [value]


class QuestionSpec(Strict):
    key: Key
    type: Line = "text"
    question: Line = Field(min_length=1, max_length=1000)
    label: Line = Field("", max_length=100)
    why: Prose = ""
    required: bool = True
    options: list[OptionSpec] = []
    multi: bool = False
    other: bool = True
    suggest: bool = False
    when: Condition | None = None

    @field_validator("type")
    @classmethod
    def _known_type(cls, value: str) -> str:
        if value.lower() not in QUESTION_TYPES:
            raise ValueError(f"{value!r} is not one of {', '.join(QUESTION_TYPES)}")
        return value.lower()


class JourneySpec(Strict):
    format: Annotated[Literal[1], BeforeValidator(lambda value: 1 if value == "1" else value)] = 1
    slug: Annotated[str, Field(pattern=r"^[a-z0-9_-]{1,50}$"), AnyCase]
    title: Line = Field(min_length=1, max_length=200)
    description: Prose = ""
    greeting: Prose = ""
    name: Line = Field("", max_length=100)
    tone: Prose = ""
    consent: Prose = ""
    accent: Annotated[str, Field(pattern=r"^(#[0-9a-f]{6})?$"), AnyCase] = ""
    pace: Annotated[Literal["model", "quick"], AnyCase] = "model"
    model: Line = Field("", max_length=200)
    resume: bool = True
    files: bool = False
    report: ReportSpec | None = None
    questions: list[QuestionSpec] = Field(min_length=1, max_length=200)
