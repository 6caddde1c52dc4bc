"""Keeps beside the answers what the inbox searches, filters and sorts by, and the findings count."""

import json
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from chat.interview.answers.answer_sheet import ending_of, sheet_of, worded_for_staff
from chat.interview.answers.recent_sheets import note_write
from chat.interview.answers.rows import Row
from chat.interview.expressions.values import Kind, Pick, Range, Type
from chat.interview.models import Answer, Interview
from chat.interview.question_types.base.question import Question
from chat.interview.reading.text import searchable
from chat.interview.text import digest

ENDING = "(ending)"  # No question can have this key.
MINUTES_A_DAY = 24 * 60
_LONGEST_DERIVED = 1000
_LONGEST_PICKS = 2000


def index_answer(question: Question, answer: Answer) -> None:
    if answer.value is None:
        return
    answer.search_text = searchable(question.show(answer.value))
    answer.number = number_of(question.operand(answer.value), question.value_type)
    if question.categories:
        names = sorted(set(question.counted_as(answer.value, answer.said)))
        spellings = (json.dumps(listed) for listed in (names, [*map(abbreviated, names)], [""]))
        answer.picks = next(picks for picks in spellings if len(picks) <= _LONGEST_PICKS)


def abbreviated(category: str) -> str:
    """Returns what stands for a category in an answer whose picks are too long for their index."""
    return category and f"#{digest(category)[:7]}"


def index_addition(interview: Interview, path: str) -> None:
    """Adds a first answer that bears on nothing else, which spares going through all the others."""
    with worded_for_staff(interview) as sheet:
        row = sheet.row(path)
        if row and row.answer:
            interview.search_text += searchable("\n".join(["", *_words_of(row)]))


def index_interview(interview: Interview) -> None:
    """Brings the interview's own columns up to date, and notes which of its answers apply."""
    with worded_for_staff(interview) as sheet:
        words = [text for row in sheet.settled for text in _words_of(row)]
        words += [value.shown for value in sheet.all_derived()]
        interview.search_text = searchable("\n".join([str(interview.pk), *interview.utm.values(), *words]))
        interview.derived = {one.path: _indexed(one.shown, one.value) for one in sheet.derived()}
        if ending := ending_of(interview):
            interview.derived[ENDING] = {"shown": str(ending.item), "text": ending.item.key}
    for answer in sheet.answers.values():
        row = sheet.row(answer.key)
        journey_id = interview.journey_id if row and row.answer else None
        if answer.counted_in_id != journey_id:
            note_write(interview, sheet_of(interview))
            answer.counted_in_id = journey_id
            answer.save(update_fields=["counted_in"])


def number_of(operand: Any, value_type: Type) -> float | None:
    """Returns the number that puts a value in order. For a date or a time, that is a count of minutes."""
    match operand:
        case Pick(value=Decimal() as number) | (Decimal() as number):
            return float(number)
        case Range(low, high):
            return float((low + high) / 2 if high.is_finite() else low)
        case str() if value_type.kind is Kind.TIME:
            return _minutes(time.fromisoformat(operand))
        case str() if value_type.kind in (Kind.DATE, Kind.DATETIME):
            moment = datetime.fromisoformat(operand)
            return moment.toordinal() * MINUTES_A_DAY + _minutes(moment.time())
    return None


def _words_of(row: Row) -> set[str]:
    """Returns what its answer is found by. People search for a number without its commas."""
    assert row.answer
    is_an_amount = row.answer.number and row.worded.value_type.kind is Kind.NUMBER
    return {row.shown, row.answer.said, *([f"{row.answer.number:.15g}"] if is_an_amount else [])}


def _indexed(shown: str, value: Any) -> dict[str, Any]:
    number = {"number": value} if type(value) in (int, float) else {}
    return {"shown": shown[:_LONGEST_DERIVED], "text": searchable(shown[:_LONGEST_DERIVED]), **number}


def _minutes(clock: time) -> int:
    return clock.hour * 60 + clock.minute
