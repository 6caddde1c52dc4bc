"""Finished interviews, for other apps to read. The caller checks `interview.view_interview`."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.db import connection
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.erasure import interview_erased
from chat.interview.models import Interview
from chat.interview.reading.text import comparable

__all__ = ["Result", "find_results", "interview_erased", "read_result", "which_are_erased"]


@dataclass(frozen=True)
class Result:
    id: UUID
    journey: str
    completed_on: date
    admin_url: str
    answers: list[tuple[str, str]]  # Each question, with an answer that a stranger wrote.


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
    return interviews.select_related("version")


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
    return [_result(interview) for interview in found if interview.pk in held]


def _result(interview: Interview) -> Result:
    return Result(
        id=interview.pk,
        journey=interview.version.title,
        completed_on=timezone.localdate(interview.completed_at),
        admin_url=reverse("admin:interview_journey_interview", args=[interview.journey_id, interview.pk]),
        answers=sheet_of(interview).in_words(),
    )
