"""Keeps the sheets of interviews under way in this process, so that a tap need not read every answer again.

Postgres stays the truth. A sheet is kept with its interview's `stamp`, which every write to the answers
replaces with a random one. So a sheet that another process has overtaken, or whose transaction was undone,
matches no row.
"""

import uuid
from operator import attrgetter
from threading import Lock, Timer
from typing import TYPE_CHECKING, NamedTuple

from cachetools import TTLCache
from django.utils import translation

from chat.interview.models import Interview

if TYPE_CHECKING:
    from chat.interview.answers.answer_sheet import AnswerSheet

_BYTES_KEPT = 60_000_000
_BYTES_A_ROW, _ROWS_OF_OVERHEAD = 2000, 5
_COPIES_OF_AN_ANSWER = 5  # As it was said, stored, indexed and drawn.
_SECONDS_KEPT = 300


class _Kept(NamedTuple):
    made_from: object
    sheet: "AnswerSheet"
    size: int


_lock = Lock()
_sheets: TTLCache[uuid.UUID, _Kept] = TTLCache(_BYTES_KEPT, _SECONDS_KEPT, getsizeof=attrgetter("size"))
_sweep: Timer | None = None


def find(interview: Interview) -> "AnswerSheet | None":
    with _lock:
        kept = _sheets.get(interview.pk) if interview.keeps_its_sheet else None
    return kept.sheet if kept and kept.made_from == _inputs_of(interview) else None


def keep(interview: Interview, sheet: "AnswerSheet") -> None:
    size = (len(sheet.rows) + _ROWS_OF_OVERHEAD) * _BYTES_A_ROW + len(
        interview.search_text
    ) * _COPIES_OF_AN_ANSWER
    if interview.keeps_its_sheet and size <= _BYTES_KEPT:
        with _lock:
            _sheets[interview.pk] = _Kept(_inputs_of(interview), sheet, size)
            _sweep_later()


def note_write(interview: Interview, sheet: "AnswerSheet") -> None:
    """Caches the sheet as the interview's, under a new stamp.

    Call it before changing an answer that it holds.
    """
    interview.cached_sheet, interview.stamp = sheet, uuid.uuid4()
    forget(interview.pk)
    keep(interview, sheet)


def forget(interview_id: uuid.UUID) -> None:
    with _lock:
        _sheets.pop(interview_id, None)


def _sweep_later() -> None:
    """Has old sheets dropped even if the process falls idle, since another may have erased their answers."""
    global _sweep

    def sweep() -> None:
        global _sweep
        with _lock:
            _sheets.expire()
            _sweep = None
            _sweep_later()

    if _sweep is None and _sheets:
        _sweep = Timer(_SECONDS_KEPT, sweep)
        _sweep.daemon = True
        _sweep.start()


def _inputs_of(interview: Interview) -> object:
    """Returns all that a sheet depends on. Some of its words are in the language that was active."""
    answers = (interview.stamp, interview.follow_ups, interview.hidden, interview.started_on)
    return (*answers, interview.version_id, interview.language, translation.get_language())
