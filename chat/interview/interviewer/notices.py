"""Notices and headings. The server shows each with the next card, so no model can leave one out."""

from typing import Any

from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.rows import DisplayItem, Row
from chat.interview.models import Interview
from chat.interview.question_types.notice import Notice


def take_unseen(interview: Interview, row: Row | None) -> list[dict[str, Any]]:
    """Returns those that come before the row, or with None before the review, and marks them as seen."""
    passages = sheet_of(interview).unseen_before(row, interview.seen)
    interview.seen += [passage.path for passage in passages]
    return [_as_shown(passage) for passage in passages]


def has_unseen_at_the_end(interview: Interview) -> bool:
    sheet = sheet_of(interview)
    return sheet.is_complete and bool(sheet.unseen_before(None, interview.seen))


def _as_shown(passage: DisplayItem) -> dict[str, Any]:
    item = passage.item
    words = {"text": item.text} if isinstance(item, Notice) else {"heading": passage.title}
    image = {"image": {"url": item.image.url, "alt": item.image.alt}} if item.image else {}
    return {**words, "help": item.help, **image}
