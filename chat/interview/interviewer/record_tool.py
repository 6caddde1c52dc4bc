"""`recordAnswers`: how the model stores typed answers, and how their receipts are shown."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from chat.agents import Context, Output, StepResult, ToolError, quote, tool
from chat.interview.interviewer.events import Record, Recorded
from chat.interview.interviewer.notices import take_due_notices
from chat.interview.interviewer.quotes import find_quote
from chat.interview.interviewer.receipts import issue_receipts
from chat.interview.interviewer.state import save_state, state_of
from chat.interview.interviewer.transitions import carry_out, withdraw_stale_cards
from chat.interview.models import Interview
from chat.interview.reading.text import tidy

NAME = "recordAnswers"


class RecordedAnswer(BaseModel):
    key: str = Field(max_length=500, description="The question's key.")
    said: str = Field(max_length=20_000, description="The person's words that give it, copied exactly.")
    value: str | bool | int | float | list[str] | None = Field(
        None,
        description="The answer alone, as a person would type it: 'Acme', '$5,000', '2027-03-04', an "
        "option's label, or a list of labels. Leave it out for a question that is skipped or unknown.",
    )
    state: Literal["answered", "skipped", "unknown"] = "answered"


class RecordAnswersInput(BaseModel):
    answers: list[RecordedAnswer] = Field(max_length=200, description="Empty if they gave none.")
    next: str | None = Field(None, description="The key of the open question that `say` asks.")
    say: str | None = Field(None, description="Your reply to the person. With it, your turn ends.")


@tool(template="interview/interviewer/recorded.html", name=NAME, effects="database", says="say")
def record_answers(context: Context, request: RecordAnswersInput) -> Output | ToolError:
    """Stores the answers that the person typed, new or corrected, and replies to them. The server checks
    every value; if it rejects one, `say` is not shown and you are told why."""
    interview = Interview.of(context.conversation)
    rejected: dict[str, str] = {}
    if not state_of(interview).is_server_speaking:  # The server has stored its own answers already.
        records = [
            Record(answer.key, find_quote(context.conversation, answer.said), answer.value, answer.state)
            for answer in request.answers
        ]
        action = carry_out(interview, Recorded(records, request.next or "", request.say or ""))
        withdraw_stale_cards(interview, action)
        rejected = dict(action.rejections)
    state = state_of(interview)
    # A call that fails shows nothing, so its receipts wait for the next.
    recorded = [] if rejected else issue_receipts(interview, state.receipts)
    save_state(interview, state if rejected else state.replace(receipts=()))
    notices = [] if rejected else take_due_notices(interview)
    interview.save_with_conversation()
    if rejected:
        stored = list(state.receipts)
        return ToolError(f"Not stored: {quote(rejected)}. Stored: {quote(stored)}. Your reply was not shown.")
    # A notice can have a private answer piped into it, or be raised by one.
    return Output(
        {"recorded": recorded, **({"notices": notices} if notices else {})}, for_model={"recorded": recorded}
    )


def has_replied(steps: Sequence[StepResult]) -> bool:
    """Returns whether `say` was shown and nothing in the step went wrong, which is the stop condition."""
    calls = steps[-1].calls
    return all(call.state == "output-available" for call in calls) and any(
        call.name == NAME and call.input and tidy(call.input["say"] or "") for call in calls
    )
