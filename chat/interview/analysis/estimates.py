"""Estimates what an analysis will cost."""

from dataclasses import dataclass
from decimal import Decimal
from math import ceil
from uuid import UUID

from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import Least, Length

from chat.ai import Model, cost_of_call
from chat.interview.analysis import summarising, theming
from chat.interview.analysis.backlog import answers_to
from chat.interview.analysis.batches import ANSWERS_A_CALL
from chat.interview.analysis.excerpts import MAX_SUMMARISED_LENGTH, MAX_THEMED_LENGTH
from chat.interview.analysis.questions import open_questions
from chat.interview.definitions.publishing import spec_of
from chat.interview.models import Analysis, Interview, Journey

# Rules of thumb, on the high side. The output allows for some thinking.
_CHARACTERS_A_TOKEN = 3
_USUAL_ANSWER_LENGTH, _MARKUP_LENGTH, _THEME_LIST_LENGTH, _SCHEMA_LENGTH = 100, 30, 2000, 900
_OUTPUT_A_CALL, _OUTPUT_AN_ANSWER = 300, 50
_SAMPLE = 500


@dataclass(frozen=True)
class Estimate:
    count: int
    tokens: int
    cost: Decimal | None  # None if the model is unpriced.
    cost_of_a_hundred: Decimal | None  # New ones, which come one at a time.


def estimate(analysis: Analysis, interviews: QuerySet[Interview], model: Model) -> Estimate:
    """Returns what reading those interviews would take, by the lengths of a sample of them."""
    count, sample = interviews.count(), list(interviews.values_list("pk", flat=True)[:_SAMPLE])
    if analysis.question:
        fixed, each = len(theming.INSTRUCTIONS) + _THEME_LIST_LENGTH, _answer_length(analysis, sample)
    else:
        tags = analysis.labels.all() if analysis.pk else []
        listed = sum(len(tag.name) + len(tag.description) + _MARKUP_LENGTH for tag in tags)
        fixed, each = len(summarising.INSTRUCTIONS) + listed, _interview_length(analysis.journey, sample)

    def call(size: float) -> dict[str, int]:
        return {
            "input_tokens": ceil((fixed + _SCHEMA_LENGTH + each * size) / _CHARACTERS_A_TOKEN),
            "output_tokens": ceil(_OUTPUT_A_CALL + _OUTPUT_AN_ANSWER * size),
        }

    calls = ceil(count / ANSWERS_A_CALL) if analysis.question else count
    usual = call(count / max(calls, 1))
    cost, single = cost_of_call(model.id, **usual), cost_of_call(model.id, **call(1))
    return Estimate(count, sum(usual.values()) * calls, cost and cost * calls, single and single * 100)


def _answer_length(analysis: Analysis, sample: list[UUID]) -> float:
    question = open_questions(analysis.journey).get(analysis.question)
    if not (question and sample):
        return _USUAL_ANSWER_LENGTH
    answers = answers_to(analysis.journey, question).filter(interview__in=sample)
    total: int = answers.aggregate(it=Sum(Least(Length("search_text"), MAX_THEMED_LENGTH), default=0))["it"]
    return total / len(sample) + _MARKUP_LENGTH


def _interview_length(journey: Journey, sample: list[UUID]) -> float:
    questions = spec_of(journey.published).outline.questions if journey.published else []
    asked = sum(len(question.question) + _MARKUP_LENGTH for _place, question in questions)
    found = journey.interviews.filter(pk__in=sample).aggregate(
        count=Count("*"), length=Sum(Length("search_text"), default=0)
    )
    given = found["length"] / found["count"] if found["count"] else _USUAL_ANSWER_LENGTH * len(questions)
    return float(min(asked + given, MAX_SUMMARISED_LENGTH))
