"""The one way in for an answer, whoever gives it. Call these with the conversation's row locked."""

import json
from collections.abc import Mapping
from typing import Any

from django.dispatch import Signal

from chat.interview.answers.answer_sheet import AnswerSheet, sheet_of
from chat.interview.answers.rows import REMOVED, Row
from chat.interview.models import Answer, AnswerChange, Interview
from chat.interview.question_types.base.question import Question
from chat.interview.reading.outcomes import NoValue, Outcome, Unclear, Value

# Sent inside the transaction, with `interview`, when an answer changes after Confirm.
corrected = Signal()


def as_asked(interview: Interview, row: Row) -> Question:
    """Returns the row's question with the options that the person saw, which a model may have suggested."""
    labels = interview.offered.get(row.path)
    return row.question.with_suggestions([{"label": label} for label in labels]) if labels else row.question


def read(interview: Interview, row: Row, typed: str) -> Outcome:
    return row.accept(as_asked(interview, row).read(typed))


def must_explain(interview: Interview, row: Row, reading: Outcome) -> bool:
    """Returns whether to say why first. A required question does so once, and then takes no for an answer."""
    if not row.question.required or not isinstance(reading, NoValue):
        return False
    return bool(interview.explained.get(row.path, interview.turn) == interview.turn)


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
        answer.picks = _picks(row.question, answer)
    if _save(interview, answer):
        _follow_change(interview)


def remove_entry(interview: Interview, gate: Row, *, source: str) -> None:
    """Deletes an entry's answers, with their history."""
    assert gate.entry
    sheet, inside = sheet_of(interview), f"{gate.path}."
    _delete_files(interview, [path for path in sheet.answers if path.startswith(inside)])
    interview.answers.filter(key__startswith=inside).delete()
    interview.cached_sheet = sheet.with_answers(
        {path: answer for path, answer in sheet.answers.items() if not path.startswith(inside)}
    )
    was_full = all(row.is_an_entry for row in _gates_beside(gate, sheet))
    _save(interview, draft_answer(gate, Value(REMOVED), source=source))
    # A list that was full never had its last no, and would now ask for another.
    last = _gates_beside(gate, sheet_of(interview))[-1]
    if was_full and last.answer is None:
        _save(interview, draft_answer(last, Value(False), source=source))
    _follow_change(interview)


def prefill(interview: Interview, typed: Mapping[str, str]) -> None:
    """Stores a personal link's answers. One that no longer fits its question is left to be asked."""
    _keep_findable(interview)
    for place, question in sheet_of(interview).spec.outline.questions:
        if place.name in typed and not question.needs_the_person:
            # Its question may not apply yet, so the row is made here. The walk will try its check and filter.
            row = Row(place.name, place, sheet_of(interview).walk.top, None, ())
            reading = question.within_limits(question.read(typed[place.name]))
            if not isinstance(reading, Unclear):
                store(interview, row, reading, said=typed[place.name], source=Answer.Source.PREFILLED)
    _set_status(interview)


def _save(interview: Interview, answer: Answer) -> bool:
    """Returns whether it differs from what was stored."""
    sheet = sheet_of(interview)
    if before := sheet.answers.get(answer.key):
        if (before.state, before.value) == (answer.state, answer.value):
            return False
        answer.pk = before.pk
    answer.interview, answer.turn, answer.counted_in_id = interview, interview.turn, interview.journey_id
    answer.revision = interview.revision = interview.revision + 1
    answer.save()
    AnswerChange.objects.create(
        answer=answer, state=answer.state, value=answer.value, said=answer.said, source=answer.source
    )
    interview.cached_sheet = sheet.with_answer(answer)
    return True


def _follow_change(interview: Interview) -> None:
    was_completed = interview.status == Interview.Status.COMPLETED
    interview.misses = 0
    _keep_findable(interview)
    _set_status(interview)
    if was_completed:
        corrected.send(Interview, interview=interview)


def _set_status(interview: Interview) -> None:
    """Sets the status. A completed interview reopens for a required question, or one that logic waits for."""
    sheet = sheet_of(interview)
    remaining = sheet.remaining
    has_a_gap = sheet.walk.has_pending or any(row.question.required for row in remaining)
    if interview.status != Interview.Status.COMPLETED or (remaining and has_a_gap):
        interview.status = Interview.Status.IN_PROGRESS if remaining else Interview.Status.REVIEW
        interview.completed_at = None


def _delete_files(interview: Interview, paths: list[str]) -> None:
    """Deletes every file that those questions were ever given."""
    places = {path: sheet_of(interview).spec.outline.at(path) for path in paths}
    paths = [path for path, place in places.items() if place and getattr(place.item, "takes_a_file", False)]
    changes = AnswerChange.objects.filter(answer__interview=interview, answer__key__in=paths)
    ids = [value["id"] for value in changes.values_list("value", flat=True) if value]
    interview.conversation.attachments.filter(pk__in=ids).delete()


def _gates_beside(gate: Row, sheet: AnswerSheet) -> list[Row]:
    repeat = gate.path.rpartition("[")[0]
    return [row for row in sheet.rows if row.entry and row.path.rpartition("[")[0] == repeat]


def _picks(question: Question, answer: Answer) -> str:
    if not question.categories or answer.value is None:
        return ""
    picks = json.dumps(sorted(set(question.counted_as(answer.value, answer.said))))
    return picks if len(picks) <= 2000 else json.dumps([""])


def _keep_findable(interview: Interview) -> None:
    """Brings up to date what the inbox searches and the dashboard counts."""
    sheet = sheet_of(interview)
    words = [text for row in sheet.settled if row.answer for text in {row.shown, row.answer.said}]
    words += [value.shown for value in sheet.all_derived()]
    interview.search_text = "\n".join([str(interview.pk), *interview.utm.values(), *words]).casefold()
    for answer in sheet.answers.values():
        row = sheet.row(answer.key)
        journey_id = interview.journey_id if row and row.answer else None
        if answer.counted_in_id != journey_id:
            answer.counted_in_id = journey_id
            answer.save(update_fields=["counted_in"])
