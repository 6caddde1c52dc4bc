"""`recordAnswers`: how typed answers are stored, by the model and by guided mode alike."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field

from chat.agents import Context, StepResult, ToolError, quote, tool
from chat.conversations import withdraw_cards
from chat.interview.answers import storing
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.rows import Row
from chat.interview.interviewer.notices import take_unseen
from chat.interview.interviewer.question_card import withdraw_stale_cards
from chat.interview.interviewer.quotes import Quote, find_quote
from chat.interview.models import Interview
from chat.interview.reading.outcomes import NoValue, Outcome, Unclear, Value
from chat.interview.reading.text import tidy

NAME = "recordAnswers"


class Recorded(BaseModel):
    key: str = Field(max_length=500, description="The question's key.")
    said: str = Field(max_length=20_000, description="The person's words that give it, copied exactly.")
    value: str | bool | int | float | list[str] | None = Field(
        None,
        description="The answer alone, as a person would type it: 'Acme', '$5,000', '2027-03-04', an "
        "option's label, or a list of labels. Leave it out for a question that is skipped or unknown.",
    )
    state: Literal["answered", "skipped", "unknown"] = "answered"


class RecordAnswersInput(BaseModel):
    answers: list[Recorded] = Field(max_length=200, description="Empty if they gave none.")
    next: str | None = Field(None, description="The key of the open question that `say` asks.")
    say: str | None = Field(None, description="Your reply to the person. With it, your turn ends.")


@tool(template="interview/interviewer/recorded.html", name=NAME, effects="database", says="say")
def record_answers(context: Context, request: RecordAnswersInput) -> dict[str, Any] | ToolError:
    """Stores the answers that the person typed, new or corrected, and replies to them. The server checks
    every value; if it rejects one, `say` is not shown and you are told why."""
    interview = Interview.of(context.conversation)
    revision, outline = interview.revision, sheet_of(interview).spec.outline
    # In the journey's order, since one answer can make a later question apply.
    ordered = sorted(request.answers, key=lambda answer: outline.sort_key(answer.key))
    rejected = {answer.key: problem for answer in ordered if (problem := _record(interview, answer))}
    sheet = sheet_of(interview)
    if request.next and not rejected and outline.at(request.next):
        row = sheet.row(request.next)
        if row and (row.answer or row in sheet.askable):
            interview.open_key = request.next
        else:
            rejected["next"] = f"{request.next} does not apply, or its turn has not come."

    changed = [row for row in sheet.settled if row.answer and row.answer.revision > revision]
    withdraw_stale_cards(interview, changed=[row.path for row in changed])
    recorded = [{"key": row.path, "label": row.label, "shown": row.shown} for row in changed]
    notices = take_unseen(interview, None) if sheet.is_complete and not rejected else []
    interview.save()
    if rejected:
        return ToolError(
            f"Rejected: {quote(rejected)}. Recorded: {quote(recorded)}. Your reply was not shown."
        )
    return {"recorded": recorded, **({"notices": notices} if notices else {})}


def has_replied(steps: Sequence[StepResult]) -> bool:
    """The stop condition: `say` was shown, and nothing in the step went wrong."""
    calls = steps[-1].calls
    return all(call.state == "output-available" for call in calls) and any(
        call.name == NAME and call.input and tidy(call.input["say"] or "") for call in calls
    )


def refuse(interview: Interview, row: Row, problem: str) -> None:
    """Has the server say next why a value broke a limit, in place of whatever the model went on to ask."""
    interview.refused[row.path] = problem
    withdraw_cards(interview.conversation)


def read_recorded(interview: Interview, row: Row, answer: Recorded) -> Outcome:
    if answer.state != "answered":
        return row.accept(NoValue(answer.state))
    question, value = storing.as_asked(interview, row), answer.value
    if value is not None and not isinstance(value, str) and isinstance(exact := question.load(value), Value):
        return row.accept(exact)
    match value:
        case list():
            typed = ", ".join(value)
        case bool():
            typed = "yes" if value else "no"
        case None:
            typed = answer.said
        case _:
            typed = str(value)
    return row.accept(question.read(typed))


def _record(interview: Interview, answer: Recorded) -> str:
    """Returns what is wrong with it, if anything."""
    found = find_quote(interview.conversation, answer.said)
    row = sheet_of(interview).row(answer.key) or (found and _row_in_a_new_entry(interview, answer, found))
    if not row:
        return "There is no such question, or it does not apply."
    if found is None:
        return "The person never said that. Copy their words exactly."
    if row.question.needs_the_person:
        if not found.is_latest or row.path != interview.open_key:
            return "Only the person can answer this, once they have been shown its card."
        reading = storing.read(interview, row, found.message)
    else:
        reading = read_recorded(interview, row, answer)
    if isinstance(reading, Unclear):
        if reading.cause == "limit":
            refuse(interview, row, reading.question)
        return f"The value is unclear ({reading.cause}). Correct it, or ask: {reading.question}"
    if storing.must_explain(interview, row, reading):
        interview.explained[row.path] = interview.turn
        return (
            "It is required. Say once why it helps, and ask again. If they still cannot answer, record that."
        )
    storing.store(interview, row, reading, said=found.words, source=found.source)
    return ""


def _row_in_a_new_entry(interview: Interview, answer: Recorded, found: Quote) -> Row | None:
    """Naming a medicine says that there is one, so it opens the entry that it belongs to."""
    if answer.state != "answered" or sheet_of(interview).spec.outline.at(answer.key) is None:
        return None
    sheet, gates = sheet_of(interview), []
    for step in re.finditer(r"\](?=\.)", answer.key):
        gate = sheet.row(answer.key[: step.end()])
        if gate and not gate.is_an_entry:
            gates.append(gate)
            sheet = sheet.with_answer(storing.draft_answer(gate, Value(True)))
    row = sheet.row(answer.key)
    if row is None or not isinstance(read_recorded(interview, row, answer), Value):
        return row if row and not gates else None
    for gate in gates:
        storing.store(interview, gate, Value(True), said=found.words, source=found.source)
    return sheet_of(interview).row(answer.key)
