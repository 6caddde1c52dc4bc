"""Notices, headings and alerts. The server shows each with the next card, so no model can leave one out."""

from typing import Any

from chat.interview.answers.rows import DisplayItem, Row
from chat.interview.interviewer.state import State, save_state, state_of
from chat.interview.models import Interview
from chat.interview.question_types.notice import Notice

Notices = dict[str, dict[str, Any]]  # As their template takes them, by path.


def unseen_before(state: State, row: Row | None) -> Notices:
    """Returns the alerts, and then those that come before the row, or with None before the review."""
    items = state.sheet.unseen_before(row, state.seen)
    return unseen_alerts(state) | {item.path: _as_shown(item) for item in items}


def unseen_alerts(state: State) -> Notices:
    alerts, names = state.sheet.spec.outline.alerts, [*state.alerts, *state.sheet.walk.alerts]
    return {
        name: {"text": alerts[name].text, "help": "", "alert": True}
        for name in names
        if name not in state.seen
    }


def due_notices(state: State) -> Notices:
    """Returns the notices that need no card: alerts, and once all is answered, those before the review."""
    return unseen_before(state, None) if state.sheet.is_complete else unseen_alerts(state)


def take_due_notices(interview: Interview) -> list[dict[str, Any]]:
    """Returns the notices that wait for no card, and marks them as seen."""
    state = state_of(interview)
    notices = due_notices(state)
    save_state(interview, state.replace(seen=(*state.seen, *notices)))
    return list(notices.values())


def _as_shown(passage: DisplayItem) -> dict[str, Any]:
    item = passage.item
    words = {"text": item.text} if isinstance(item, Notice) else {"heading": passage.title}
    image = {"image": {"url": item.image.url, "alt": item.image.alt}} if item.image else {}
    return {**words, "help": item.help, **image}
