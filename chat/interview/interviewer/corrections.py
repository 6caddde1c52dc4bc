"""Finds the earlier answer that a message may want to change."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from chat.interview.answers.rows import Row
from chat.interview.interviewer import offers
from chat.interview.interviewer.state import Button, State
from chat.interview.reading.free_text import corrects_a_figure, is_plain
from chat.interview.reading.outcomes import NoValue, Outcome, Reading, Unclear, Unsure, Value
from chat.interview.reading.speech import content_words, singular
from chat.interview.reading.subjects import after_last, find_subject, is_a_remark, is_approval, subject_words
from chat.interview.reading.text import fold
from chat.interview.reading.vocabulary import phrases

_LONGEST = 300  # In characters. A longer message is not a correction.
_RECENT = 5  # How many answers back "I meant 800" may reach.


class Corrections(NamedTuple):
    buttons: Sequence[Button] = ()
    is_likeliest: bool = False  # Whether they are likelier than an answer to the open question.


def find_labelled(state: State, open_row: Row | None, text: str) -> tuple[Row, Outcome] | None:
    """Reads `Label: value`, which changes an answer with no tap if both parts are beyond doubt."""
    label, *rest = re.split(r"\s*[:=]\s+|:(?=[^\d/])", text, maxsplit=1)
    named = set(map(singular, content_words(fold(label))))
    if not rest or not named or len(label) > 100:
        return None
    rows = [row for row in {open_row, *_changeable(state)} if row and named <= subject_words(row.label)]
    rows = [row for row in rows if named == subject_words(row.label)] or rows
    if len(rows) != 1:
        return None
    [row], [words] = rows, rest
    heard, is_whole_label = state.hear(row, words), named == subject_words(row.label)
    if row is not open_row and (isinstance(heard, NoValue) or is_a_remark(words)):
        return None
    if open_row and row is not open_row:
        # At "Your referee's email?", "Email: …" may not be about their own.
        fits = not open_row.question.is_free_text and isinstance(state.hear(open_row, words), Value)
        if named <= subject_words(open_row.question.wording) or (fits and not is_whole_label):
            return None
    if row.question.is_free_text and not (is_whole_label and is_a_new_name(words)):
        return None  # "Pain: it started…" may begin a description.
    if isinstance(heard, Unsure) or (isinstance(heard, Unclear) and heard.cause != "limit"):
        return None
    return row, heard


def is_a_new_name(text: str) -> bool:
    """Returns whether it can take the place of a text with no tap: a name, and no remark on the old one."""
    is_a_name = text[:1] != text[:1].lower() or any(map(str.isdecimal, text))
    return is_a_name and is_plain(text, "name") and not is_a_remark(text)


def find(state: State, open_row: Row | None, text: str) -> Corrections:
    """Returns buttons that change an earlier answer, or that bring back its card."""
    folded, rows = fold(text), [row for row in _changeable(state) if row is not open_row]
    if (
        len(text) > _LONGEST
        or not rows
        or not content_words(phrases("speech.second_thoughts").remove(folded))
    ):
        return Corrections()
    is_clear = phrases("speech.clear_corrections").occur_in(folded)
    is_announced = is_clear or phrases("speech.corrections").occur_in(folded)
    has_second_thought = phrases("speech.second_thoughts").start(folded)
    if named := [rows[at] for at in find_subject(text, [row.label for row in rows])]:
        is_expected = is_announced or has_second_thought or open_row is None or corrects_a_figure(folded)
        buttons = [one for row in named for one in _for_named(state, row, text, is_expected=is_expected)]
        if buttons or is_clear or (is_announced and len(folded.split()) <= 8):
            return Corrections(buttons or [offers.button_to_reopen(row) for row in named], True)
    if not (is_announced or has_second_thought):
        return Corrections()
    recent = sorted(rows, key=lambda row: row.answer.revision if row.answer else 0)[: -_RECENT - 1 : -1]
    buttons = [
        one
        for row in recent
        for one in _for_unnamed(state, row, text, may_be_text=is_clear and row is recent[0])
    ]
    if not buttons and is_clear and (previous := previous_row(state)):
        buttons = [offers.button_to_reopen(previous)]
    takes_anything = open_row is not None and open_row.question.is_free_text
    # After a try at the open question, "I meant" is about that.
    return Corrections(
        buttons[:3], bool(buttons) and (is_clear or takes_anything) and state.turns_since_answer <= 1
    )


def after_going_back(state: State, path: str, text: str) -> Corrections:
    """Reads what was typed, with no tap, after an offer to edit an answer. It may be the new value."""
    row = state.sheet.row(path)
    is_a_value = row and row.answer and isinstance(state.hear(row, text), Value)
    buttons = offers.buttons_for(state, row, _readings(state, row, text), text) if row and is_a_value else []
    return Corrections(buttons, bool(buttons))


def previous_row(state: State) -> Row | None:
    """Returns the answer that "go back" leads to."""
    rows, here = state.sheet.rows, state.open_row
    earlier = set(rows[: rows.index(here)] if here else rows)
    return next((row for row in reversed(state.sheet.settled) if row in earlier), None)


def _changeable(state: State) -> list[Row]:
    return [row for row in state.sheet.settled if not (row.question.needs_the_person or row.follows)]


def _for_named(state: State, row: Row, text: str, *, is_expected: bool) -> list[Button]:
    """Reads "our budget is 8k". With no sign of a correction, only a clean value of a strict type counts."""
    words, is_linked = after_last(text, subject_words(row.label))
    if not words and is_expected and not row.question.is_free_text:
        return _for_unnamed(state, row, text, may_be_text=False)  # "Make it 4 nights".
    if not words or is_approval(words):
        return []
    if row.question.is_free_text:
        is_a_complaint = is_a_remark(words) or phrases("speech.corrections").occur_in(fold(words))
        readings = _readings(state, row, words, fallbacks=True) if is_expected and is_linked else []
        return [] if is_a_complaint else offers.buttons_for(state, row, readings[:2], text)
    if is_expected or isinstance(state.hear(row, words), Value):
        return offers.buttons_for(state, row, _readings(state, row, words), text)
    return []


def _for_unnamed(state: State, row: Row, text: str, *, may_be_text: bool) -> list[Button]:
    """Reads "sorry, I meant 800" as an answer to a recent question."""
    cues = phrases("speech.corrections", "speech.second_thoughts")
    words, _is_linked = after_last(text, cues)
    if row.question.is_free_text:
        is_a_name = may_be_text and content_words(fold(words)) and is_plain(words)
        return offers.buttons_for(state, row, _readings(state, row, words), text) if is_a_name else []
    # Any sentence leans one way or the other, so a yes or no must be plain.
    is_loose = isinstance(row.answer and row.answer.value, bool) and not isinstance(
        state.hear(row, words), Value
    )
    is_long = len(content_words(fold(words))) > 4
    return (
        []
        if is_loose or is_long
        else offers.buttons_for(state, row, _readings(state, row, words or text)[:2], text)
    )


def _readings(state: State, row: Row, words: str, *, fallbacks: bool = False) -> Sequence[Reading]:
    heard = state.hear(row, words)
    if isinstance(heard, Unsure):
        return [reading for reading in heard.readings if fallbacks or not reading.is_fallback]
    return [Reading(heard.value)] if isinstance(heard, Value) else []
