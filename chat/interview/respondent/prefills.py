"""Checks the answers that staff or a project's code give ahead of an interview."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from django.utils import timezone

from chat.conversations import clean_text
from chat.interview.answers.walk import Walk
from chat.interview.definitions.errors import FieldError, InvalidJourney
from chat.interview.definitions.publishing import spec_of
from chat.interview.expressions.values import Kind
from chat.interview.models import Answer, Version
from chat.interview.question_types.base.question import Question
from chat.interview.reading.locales import english_values
from chat.interview.reading.outcomes import Outcome, Unclear, Value


def prefillable(version: Version) -> list[Question]:
    items = [place.item for place in spec_of(version).outline.scope.places.values()]
    return [item for item in items if isinstance(item, Question) and not item.needs_the_person]


def failed_checks(version: Version, values: Mapping[str, Any]) -> list[FieldError]:
    """Returns what the journey's own checks and filters say against these prefilled values."""
    answers = {key: Answer(key=key, state="answered", value=value) for key, value in values.items()}
    walk = Walk(spec_of(version).outline, answers, {}, timezone.localdate())
    return [FieldError((row.path,), row.problem) for row in walk.rows if row.problem]


class PrefillReader:
    """Checks the answers that staff give ahead. It remembers each reading, since a list repeats many."""

    def __init__(self, version: Version) -> None:
        self.version = version
        self.questions = {question.key: question for question in prefillable(version)}
        places = spec_of(version).outline.places
        self._checked = {one.name for one in places if one.expressions.keys() & {"check", "filter"}}
        self._readings: dict[tuple[str, str], Outcome] = {}

    def read(self, prefill: Mapping[str, str]) -> dict[str, str]:
        """Returns what a personal link keeps of them. Raises `InvalidJourney`, with each mistake by key."""
        typed, values, unclear = {}, {}, []
        for key, given in prefill.items():
            if not ((question := self.questions.get(key)) and (text := clean_text(given))):
                continue
            if (reading := self._readings.get((key, text))) is None:
                reading = self._readings[key, text] = question.within_limits(_read(question, text))
            if isinstance(reading, Unclear):
                unclear.append(FieldError((key,), reading.question))
            elif isinstance(reading, Value):
                values[key] = reading.value
            # "Tomorrow" means the day after the link was made.
            typed[key] = reading.value if question.is_relative and isinstance(reading, Value) else text
        if unclear := unclear + (
            failed_checks(self.version, values) if self._checked & values.keys() else []
        ):
            raise InvalidJourney(unclear)
        return typed

    def taken_as_other(self) -> dict[str, str]:
        """Returns, by question, a text that it has read which is none of the options."""
        return {
            key: text
            for (key, text), reading in reversed(self._readings.items())
            if self.questions[key].offers_other
            and isinstance(reading, Value)
            and "" in self.questions[key].counted_as(reading.value, text)
        }


def _read(question: Question, text: str) -> Outcome:
    """Takes plain text and ISO dates as they are, since a long list of them is slow to read as talk."""
    if question.is_free_text and not question.labels:
        return Value(text)
    if question.value_type.kind is Kind.DATE:
        with suppress(ValueError):
            if date.fromisoformat(text).isoformat() == text:
                return Value(text)
    with english_values():
        return question.read(text)
