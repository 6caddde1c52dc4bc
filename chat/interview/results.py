"""Finished interviews, for other apps to read. The caller checks `interview.view_interview`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.erasure import interview_erased
from chat.interview.answers.frames import Frame
from chat.interview.models import Interview
from chat.interview.question_types import Question
from chat.interview.reading.text import comparable

__all__ = ["Result", "find_results", "interview_erased", "read_result", "which_are_erased"]


@dataclass(frozen=True)
class Result:
    id: UUID
    journey: str
    completed_on: date
    admin_url: str
    answers: list[tuple[str, str]]  # Each question, with an answer that a stranger wrote.
    slug: str = ""
    user_id: Any = None  # None for a guest.
    values: Mapping[str, Any] = field(default_factory=dict)  # Typed, and by key.


def find_results(words: str = "", *, limit: int = 10) -> list[Result]:
    """Newest first. Each word must be in the answers or in the journey's title."""
    interviews = _finished()
    for word in words.split():
        interviews = interviews.filter(
            Q(search_text__contains=comparable(word)) | Q(version__title__icontains=word)
        )
    return _results(interviews.order_by("-completed_at")[:limit])


def read_result(interview_id: UUID) -> Result | None:
    return next(iter(_results(_finished().filter(pk=interview_id))), None)


def which_are_erased(interview_ids: Collection[UUID]) -> set[UUID]:
    """Returns those of the ids that no interview has any more."""
    return set(interview_ids) - set(
        Interview.objects.filter(pk__in=interview_ids).values_list("pk", flat=True)
    )


def _finished() -> QuerySet[Interview]:
    interviews = Interview.objects.filter(status=Interview.Status.COMPLETED, journey__isnull=False)
    return interviews.select_related("version__journey", "conversation")


def _results(interviews: Iterable[Interview]) -> list[Result]:
    """Reads the interviews, and keeps them from being erased until the caller's transaction ends.

    Whatever the caller stores is then there for `interview_erased` to find. One that is being erased is left
    out, since its erasure may be waiting for a lock that the caller holds.
    """
    found = list(interviews)
    with connection.cursor() as cursor:  # Django has no FOR KEY SHARE, the lock that blocks only a delete.
        cursor.execute(
            "SELECT conversation_id FROM interview_interview WHERE conversation_id = ANY(%s) "
            "FOR KEY SHARE SKIP LOCKED",
            [[interview.pk for interview in found]],
        )
        held = {pk for (pk,) in cursor.fetchall()}
    return [result_of(interview) for interview in found if interview.pk in held]


def result_of(interview: Interview) -> Result:
    with timezone.override(interview.conversation.time_zone or None):
        values = _values_in(interview, sheet_of(interview).walk.top)
    return Result(
        id=interview.pk,
        journey=interview.version.title,
        completed_on=timezone.localdate(interview.completed_at),
        admin_url=reverse("admin:interview_journey_interview", args=[interview.journey_id, interview.pk]),
        answers=sheet_of(interview).in_words(),
        slug=interview.version.journey.slug,
        user_id=interview.conversation.user_id,
        values=values,
    )


def _values_in(interview: Interview, frame: Frame) -> dict[str, Any]:
    """Returns a value for every key of the journey or of one entry: None for what has no answer."""
    values: dict[str, Any] = dict.fromkeys(frame.hidden)
    for key, place in frame.scope.places.items():
        if key in frame.entries:
            values[key] = [_values_in(interview, entry) for entry in frame.entries[key]]
        elif (row := frame.rows.get(key)) and row.answer and row.answer.value is not None:
            values[key] = row.question.to_python(row.exported(interview.pk))
        elif isinstance(place.item, Question) or place.inner or getattr(place.item, "export", False):
            values[key] = None
    for derived in sheet_of(interview).derived(frame):
        value = derived.value
        values[derived.path.rpartition(".")[2]] = Decimal(str(value)) if isinstance(value, float) else value
    return values
