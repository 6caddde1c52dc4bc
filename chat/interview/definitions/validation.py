"""Checks a journey as a whole, and names each mistake with its place."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import gettext as _
from pydantic import ValidationError

from chat.ai import get_model
from chat.conversations import Refusal
from chat.interview.definitions.schema import Condition, JourneySpec, QuestionSpec
from chat.interview.reading import Unclear, Value, parse

Place = tuple[str | int, ...]


class Mistake(NamedTuple):
    place: Place
    problem: str

    def __str__(self) -> str:
        words = (f"number {part + 1}" if isinstance(part, int) else part for part in self.place)
        return f"{', '.join(words) or 'The journey'}: {self.problem}"


class Mistakes(Refusal, ValueError):
    def __init__(self, found: list[Mistake]) -> None:
        super().__init__("\n".join(map(str, found)))
        self.found = found


def check(document: Any) -> JourneySpec:
    try:
        spec = JourneySpec.model_validate(document)
    except ValidationError as error:
        raise Mistakes(
            [Mistake(problem["loc"], _in_plain_words(problem)) for problem in error.errors()]
        ) from None
    if found := list(_find(spec)):
        raise Mistakes(found)
    return spec


def _in_plain_words(problem: Mapping[str, Any]) -> str:
    match problem["type"], problem["loc"][-1:]:
        case "missing" | "string_too_short", _field:
            return _("This is required.")
        case "too_short", _field:
            return _("Add at least one.")
        case "extra_forbidden", _field:
            return _("A journey file has no such key here. Check its spelling.")
        case "string_pattern_mismatch", ("accent",):
            return _("Write a colour like #1b6b5c.")
        case "string_pattern_mismatch", ("slug",):
            return _("Use up to 50 letters, digits, - and _.")
        case "string_pattern_mismatch", _field:
            return _("Start with a letter, and use up to 64 letters, digits, - and _.")
    return str(problem["msg"]).removeprefix("Value error, ").rstrip(".") + "."


def _find(spec: JourneySpec) -> Iterator[Mistake]:
    if spec.model:
        try:
            get_model(spec.model)
        except ImproperlyConfigured as error:
            yield Mistake(("model",), str(error))
    earlier: dict[str, QuestionSpec] = {}
    for index, question in enumerate(spec.questions):
        if question.key in earlier:
            problem = _("An earlier question has the key “%(key)s”.") % {"key": question.key}
            yield Mistake(("questions", index, "key"), problem)
        for field, problem in _option_mistakes(question):
            yield Mistake(("questions", index, field), problem)
        for field, problem in _condition_mistakes(question.when, earlier) if question.when else ():
            yield Mistake(("questions", index, "when", field), problem)
        earlier.setdefault(question.key, question)
    for index, section in enumerate(spec.report.sections if spec.report else ()):
        place = ("report", "sections", index, "of")
        if section.of and section.kind != "split":
            yield Mistake(place, _("Only a split can divide an amount."))
        elif section.of and (section.of not in earlier or earlier[section.of].type != "money"):
            yield Mistake(place, _("“%(key)s” is not a money question.") % {"key": section.of})


def _option_mistakes(question: QuestionSpec) -> Iterator[tuple[str, str]]:
    labels = [option.label for option in question.options]
    if len(labels) == 1 or (not labels and (question.type == "choice" or question.suggest)):
        yield "options", _("It needs at least two options.")
    if len({label.casefold() for label in labels}) < len(labels):
        yield "options", _("Two of the options are the same.")
    if question.multi and question.type != "choice":
        yield "multi", _("Only a choice can have several picks.")
    for label in labels if question.type != "choice" else ():
        if isinstance(parse(label, question.type, options=labels), Unclear):
            yield (
                "options",
                _("“%(label)s” cannot be read as %(type)s.") % {"label": label, "type": question.type},
            )


def _condition_mistakes(when: Condition, earlier: Mapping[str, QuestionSpec]) -> Iterator[tuple[str, str]]:
    subject = earlier.get(when.key)
    if subject is None:
        yield "key", _("“%(key)s” is not an earlier question.") % {"key": when.key}
        return
    for field, limit in [("at_least", when.at_least), ("at_most", when.at_most)]:
        if limit is not None and subject.type not in ("number", "money"):
            yield field, _("“%(key)s” is not a number or money.") % {"key": when.key}
    if when.at_least is not None and when.at_most is not None and when.at_least > when.at_most:
        yield "at_most", _("No answer can be that small and that large.")
    labels = [option.label.casefold() for option in subject.options]
    for field, values in [("is", when.is_), ("is_not", when.is_not)]:
        for value in values or ():
            if subject.type == "money":
                yield field, _("Test money with “at least” or “at most”.")
            elif subject.type == "yes_no" and not isinstance(value, bool):
                yield field, _("Write yes or no (in a file, true or false).")
            elif subject.type in ("number", "url", "email", "date") and (
                hint := _stored_form(value, subject)
            ):
                yield field, hint
            elif subject.type == "choice" and not subject.suggest and str(value).casefold() not in labels:
                yield (
                    field,
                    _("“%(value)s” is not an option of “%(key)s”.") % {"value": value, "key": when.key},
                )


def _stored_form(value: object, subject: QuestionSpec) -> str:
    """A condition is compared with the stored value, so any other spelling would never match."""
    reading = parse(str(value), subject.type) if isinstance(value, str) else Value(value)
    if not isinstance(reading, Value):
        return _("“%(label)s” cannot be read as %(type)s.") % {"label": value, "type": subject.type}
    is_same = str(reading.value).casefold() == str(value).casefold()
    return "" if is_same else _("Write it as %(value)s.") % {"value": reading.value}
