"""Decides whether a typed message is private. One that is goes to no model, and the server reads it."""

from rapidfuzz import fuzz

from chat.interview.answers.rows import Row
from chat.interview.interviewer import corrections
from chat.interview.interviewer.several_answers import split_answers
from chat.interview.interviewer.state import State
from chat.interview.reading.free_text import corrects_a_figure, is_a_paragraph
from chat.interview.reading.subjects import subject_words
from chat.interview.reading.text import fold, words

_RECENT = 2  # How many answers back a message that crossed a reply may belong.
_SHORTEST_CODE = 4
_LONGEST_CODE = 40
_MOST_CODES = 20  # Of one text, since each is compared with each of the other.
_ALIKE = 75  # Out of 100. One character in four may differ.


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
    if latest and latest[-1].is_private and (text.startswith("*") or corrects_a_figure(fold(text))):
        return True
    return (
        _names_one(state, text)
        or _retypes_one(state, text)
        or any(one.is_private for one in _rows_it_may_change(state, row, text))
    )


def _names_one(state: State, text: str) -> bool:
    """Returns whether it has a private question's whole label, or a figure and a word of that label alone."""
    outline, typed = state.sheet.spec.outline, subject_words(text)
    labels = {place.name: subject_words(str(question)) for place, question in outline.questions}
    private = [label for name, label in labels.items() if name in outline.private]
    if any(label and label <= typed for label in private):
        return True
    asked = subject_words(state.open_row.worded.question) if state.open_row else frozenset[str]()
    shared = asked.union(*(label for name, label in labels.items() if name not in outline.private))
    own = {word for label in private for word in label - shared if not word.isdecimal()}
    return any(map(str.isdecimal, text)) and not own.isdisjoint(typed)


def _retypes_one(state: State, text: str) -> bool:
    """Returns whether it has a code like one in a private answer, as "it's AB124" has after "AB123"."""
    typed = _codes_in(text)
    rows = (
        [row for row in state.sheet.settled if row.is_private and row.question.is_free_text] if typed else []
    )
    return any(
        fuzz.ratio(one, code) >= _ALIKE for row in rows for code in _codes_in(row.shown) for one in typed
    )


def _codes_in(text: str) -> list[str]:
    fitting = (word for word in words(fold(text)) if _SHORTEST_CODE <= len(word) <= _LONGEST_CODE)
    return [word for word in fitting if any(map(str.isdecimal, word))][:_MOST_CODES]


def _rows_it_may_change(state: State, row: Row | None, text: str) -> list[Row]:
    buttons = [*corrections.find(state, row, text).buttons, *(split_answers(state, row, text) if row else ())]
    paths = [path for button in buttons for path in button.paths]
    labelled = corrections.find_labelled(state, row, text)
    return [*filter(None, map(state.sheet.row, paths)), *(labelled[:1] if labelled else ())]
