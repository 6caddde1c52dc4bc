"""Finds answers to other questions in a message: "Acme, and our budget is $500"."""

import re

from chat.interview.answers.rows import Row
from chat.interview.interviewer import offers
from chat.interview.interviewer.state import Button, Change, State
from chat.interview.question_types.base.options import LONG_LIST
from chat.interview.reading.option_words import exact_option
from chat.interview.reading.outcomes import Unsure, Value
from chat.interview.reading.subjects import after_last, find_subject, subject_words
from chat.interview.reading.vocabulary import pattern

_LONGEST = 300  # In characters.
_AHEAD = 30  # How many of the coming questions are tried.
_BREAK = r"(?i)((?:[,;.!]\s+|\s*\n\s*)(?:<speech.additions>\s)?|\s<speech.additions>\s)"


def split_answers(state: State, row: Row, text: str) -> list[Button]:
    """Returns a button for all that the message answers, and one for the open question's part alone."""
    others = [
        one for one in state.sheet.remaining[:_AHEAD] if one is not row and not (one.entry or one.follows)
    ]
    others = [one for one in others if not (one.question.needs_the_person or one.worded.verbatim)]
    if len(text) > _LONGEST or row.question.value_type.parts:
        return []
    pieces, own, claimed = pattern(_BREAK).split(text), "", {}
    for joiner, clause in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        change = _claim(
            state, row, [one for one in others if one.path not in claimed], clause, len(pieces) > 1
        )
        if change:
            claimed[change.path] = change
        else:
            own += joiner + clause if own else clause
    if not claimed:
        return []
    first = _likeliest(state, row, own, fallbacks=row.question.is_free_text) if own.strip() else None
    mine = [Change.of(row, first, said=own)] if first else []
    alone = [offers.button_for(state.replace(open=row.path), change) for change in mine]
    return [offers.button_for_all(state, [*mine, *claimed.values()]), *alone]


def _claim(state: State, asked: Row, rows: list[Row], clause: str, is_in_a_list: bool) -> Change | None:
    """Returns the clause as an answer to the one question that it names, or that it alone could answer."""
    clause = re.sub(r"[.!]$", "", clause)
    for row in [rows[at] for at in find_subject(clause, [row.label for row in rows])]:
        words, is_linked = after_last(clause, subject_words(row.label))
        is_own_word = subject_words(row.label) & subject_words(asked.label)
        if is_linked and not is_own_word and (value := _likeliest(state, row, words)):
            return Change.of(row, value, said=clause)
    if not is_in_a_list or (not asked.question.is_free_text and isinstance(state.hear(asked, clause), Value)):
        return None
    fitting = [
        (row, heard)
        for row in rows
        if _stands_out(row, clause) and isinstance(heard := state.hear(row, clause), Value)
    ]
    return Change.of(*fitting[0], said=clause) if len(fitting) == 1 else None


def _stands_out(row: Row, clause: str) -> bool:
    """Returns whether the clause could be told for the row's answer with no label before it."""
    if row.question.is_distinctive:
        return not clause.strip().isdecimal()  # The 54 of "Studio, 54" is no budget.
    is_a_list = len(row.question.labels) > 2 and not clause.strip().isdecimal()
    return is_a_list and exact_option(clause, row.question.labels[:LONG_LIST]) is not None


def _likeliest(state: State, row: Row, words: str, *, fallbacks: bool = False) -> Value | None:
    heard = state.hear(row, words)
    if isinstance(heard, Unsure) and (fallbacks or not heard.readings[0].is_fallback):
        return Value(heard.readings[0].value)
    return heard if isinstance(heard, Value) else None
