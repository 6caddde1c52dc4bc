"""Notices and headings. The server shows each with the next card, so no model can leave one out."""

from typing import Any

from chat.interview.answers.rows import DisplayItem, Row
from chat.interview.interviewer.state import State, save_state, state_of
from chat.interview.models import Interview
from chat.interview.question_types.notice import Notice


def unseen_before(state: State, row: Row | None) -> dict[str, dict[str, Any]]:
    """Returns by path those that come before the row, or with None before the review."""
    return {item.path: _as_shown(item) for item in state.sheet.unseen_before(row, state.seen)}


def take_closing_notices(interview: Interview) -> list[dict[str, Any]]:
    """Returns those that come before the review, and marks them as seen."""
    state = state_of(interview)
    notices = unseen_before(state, None)
    save_state(interview, state.replace(seen=(*state.seen, *notices)))
    return list(notices.values())


def has_closing_notices(state: State) -> bool:
    return state.sheet.is_complete and bool(unseen_before(state, None))


def _as_shown(passage: DisplayItem) -> dict[str, Any]:
    item = passage.item
    words = {"text": item.text} if isinstance(item, Notice) else {"heading": passage.title}
    image = {"image": {"url": item.image.url, "alt": item.image.alt}} if item.image else {}
    return {**words, "help": item.help, **image}
