"""The journey file: its shape, and the mistakes that it can hold."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from chat.interview.parsing import QUESTION_TYPES, Unclear, parse
from chat.interview.reports.definition import ReportSpec
from chat.interview.spec_fields import Key, Line, Prose, Strict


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

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        labels = [option.label for option in self.options]
        if len(labels) == 1 or (not labels and (self.type == "choice" or self.suggest)):
            raise ValueError("it needs at least two options")
        if len({label.casefold() for label in labels}) < len(labels):
            raise ValueError("two of its options are the same")
        if self.multi and self.type != "choice":
            raise ValueError("only a choice can be multi")
        for label in labels:
            if self.type != "choice" and isinstance(parse(label, self.type, options=labels), Unclear):
                raise ValueError(f"the option {label!r} cannot be read as {self.type}")
        return self


class JourneySpec(Strict):
    format: Literal[1] = 1
    slug: Line = Field(pattern=r"^[A-Za-z0-9_-]{1,50}$")
    title: Line = Field(min_length=1, max_length=200)
    description: Prose = ""
    greeting: Prose = ""
    pace: Literal["model", "quick"] = "model"
    resume: bool = True
    files: bool = False
    report: ReportSpec | None = None
    questions: list[QuestionSpec] = Field(min_length=1, max_length=200)

    @model_validator(mode="after")
    def _questions_agree(self) -> Self:
        earlier: dict[str, QuestionSpec] = {}
        for question in self.questions:
            if question.key in earlier:
                raise ValueError(f"two questions have the key {question.key!r}")
            if question.when and (problem := _check_condition(question.when, earlier)):
                raise ValueError(f"the condition of {question.key!r} {problem}")
            earlier[question.key] = question
        for section in self.report.sections if self.report else ():
            if section.of and (section.of not in earlier or earlier[section.of].type != "money"):
                raise ValueError(f"{section.title!r} divides {section.of!r}, which is not a money question")
        return self


def _check_condition(when: Condition, earlier: dict[str, QuestionSpec]) -> str:
    subject = earlier.get(when.key)
    if subject is None:
        return f"names {when.key!r}, which is not an earlier question"
    if (when.at_least, when.at_most) != (None, None) and subject.type not in ("number", "money"):
        return f"sets a limit on {when.key!r}, which is not a number or money"
    for value in (*(when.is_ or ()), *(when.is_not or ())):
        if subject.type == "money":
            return f"compares money with {value!r}: use at_least or at_most"
        if subject.type == "yes_no" and not isinstance(value, bool):
            return f"compares {when.key!r} with {value!r}: use true or false"
        labels = [option.label.casefold() for option in subject.options]
        if subject.type == "choice" and not subject.suggest and str(value).casefold() not in labels:
            return f"names {value!r}, which is not an option of {when.key!r}"
    return ""
