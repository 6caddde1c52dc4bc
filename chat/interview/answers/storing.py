"""Stores and deletes answers, whoever gives them. Call these with the conversation's row locked."""

from collections.abc import Mapping
from typing import Any

from django.dispatch import Signal

from chat.conversations import redraw_message
from chat.interview.answers.answer_sheet import AnswerSheet, sheet_of, worded_for_staff
from chat.interview.answers.indexing import index_addition, index_answer, index_interview
from chat.interview.answers.recent_sheets import note_write
from chat.interview.answers.rows import REMOVED, Row
from chat.interview.models import Answer, AnswerChange, Interview
from chat.interview.reading.locales import english_values
from chat.interview.reading.outcomes import NoValue, Unclear, Value

# Sent inside the transaction, with `interview`, when an answer changes after Confirm.
corrected = Signal()
# The same, at any time, unless it is a first answer that bears on nothing else.
changed = Signal()


def draft_answer(row: Row, reading: Value | NoValue, **fields: Any) -> Answer:
    if isinstance(reading, Value):
        return Answer(key=row.path, state=Answer.State.ANSWERED, value=reading.value, **fields)
    state = Answer.State.UNKNOWN if row.question.required else reading.state
    return Answer(key=row.path, state=state, value=None, **fields)


def store(interview: Interview, row: Row, reading: Value | NoValue, *, said: str, source: str) -> None:
    """Stores an answer that the row has accepted. The caller saves the interview."""
    if row.is_an_entry:
        if reading != Value(True):
            remove_entry(interview, row, source=source)
        return
    answer = draft_answer(row, reading, said=said, source=source)
    if not row.entry:
        with worded_for_staff(interview) as sheet:
            index_answer((sheet.row(row.path) or row).question, answer)
    is_an_addition = _only_adds(interview, row)
    if not _save(interview, answer):
        return
    if is_an_addition:
        index_addition(interview, row.path)
    else:
        _follow_change(interview)


def unanswer(interview: Interview, row: Row) -> None:
    """Deletes the row's answer, with its history and its follow-ups, so that it is asked again."""
    assert row.answer
    _delete(interview, sheet_of(interview).without(row.path))
    interview.revision += 1
    _follow_change(interview)


def remove_entry(interview: Interview, gate: Row, *, source: str) -> None:
    """Deletes an entry's answers, with their history."""
    assert gate.entry
    sheet = sheet_of(interview)
    emptied, own = sheet.without(gate.path), sheet.answers.get(gate.path)
    _delete(interview, emptied.with_answer(own) if own else emptied)
    repeat = f"{gate.path.rpartition('[')[0]}["
    is_finished = not any(row.path.startswith(repeat) for row in sheet.remaining)
    was_full = is_finished and all(row.is_an_entry for row in _gates_beside(gate, sheet))
    _save(interview, draft_answer(gate, Value(REMOVED), source=source))
    # A list that was full never had its last no, and would now ask for another.
    last = _gates_beside(gate, sheet_of(interview))[-1]
    if was_full and last.answer is None:
        _save(interview, draft_answer(last, Value(False), source=source))
    _follow_change(interview)


def set_follow_ups(interview: Interview, follow_ups: Mapping[str, str]) -> None:
    """Stores which follow-ups were asked or are due. The caller saves the interview."""
    if follow_ups != interview.follow_ups:
        sheet, interview.follow_ups = sheet_of(interview), dict(follow_ups)
        note_write(interview, sheet.with_follow_ups(interview.follow_ups))
        _set_status(interview)


def prefill(interview: Interview, typed: Mapping[str, str], values: Mapping[str, Any]) -> None:
    """Stores answers given ahead, as text or as values. One that no longer fits is left to be asked."""
    readings = {}
    with worded_for_staff(interview) as sheet, english_values():  # Whatever language the person has.
        for place, question in sheet.spec.outline.questions:
            name = place.name
            if (name in typed or name in values) and not question.needs_the_person:
                given = Value(values[name]) if name in values else question.read_likeliest(typed[name])
                readings[name] = question.within_limits(given)
    for place, _question in sheet_of(interview).spec.outline.questions:
        if (reading := readings.get(place.name)) and not isinstance(reading, Unclear):
            # Its question may not apply yet, so the row is made here. The walk will try its check and filter.
            row = Row(place.name, place, sheet_of(interview).walk.top, None, ())
            store(interview, row, reading, said=typed.get(place.name, ""), source=Answer.Source.PREFILLED)
    _set_status(interview)
    index_interview(interview)


def _only_adds(interview: Interview, row: Row) -> bool:
    """Returns whether an answer to the row would leave the status and all else on the sheet as they are."""
    sheet = sheet_of(interview)
    is_midway = interview.status == Interview.Status.IN_PROGRESS and len(sheet.remaining) > 1
    return is_midway and row.path not in sheet.answers and sheet.walk.stands_alone(row)


def _save(interview: Interview, answer: Answer) -> bool:
    """Returns whether it differs from what was stored."""
    sheet = sheet_of(interview)
    if before := sheet.answers.get(answer.key):
        if (before.state, before.value) == (answer.state, answer.value):
            return False
        answer.pk = before.pk
        _strike_receipt(interview, before)
    answer.interview_id, answer.counted_in_id = interview.pk, interview.journey_id
    answer.revision = interview.revision = interview.revision + 1
    answer.save()
    AnswerChange.objects.create(
        answer=answer, state=answer.state, value=answer.value, said=answer.said, source=answer.source
    )
    note_write(interview, sheet.with_answer(answer))
    return True


def _follow_change(interview: Interview) -> None:
    was_completed = interview.status == Interview.Status.COMPLETED
    _set_status(interview)
    index_interview(interview)
    changed.send(Interview, interview=interview)
    if was_completed:
        corrected.send(Interview, interview=interview)


def _set_status(interview: Interview) -> None:
    """Sets the status. A completed interview reopens for a required question, or one that logic waits for."""
    sheet = sheet_of(interview)
    remaining = sheet.remaining
    gaps = (sheet.walk.has_pending or row.question.required for row in remaining)
    if interview.status != Interview.Status.COMPLETED or any(gaps):
        interview.status = Interview.Status.IN_PROGRESS if remaining else Interview.Status.REVIEW
        interview.completed_at = None


def _delete(interview: Interview, left: AnswerSheet) -> None:
    """Deletes the answers that are not on that sheet, their history, and every file that they were given."""
    sheet = sheet_of(interview)
    paths = [path for path in sheet.answers if path not in left.answers]
    for path in paths:
        _strike_receipt(interview, sheet.answers[path])
    places = {path: sheet.spec.outline.at(path) for path in paths}
    with_files = [
        path
        for path, place in places.items()
        if place and "~" not in path and getattr(place.item, "takes_a_file", False)
    ]
    changes = AnswerChange.objects.filter(answer__interview=interview, answer__key__in=with_files)
    ids = [value["id"] for value in changes.values_list("value", flat=True) if value]
    interview.conversation.attachments.filter(pk__in=ids).delete()
    interview.answers.filter(key__in=paths).delete()
    interview.follow_ups = dict(left.follow_ups)
    note_write(interview, left)


def _strike_receipt(interview: Interview, answer: Answer) -> None:
    if answer.receipt is not None:
        redraw_message(interview.conversation, answer.receipt)


def _gates_beside(gate: Row, sheet: AnswerSheet) -> list[Row]:
    repeat = gate.path.rpartition("[")[0]
    return [row for row in sheet.rows if row.entry and row.path.rpartition("[")[0] == repeat]
