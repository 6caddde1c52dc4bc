"""Receipts, which show what was stored from typed words, and have Undo for as long as it stands."""

from collections.abc import Iterable
from typing import Any

from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.recent_sheets import note_write
from chat.interview.answers.rows import Row
from chat.interview.interviewer.state import Change
from chat.interview.models import Interview


def receipt_for(row: Row, shown: str) -> dict[str, Any]:
    # A gate goes by its question, since "Medicine: No" would read as if the entries before it were gone.
    label = row.worded.question if row.entry else row.label
    return {"key": row.path, "label": label, "shown": shown, "undo": True}


def issue_receipts(interview: Interview, paths: Iterable[str]) -> list[dict[str, Any]]:
    """Returns the receipts of those answers, and notes on each that the latest message shows it."""
    rows = [row for path in paths if (row := sheet_of(interview).row(path)) and row.answer]
    for row in rows:
        assert row.answer
        note_write(interview, sheet_of(interview))
        row.answer.receipt = interview.conversation.length - 1
        row.answer.save(update_fields=["receipt"])
    return [receipt_for(row, row.show_as_reply(row.answer)) for row in rows]


def change_that_undoes(row: Row) -> Change:
    """Returns the change that puts back the row's answer before this one, or that leaves it open."""
    assert row.answer
    for before in row.answer.history.order_by("-id").values("state", "value", "said", "source")[1:2]:
        return Change.model_validate({"path": row.path, **before})
    return Change(path=row.path, state="open")
