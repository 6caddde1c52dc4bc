"""Writes to a journey's log. `what` must hold no respondent's words, since the log outlives an erasure."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from chat.interview.models import Activity

Action = Activity.Action
_SAME_VISIT = timedelta(minutes=15)


def log(user: Any, journey_id: int, action: Action, what: str, interview_id: UUID | None = None) -> None:
    log_each(user, journey_id, action, what, [interview_id])


def log_each(user: Any, journey_id: int, action: Action, what: str, ids: Iterable[UUID | None]) -> None:
    entry = {"journey_id": journey_id, "username": user.get_username(), "action": action, "what": what}
    Activity.objects.bulk_create([Activity(interview_id=pk, **entry) for pk in ids], batch_size=1000)


def log_once(user: Any, journey_id: int, action: Action, what: str, interview_id: UUID | None = None) -> None:
    """Logs what is done many times in a row, unless the same was logged in the last quarter of an hour."""
    same = {"username": user.get_username(), "action": action, "what": what, "interview_id": interview_id}
    recent = Activity.objects.filter(journey=journey_id, created_at__gt=timezone.now() - _SAME_VISIT, **same)
    if not recent.exists():
        log(user, journey_id, action, what, interview_id)
