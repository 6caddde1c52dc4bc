"""Finds the way back through a repeat, for a person who opened an entry by mistake or closed it too soon."""

from django.utils.translation import gettext as _

from chat.interview.answers.rows import Row
from chat.interview.interviewer.state import Button, Change, State
from chat.interview.reading.free_text import is_a_paragraph
from chat.interview.reading.outcomes import NoValue, Outcome, Unsure, Value
from chat.interview.reading.text import fold
from chat.interview.reading.vocabulary import phrases


def gate_before(state: State) -> Row | None:
    """Returns the gate that was answered just before the open question, or else before the review."""
    rows, here = state.sheet.rows, state.open_row
    at = rows.index(here) if here else len(rows)
    gate = rows[at - 1] if at else None
    return gate if gate and gate.entry and gate.answer and not gate.entry.is_needed else None


def way_out(state: State, row: Row | None, heard: Outcome | Unsure | None, text: str) -> Button | None:
    """Returns a button that removes a new entry, if the reply to its first question says there is none."""
    if row is None or row.answer or row is not state.open_row or not (gate := gate_before(state)):
        return None
    is_skipped = heard == NoValue("skipped") and row.question.required
    is_an_answer = isinstance(heard, NoValue) or (isinstance(heard, Value) and not row.question.is_free_text)
    is_denied = phrases("yes_no.no", "declining.nothing").start(fold(text))
    is_meant = is_skipped or (is_denied and not is_an_answer and not is_a_paragraph(text))
    return button_to_remove(gate) if is_meant and gate.is_an_entry else None


def button_to_remove(gate: Row) -> Button:
    label = _("Remove %(name)s") % {"name": gate.entry}
    return Button(label=label, changes=(Change.of(gate, NoValue("skipped")),))
