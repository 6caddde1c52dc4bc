"""Decides whether a typed message is private. One that is goes to no model, and the server reads it."""

from chat.interview.answers.rows import Row
from chat.interview.interviewer import corrections
from chat.interview.interviewer.several_answers import split_answers
from chat.interview.interviewer.state import State
from chat.interview.reading.free_text import is_a_paragraph
from chat.interview.reading.subjects import subject_words

_RECENT = 2  # How many answers back a message that crossed a reply may belong.


def is_private(state: State, text: str, *, crossed: bool) -> bool:
    """Returns whether it was typed at a private question, or looks to be about one."""
    sheet, row = state.sheet, state.open_row
    if (row and row.is_private) or state.reply_is_private or any(offer.is_private for offer in state.offers):
        return True
    latest = sorted(sheet.settled, key=lambda one: one.answer.revision if one.answer else 0)[-_RECENT:]
    if crossed and any(one.is_private for one in latest):
        return True
    if row and row.question.is_free_text and is_a_paragraph(text):
        return False  # It is that question's answer, whatever it mentions.
    return _names_one(state, text) or any(one.is_private for one in _rows_it_may_change(state, row, text))


def _names_one(state: State, text: str) -> bool:
    outline, typed = state.sheet.spec.outline, subject_words(text)
    labels = (
        subject_words(str(question)) for place, question in outline.questions if place.name in outline.private
    )
    return any(label and label <= typed for label in labels)


def _rows_it_may_change(state: State, row: Row | None, text: str) -> list[Row]:
    buttons = [*corrections.find(state, row, text).buttons, *(split_answers(state, row, text) if row else ())]
    paths = [path for button in buttons for path in button.paths]
    labelled = corrections.find_labelled(state, row, text)
    return [*filter(None, map(state.sheet.row, paths)), *(labelled[:1] if labelled else ())]
