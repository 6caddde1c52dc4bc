"""`raiseAlert`: how the model says that it has seen what an alert watches for."""

from pydantic import BaseModel, Field

from chat.agents import Context, Output, ToolError, quote, tool
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.interviewer.events import Spotted
from chat.interview.interviewer.notices import take_due_notices
from chat.interview.interviewer.quotes import find_quote
from chat.interview.interviewer.transitions import carry_out
from chat.interview.models import Interview


class RaiseAlertInput(BaseModel):
    key: str = Field(max_length=500, description="The alert's key.")
    said: str = Field("", max_length=1000, description="The person's words that call for it, copied exactly.")


@tool(template="interview/interviewer/recorded.html", name="raiseAlert", effects="database")
def alert_tool(context: Context, request: RaiseAlertInput) -> Output | ToolError:
    """Shows the person the operator's message for an alert, and tells staff. Call it at once, before your
    other calls, when the person says what an alert watches for."""
    interview = Interview.of(context.conversation)
    watched = [name for name, alert in sheet_of(interview).spec.outline.alerts.items() if alert.watch]
    if request.key not in watched:
        return ToolError(f"The alerts are {quote(watched)}.")
    # A misquotation is no reason to hold an alert back, but staff are shown only what was really said.
    found = find_quote(context.conversation, request.said)
    carry_out(interview, Spotted(request.key, found.words if found else ""))
    notices = take_due_notices(interview)
    interview.save_with_conversation()
    return Output({"notices": notices}, for_model="The person has been shown its message.")
