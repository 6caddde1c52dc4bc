"""The one way in for an answer, whoever gives it. Call these with the conversation's row locked."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from django.utils import timezone

from chat.interview.models import Answer, AnswerChange, Interview, Question
from chat.interview.outbound.webhooks import announce
from chat.interview.reading import NoValue, Unclear, Value, parse
from chat.interview.reading.outcomes import Outcome


def read(question: Question, typed: str, offered: Sequence[str] = ()) -> Outcome:
    """`offered` are the labels that the person saw, when they were not the operator's."""
    return parse(
        typed,
        question.type,
        options=offered or question.labels,
        multi=question.multi,
        allow_other=question.other,
        today=timezone.localdate(),
    )


def read_picks(question: Question, labels: Sequence[str], other: str, offered: Sequence[str] = ()) -> Outcome:
    """What was tapped or ticked, with whatever was typed beside it."""
    if not labels:
        return read(question, other, offered)
    if question.type != "choice":
        return read(question, labels[0], offered)
    if not question.multi:
        return Value(labels[0])
    picks: list[Any] = list(labels)
    if other:
        extra = read(question, other, offered)
        typed = extra.value if isinstance(extra, Value) else [{"other": other}]
        picks += [pick for pick in typed if pick not in picks]
    return Value(picks)


def must_explain(interview: Interview, question: Question, reading: Outcome) -> bool:
    """A required question explains itself once, and after that takes no for an answer."""
    if not question.required or not isinstance(reading, NoValue):
        return False
    return bool(interview.explained.get(question.key, interview.turn) == interview.turn)


def draft_answer(question: Question, reading: Value | NoValue, **fields: Any) -> Answer:
    if isinstance(reading, Value):
        return Answer(key=question.key, state=Answer.State.ANSWERED, value=reading.value, **fields)
    state = Answer.State.UNKNOWN if question.required else reading.state
    return Answer(key=question.key, state=state, value=None, **fields)


def store(
    interview: Interview, question: Question, reading: Value | NoValue, *, said: str, source: str
) -> None:
    """The caller saves the interview."""
    answer = draft_answer(
        question, reading, interview=interview, said=said, source=source, turn=interview.turn
    )
    if before := interview.sheet.answers.get(question.key):
        if (before.state, before.value) == (answer.state, answer.value):
            return
        answer.pk = before.pk
    answer.revision = interview.revision = interview.revision + 1
    answer.counted_in_id, answer.picks = interview.journey_id, _picks(question, answer, said)
    answer.save()
    AnswerChange(answer=answer, state=answer.state, value=answer.value, said=said, source=source).save()
    interview.sheet = interview.sheet.with_answer(answer)
    interview.misses = 0
    _keep_findable(interview)
    if interview.status == Interview.Status.COMPLETED:
        announce(interview, "interview.corrected")
    else:
        interview.status = (
            Interview.Status.REVIEW if interview.sheet.is_complete else Interview.Status.IN_PROGRESS
        )


def prefill(interview: Interview, typed: Mapping[str, str]) -> None:
    """A question may have changed since the link was made. What no longer fits it is simply asked."""
    _keep_findable(interview)
    for question in interview.sheet.questions:
        if question.key in typed:
            reading = read(question, typed[question.key])
            if not isinstance(reading, Unclear):
                store(interview, question, reading, said=typed[question.key], source=Answer.Source.PREFILLED)


def _picks(question: Question, answer: Answer, said: str) -> str:
    if not question.card_options or answer.value is None:
        return ""
    if question.type == "choice":
        values = answer.value if question.multi else [answer.value]
        picks = json.dumps(sorted({value if isinstance(value, str) else "" for value in values}))
        return picks if len(picks) <= 2000 else json.dumps([""])
    chips = [said] if said in question.labels else question.labels
    return json.dumps([next((chip for chip in chips if read(question, chip) == Value(answer.value)), "")])


def _keep_findable(interview: Interview) -> None:
    sheet = interview.sheet
    words = (text for row in sheet.settled if row.answer for text in {row.shown, row.answer.said})
    interview.search_text = "\n".join([str(interview.pk), *interview.utm.values(), *words]).casefold()
    for answer in sheet.answers.values():
        journey_id = interview.journey_id if sheet.applicable(answer.key) else None
        if answer.counted_in_id != journey_id:
            answer.counted_in_id = journey_id
            answer.save(update_fields=["counted_in"])
