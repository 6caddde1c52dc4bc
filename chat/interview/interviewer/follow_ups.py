"""Decides which follow-ups are due, and holds a model's to their limits.

An answer makes its first follow-up due, and each follow-up the next, up to the probe's `max`. One that is due
is a row on the sheet. It is asked, or else dropped when the talk moves on, so a model has no other to ask.
"""

import re
from collections.abc import Iterable

from chat.interview.answers.rows import Row, follow_up_path
from chat.interview.interviewer.state import Change, State
from chat.interview.models import Answer
from chat.interview.question_types.base.probe import MAX_FOLLOW_UP_LENGTH

QUESTION_MARK = re.compile("[?？؟]")
_SENTENCE_END = re.compile(r"(?<=[.!。])\s+")


def next_after(state: State, row: Row, change: Change) -> str:
    """Returns the path of the follow-up that a change to the row makes due, if any."""
    first = row.follows or row
    probe, number = first.worded.probe, len(first.follow_up_rows) + 1
    is_said_now = row.answer is None and change.source != Answer.Source.FILE and not state.has_confirmed
    if probe is None or not is_said_now or number > probe.most:
        return ""
    if row.follows and row is not first.follow_up_rows[-1]:
        return ""
    is_answered = change.state == "answered"
    if probe.goal and not (state.model.guided or first.is_private):
        is_due = is_answered  # A person who declines one is asked no more.
    else:
        is_due = bool(probe.written(number) and (is_answered or row.follows))
    return follow_up_path(first.path, number) if is_due else ""


def due(state: State) -> list[Row]:
    return [row for row in state.sheet.remaining if row.follows] if state.sheet.follow_ups else []


def dropped(state: State, rows: Iterable[Row]) -> State:
    """Returns the state without those follow-ups, except any that a later one has come after."""
    paths = {row.path for row in rows if row.follows and row is row.follows.follow_up_rows[-1]}
    if not paths:
        return state
    left = {path: words for path, words in state.sheet.follow_ups.items() if path not in paths}
    return state.replace(
        sheet=state.sheet.with_follow_ups(left), open="" if state.open in paths else state.open
    )


def worded(state: State, row: Row, words: str) -> State:
    """Returns the state with the model's words for a follow-up. Once it is asked, its words are fixed."""
    if not words or not takes_words(state, row):
        return state
    return state.replace(sheet=state.sheet.with_follow_ups({**state.sheet.follow_ups, row.path: words}))


def takes_words(state: State, row: Row) -> bool:
    """Returns whether it is a follow-up that the model may still word."""
    is_asked = row.path == state.open or state.sheet.follow_ups.get(row.path)
    return bool(row.follows and not is_asked and not row.is_asked_by_server)


def problem_with(words: str) -> str:
    """Returns why the model's words will not do as a follow-up, if they will not."""
    if not words or len(words) > MAX_FOLLOW_UP_LENGTH or len(QUESTION_MARK.findall(words)) > 1:
        return f"A follow-up is one question, of up to {MAX_FOLLOW_UP_LENGTH} characters."
    return ""


def question_in(say: str) -> str:
    """Returns a reply's question, without the words that lead up to it."""
    sentences = _SENTENCE_END.split(" ".join(say.split()))
    first = next((at for at, sentence in enumerate(sentences) if QUESTION_MARK.search(sentence)), 0)
    return " ".join(sentences[first:])
