"""Finished interviews, for other apps to read. The caller checks `interview.view_interview`."""

from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.models import Interview
from chat.interview.reading.text import comparable

__all__ = ["Result", "find_results", "read_result"]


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
    return [_result(interview) for interview in interviews.order_by("-completed_at")[:limit]]


def read_result(interview_id: UUID) -> Result | None:
    interview = _finished().filter(pk=interview_id).first()
    return _result(interview) if interview else None


def _finished() -> QuerySet[Interview]:
    interviews = Interview.objects.filter(status=Interview.Status.COMPLETED, journey__isnull=False)
    return interviews.select_related("version")


def _result(interview: Interview) -> Result:
    return Result(
        id=interview.pk,
        journey=interview.version.title,
        completed_on=timezone.localdate(interview.completed_at),
        admin_url=reverse("admin:interview_journey_interview", args=[interview.journey_id, interview.pk]),
        answers=sheet_of(interview).in_words(),
    )
