"""`recordAnswers`: how typed answers are stored, by the model and by guided mode alike."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field

from chat.agents import Context, StepResult, ToolError, quote, tool
from chat.interview.answers import storing
from chat.interview.interviewer.question_card import withdraw_stale_cards
from chat.interview.interviewer.quotes import find_quote
from chat.interview.models import Interview, Question
from chat.interview.reading import NoValue, Unclear
from chat.interview.reading.outcomes import Outcome
from chat.interview.reading.text import tidy

NAME = "recordAnswers"


class Recorded(BaseModel):
    key: str = Field(description="The question's key.")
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
    revision = interview.revision
    order = {question.key: question.position for question in interview.sheet.questions}
    # In the journey's order, since one answer can make a later question apply.
    ordered = sorted(request.answers, key=lambda answer: order.get(answer.key, 0))
    rejected = {answer.key: problem for answer in ordered if (problem := _record(interview, answer))}
    if request.next and not rejected and interview.sheet.applicable(request.next):
        interview.open_key = request.next
    interview.save()
    changed = [row for row in interview.sheet.settled if row.answer and row.answer.revision > revision]
    withdraw_stale_cards(interview, changed=[row.question.key for row in changed])
    recorded = [{"key": row.question.key, "label": str(row.question), "shown": row.shown} for row in changed]
    if rejected:
        return ToolError(
            f"Rejected: {quote(rejected)}. Recorded: {quote(recorded)}. Your reply was not shown."
        )
    return {"recorded": recorded}


def has_replied(steps: Sequence[StepResult]) -> bool:
    """The stop condition: `say` was shown, and nothing in the step went wrong."""
    calls = steps[-1].calls
    return all(call.state == "output-available" for call in calls) and any(
        call.name == NAME and call.input and tidy(call.input["say"] or "") for call in calls
    )


def _record(interview: Interview, answer: Recorded) -> str:
    """Returns what is wrong with it, if anything."""
    question = interview.sheet.applicable(answer.key)
    if question is None:
        return "There is no such question, or it does not apply."
    found = find_quote(interview.conversation, answer.said)
    if found is None:
        return "The person never said that. Copy their words exactly."
    reading = read_recorded(interview, question, answer)
    if isinstance(reading, Unclear):
        return f"The value is unclear ({reading.cause}). Correct it, or ask: {reading.question}"
    if storing.must_explain(interview, question, reading):
        interview.explained[question.key] = interview.turn
        return (
            "It is required. Say once why it helps, and ask again. If they still cannot answer, record that."
        )
    storing.store(interview, question, reading, said=found[0], source=found[1])
    return ""


def read_recorded(interview: Interview, question: Question, answer: Recorded) -> Outcome:
    if answer.state != "answered":
        return NoValue(answer.state)
    offered = interview.offered.get(question.key, ())
    match answer.value:
        case list() as items if question.multi:
            labels = [label for label in offered or question.labels if label in items]
            others = ", ".join(item for item in items if item not in labels)
            if not others or question.other:
                return storing.read_picks(question, labels, others, offered)
            typed = ", ".join(items)
        case list() as items:
            typed = ", ".join(items)
        case bool() as value:
            typed = "yes" if value else "no"
        case float() as value if question.type in ("number", "money"):
            typed = f"{value:.10f}"  # To the parser, "1.125" could be over a thousand.
        case None:
            typed = answer.said
        case value:
            typed = str(value)
    return storing.read(question, typed, offered)
