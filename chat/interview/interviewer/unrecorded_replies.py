"""Keeps what the person typed until something has dealt with it, so that no reply is lost on a model."""

from collections.abc import Sequence

from chat.agents import Said, StepResult
from chat.interview.answers import storing
from chat.interview.answers.answer_sheet import open_row, sheet_of
from chat.interview.answers.rows import Row
from chat.interview.interviewer import record_tool
from chat.interview.interviewer.guided.phrases import (
    find_correction,
    is_more_than_a_name,
    split_answers,
    without_introduction,
)
from chat.interview.interviewer.proposal_card import proposal_card
from chat.interview.interviewer.question_card import question_card, withdraw_stale_cards
from chat.interview.models import Answer, Interview
from chat.interview.reading.outcomes import NoValue, Unclear, Value

MAX_TURNS_WITHOUT_ANSWER = 5


def hear(interview: Interview, said: Sequence[Said]) -> None:
    """Notes each message under the question that was open."""
    for reply in said:
        interview.turn += 1
        row = None if reply.crossed else open_row(interview)
        if reply.files and row and _takes_as_answer(interview, row, reply):
            continue
        interview.needs_model = True
        if reply.files:
            # "Here is our brief" is about the file, so it is kept under no question and never parsed.
            interview.unrecorded.append({"key": "", "text": reply.text, "has_files": True})
        else:
            interview.unrecorded.append({"key": row.path if row else "", "text": reply.text})
    if said and too_many_turns_without_answer(interview):
        # Replies pile up behind clarifying cards. The newest is the one that they stand by.
        interview.unrecorded = interview.unrecorded[-len(said) :]


def review_step(interview: Interview, result: StepResult, *, by_model: bool) -> None:
    """Drops the replies that the step dealt with, and offers the parser those that the model passed over."""
    for reply in interview.unrecorded:
        row = sheet_of(interview).row(reply["key"])
        if row and row.question.required and isinstance(storing.read(interview, row, reply["text"]), NoValue):
            interview.explained.setdefault(row.path, interview.turn)

    records = [call.input for call in result.calls if call.name == record_tool.NAME and call.input]
    shown = [call for call in result.calls if call.interactive and not call.cause]
    cards = [call.input["fieldName"] for call in shown if call.input and call.name == question_card.name]
    is_proposing = any(call.name == proposal_card.name for call in shown)
    asked = {*cards, *(record["next"] for record in records)}
    has_replied = record_tool.has_replied([result])
    is_over = bool(shown) or not result.calls or has_replied
    is_clarifying = any(not sheet_of(interview).row(path) for path in cards)
    # A call that was rejected, or that repeats an old answer, has dealt with nothing.
    has_recorded = any(record["answers"] for record in records) and not _turns_since_an_answer(interview)

    is_refused = bool(interview.refused) or result.reply.stop_reason == "refusal"
    if not by_model or is_refused or has_recorded or is_proposing:
        _forget(interview)
    elif is_over and not is_clarifying:
        for reply in interview.unrecorded:
            if reply["key"] not in asked:
                _offer_to_parser(interview, reply["key"], reply["text"])
        _forget(interview)
    if not by_model:
        interview.refused = {}
    if is_over or not by_model:
        interview.needs_model = False
    interview.asked_in_prose = (records[-1]["next"] or "") if has_replied else ""


def too_many_turns_without_answer(interview: Interview) -> bool:
    """A model can ask and clarify for ever without recording, and the person has no way past that."""
    if any(reply.get("has_files") for reply in interview.unrecorded):
        return False  # Only the model can read them.
    is_stuck = _turns_since_an_answer(interview) >= MAX_TURNS_WITHOUT_ANSWER
    return is_stuck and not sheet_of(interview).is_complete


def looks_like_a_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？", "؟"))


def _takes_as_answer(interview: Interview, row: Row, reply: Said) -> bool:
    """Stores the one file of a message, if the open question asks for a file."""
    if not row.question.takes_a_file or len(reply.files) != 1:
        return False
    [file] = reply.files
    reading = row.accept(
        Value({"id": file.id, "name": file.name, "media_type": file.media_type, "size": file.size})
    )
    if isinstance(reading, Unclear):
        interview.refused[row.path] = reading.question
    else:
        storing.store(interview, row, reading, said=reply.text, source=Answer.Source.TYPED)
    return True


def _turns_since_an_answer(interview: Interview) -> int:
    return interview.turn - max((answer.turn for answer in sheet_of(interview).answers.values()), default=0)


def _offer_to_parser(interview: Interview, path: str, text: str) -> None:
    sheet = sheet_of(interview)
    row = sheet.row(path)
    if row is None or row.answer or looks_like_a_question(text):
        return
    correction = find_correction(text, sheet, is_answer_due=True)
    for subject, words in [correction] if correction else split_answers(text, row, sheet):
        if is_more_than_a_name(words, subject) and not interview.misses:
            continue
        reading = storing.read(interview, subject, without_introduction(words, subject))
        if isinstance(reading, Unclear):
            if reading.cause == "limit":
                record_tool.refuse(interview, subject, reading.question)
        elif not storing.must_explain(interview, subject, reading):
            storing.store(interview, subject, reading, said=words, source=Answer.Source.TYPED)
            withdraw_stale_cards(interview, changed=[subject.path])


def _forget(interview: Interview) -> None:
    row = open_row(interview)
    interview.misses += any(row and reply["key"] == row.path for reply in interview.unrecorded)
    interview.unrecorded = []
