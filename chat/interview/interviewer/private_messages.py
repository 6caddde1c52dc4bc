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
    return bool(_named_in(state, text) or given_again(state, text)) or any(
        one.is_private for one in _rows_it_may_change(state, row, text)
    )


def given_again(state: State, text: str) -> list[Row]:
    """Returns the private answers that a message names, types again or puts right."""
    settled, named, typed = state.sheet.settled, _named_in(state, text), _codes_in(text)
    latest = max(settled, key=lambda one: one.answer.revision if one.answer else 0, default=None)
    is_correcting = text.startswith("*") or corrects_a_figure(fold(text))
    return [
        row
        for row in settled
        if row.is_private
        and (row.place.name in named or (is_correcting and row is latest) or _has_a_code_like(row, typed))
    ]


def _named_in(state: State, text: str) -> set[str]:
    """Returns the private questions whose whole label it has, or a figure and a word of that label alone."""
    outline, typed = state.sheet.spec.outline, subject_words(text)
    labels = {place.name: subject_words(str(question)) for place, question in outline.questions}
    asked = subject_words(state.open_row.worded.question) if state.open_row else frozenset[str]()
    shared = asked.union(*(label for name, label in labels.items() if name not in outline.private))
    telling = {word for word in typed - shared if not word.isdecimal()}
    has_a_figure = any(map(str.isdecimal, text))
    return {
        name
        for name, label in labels.items()
        if name in outline.private and label and (label <= typed or (has_a_figure and label & telling))
    }


def _has_a_code_like(row: Row, typed: list[str]) -> bool:
    codes = _codes_in(row.shown) if typed and row.question.is_free_text else []
    return any(fuzz.ratio(one, code) >= _ALIKE for code in codes for one in typed)


def _codes_in(text: str) -> list[str]:
    fitting = (word for word in words(fold(text)) if _SHORTEST_CODE <= len(word) <= _LONGEST_CODE)
    return [word for word in fitting if any(map(str.isdecimal, word))][:_MOST_CODES]


def _rows_it_may_change(state: State, row: Row | None, text: str) -> list[Row]:
    buttons = [*corrections.find(state, row, text).buttons, *(split_answers(state, row, text) if row else ())]
    paths = [path for button in buttons for path in button.paths]
    labelled = corrections.find_labelled(state, row, text)
    return [*filter(None, map(state.sheet.row, paths)), *(labelled[:1] if labelled else ())]
