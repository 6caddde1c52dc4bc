"""Keeps the sheets of interviews under way in this process, so that a tap need not read every answer again.

Postgres stays the truth. A sheet is kept with its interview's `stamp`, which every write to the answers
replaces with a random one. So a sheet that another process has overtaken, or whose transaction was undone,
matches no row.
"""

import uuid
from threading import Lock
from typing import TYPE_CHECKING

from cachetools import TTLCache
from django.utils import translation

from chat.interview.models import Interview

if TYPE_CHECKING:
    from chat.interview.answers.answer_sheet import AnswerSheet

_ROWS_KEPT = 30_000  # A row with its answer takes about 2 kB.
_ROWS_OF_OVERHEAD = 5
_SECONDS_KEPT = 300

_lock = Lock()
_sheets: TTLCache[uuid.UUID, tuple[object, "AnswerSheet"]] = TTLCache(
    _ROWS_KEPT, _SECONDS_KEPT, getsizeof=lambda kept: min(len(kept[1].rows) + _ROWS_OF_OVERHEAD, _ROWS_KEPT)
)


def find(interview: Interview) -> "AnswerSheet | None":
    with _lock:
        made_from, sheet = _sheets.get(interview.pk, (None, None))
    return sheet if interview.is_in_use and made_from == _inputs_of(interview) else None


def keep(interview: Interview, sheet: "AnswerSheet") -> None:
    if interview.is_in_use:
        with _lock:
            _sheets[interview.pk] = (_inputs_of(interview), sheet)


def note_write(interview: Interview, sheet: "AnswerSheet") -> None:
    """Makes it the interview's sheet, under a new stamp. Call it before changing an answer that it holds."""
    interview.cached_sheet, interview.stamp = sheet, uuid.uuid4()
    forget(interview.pk)
    keep(interview, sheet)


def forget(interview_id: uuid.UUID) -> None:
    with _lock:
        _sheets.pop(interview_id, None)


def _inputs_of(interview: Interview) -> object:
    """Returns all that a sheet depends on. Some of its words are in the language that was active."""
    answers = (interview.stamp, interview.follow_ups, interview.hidden, interview.started_on)
    return (*answers, interview.version_id, interview.language, translation.get_language())
