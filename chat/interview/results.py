"""Finished interviews, for other apps to read. Without a `user`, the caller checks who may."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.interview.access.activity import Action, log_once
from chat.interview.access.roles import journeys_for, site_abilities
from chat.interview.answers.answer_sheet import sheet_of, worded_for_staff
from chat.interview.answers.becoming_private import made_private
from chat.interview.answers.copies import ChatCopies, hold_against_erasure, which_are_erased
from chat.interview.answers.erasure import interview_erased
from chat.interview.answers.frames import Frame
from chat.interview.answers.privacy import private_names, shareable_rows, shareable_values, shareable_words
from chat.interview.models import Interview, Journey
from chat.interview.question_types import Question
from chat.interview.reading.text import searchable

__all__ = [
    "ChatCopies",
    "Result",
    "find_results",
    "interview_erased",
    "made_private",
    "may_read_results",
    "read_result",
    "which_are_erased",
]

_MOST_PASSED_OVER = 200  # Of those that match a search only by a private answer.


@dataclass(frozen=True)
class Result:
    id: UUID
    journey: str
    completed_on: date
    admin_url: str
    answers: list[tuple[str, str]]  # Each question, with a stranger's answer. None is private.
    slug: str = ""
    user_id: Any = None  # None for a guest.
    values: Mapping[str, Any] = field(default_factory=dict)  # Typed, and by key. Private ones too.
    language: str = ""


def find_results(words: str = "", *, limit: int = 10, user: Any = None) -> list[Result]:
    """Returns the newest that have each word in their answers or title, of those that `user` may read."""
    interviews = _finished(user)
    for word in words.split():
        interviews = interviews.filter(
            Q(search_text__contains=searchable(word)) | Q(version__title__icontains=word)
        )
    newest = interviews.order_by("-completed_at")[: limit + _MOST_PASSED_OVER].iterator(chunk_size=50)
    return _results(islice((one for one in newest if _matches_openly(one, words)), limit), user)


def read_result(interview_id: UUID, *, user: Any = None) -> Result | None:
    return next(iter(_results(_finished(user).filter(pk=interview_id), user)), None)


def may_read_results(user: Any) -> bool:
    """Returns whether the user may read the interviews of any journey."""
    return "view_interview" in site_abilities(user) or journeys_for(user, "view_interview").exists()


def _matches_openly(interview: Interview, words: str) -> bool:
    """Returns whether the words match with no help from a private answer, which a match would give away."""
    if not (words and private_names(interview.version)):
        return True
    with worded_for_staff(interview):
        said = [
            text for row in shareable_rows(interview) if row.answer for text in (row.shown, row.answer.said)
        ]
        values = [value.shown for value in shareable_values(interview)]
    text = searchable("\n".join([interview.version.title, str(interview.pk), *said, *values]))
    return all(searchable(word) in text for word in words.split())


def _finished(user: Any) -> QuerySet[Interview]:
    journeys = Journey.objects.all() if user is None else journeys_for(user, "view_interview")
    interviews = Interview.objects.filter(status=Interview.Status.COMPLETED, journey__in=journeys)
    return interviews.select_related("version__journey", "conversation")


def _results(interviews: Iterable[Interview], user: Any) -> list[Result]:
    """Reads the interviews, and keeps them from being erased until the caller's transaction ends."""
    found = list(interviews)
    held = hold_against_erasure([interview.pk for interview in found])
    found = [interview for interview in found if interview.pk in held]
    for interview in found if user else ():
        log_once(user, interview.version.journey_id, Action.VIEWED, _("Through an agent."), interview.pk)
    return list(map(result_of, found))


def result_of(interview: Interview) -> Result:
    with timezone.override(interview.conversation.time_zone or None), worded_for_staff(interview) as sheet:
        values, answers = _values_in(interview, sheet.walk.top), shareable_words(interview)
    return Result(
        id=interview.pk,
        journey=interview.version.title,
        completed_on=timezone.localdate(interview.completed_at),
        admin_url=reverse("interview:manage:interview", args=[interview.version.journey.slug, interview.pk]),
        answers=answers,
        language=interview.language or settings.LANGUAGE_CODE,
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
