"""Keeps what the person typed until something has dealt with it, so that no reply is lost on a model."""

from collections.abc import Sequence

from chat.agents import Said, StepResult
from chat.interview.answers import storing
from chat.interview.interviewer import record_tool
from chat.interview.interviewer.guided.phrases import (
    find_correction,
    is_more_than_a_name,
    split_answers,
    without_introduction,
)
from chat.interview.interviewer.proposal_card import proposal_card
from chat.interview.interviewer.question_card import question_card, withdraw_stale_cards
from chat.interview.models import Answer, Interview, Question
from chat.interview.reading import NoValue, Unclear
from chat.interview.reading.outcomes import Outcome

MAX_TURNS_WITHOUT_ANSWER = 5


def hear(interview: Interview, said: Sequence[Said]) -> None:
    for reply in said:
        interview.turn += 1
        question = interview.open_question
        if reply.has_files:
            # "Here is our brief" is about the file, so it is kept under no question and never parsed.
            interview.needs_model = True
            interview.unrecorded.append({"key": "", "text": reply.text, "has_files": True})
            continue
        if question is None and _is_the_skip_button(interview, reply.text):
            continue
        interview.needs_model = True
        interview.unrecorded.append(
            {"key": question.key if question and not reply.crossed else "", "text": reply.text}
        )
    if said and too_many_turns_without_answer(interview):
        # Replies pile up behind clarifying cards. The newest is the one that they stand by.
        interview.unrecorded = interview.unrecorded[-len(said) :]


def review_step(interview: Interview, result: StepResult, *, by_model: bool) -> None:
    """Drops the replies that the step dealt with, and offers the parser those that the model passed over."""
    for reply in interview.unrecorded:
        question = interview.sheet.applicable(reply["key"])
        if question and question.required and isinstance(_read(interview, question, reply["text"]), NoValue):
            interview.explained.setdefault(question.key, interview.turn)

    records = [call.input for call in result.calls if call.name == record_tool.NAME and call.input]
    shown = [call for call in result.calls if call.interactive and not call.cause]
    cards = [call.input["fieldName"] for call in shown if call.input and call.name == question_card.name]
    is_proposing = any(call.name == proposal_card.name for call in shown)
    asked = {*cards, *(record["next"] for record in records)}
    is_over = bool(shown) or not result.calls or record_tool.has_replied([result])
    is_clarifying = any(not interview.sheet.applicable(key) for key in cards)
    # A call that was rejected, or that repeats an old answer, has dealt with nothing.
    has_recorded = any(record["answers"] for record in records) and not _turns_since_an_answer(interview)
    if not by_model or result.reply.stop_reason == "refusal" or has_recorded or is_proposing:
        _forget(interview)
    elif is_over and not is_clarifying:
        for reply in interview.unrecorded:
            if reply["key"] not in asked:
                _offer_to_parser(interview, reply["key"], reply["text"])
        _forget(interview)
    if is_over:
        interview.needs_model = False


def too_many_turns_without_answer(interview: Interview) -> bool:
    """A model can ask and clarify for ever without recording, and the person has no way past that."""
    if any(reply.get("has_files") for reply in interview.unrecorded):
        return False  # Only the model can read them.
    return bool(interview.sheet.remaining) and _turns_since_an_answer(interview) >= MAX_TURNS_WITHOUT_ANSWER


def looks_like_a_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？", "؟"))


def _turns_since_an_answer(interview: Interview) -> int:
    return interview.turn - max((answer.turn for answer in interview.sheet.answers.values()), default=0)


def _offer_to_parser(interview: Interview, key: str, text: str) -> None:
    question = interview.sheet.applicable(key)
    if question is None or key in interview.sheet.answers or looks_like_a_question(text):
        return
    correction = find_correction(text, interview.sheet, is_answer_due=True)
    for subject, words in [correction] if correction else split_answers(text, question, interview.sheet):
        if is_more_than_a_name(words, subject) and not interview.misses:
            continue
        reading = _read(interview, subject, without_introduction(words, subject))
        if not isinstance(reading, Unclear) and not storing.must_explain(interview, subject, reading):
            storing.store(interview, subject, reading, said=words, source=Answer.Source.TYPED)
            withdraw_stale_cards(interview, changed=[subject.key])


def _forget(interview: Interview) -> None:
    question = interview.open_question
    interview.misses += any(question and reply["key"] == question.key for reply in interview.unrecorded)
    interview.unrecorded = []


def _read(interview: Interview, question: Question, text: str) -> Outcome:
    return storing.read(question, text, interview.offered.get(question.key, ()))


def _is_the_skip_button(interview: Interview, text: str) -> bool:
    """It stores the skip itself, and sends the word only so that the transcript reads naturally."""
    question, answer = (
        interview.sheet.applicable(interview.open_key),
        interview.sheet.answers.get(interview.open_key),
    )
    if not (question and answer and answer.state == Answer.State.SKIPPED):
        return False
    return isinstance(_read(interview, question, text), NoValue)
