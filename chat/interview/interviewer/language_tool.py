"""Changing an interview's language midway, from the page's menu or by the model's `switchLanguage`."""

from django.utils import translation
from pydantic import BaseModel, Field

from chat.agents import Context, ToolError, quote, tool
from chat.conversations import withdraw_cards
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.interviewer.events import LanguageChanged
from chat.interview.interviewer.transitions import carry_out
from chat.interview.languages import as_code
from chat.interview.models import Interview


class SwitchLanguageInput(BaseModel):
    language: str = Field(max_length=24, description="Its code, as the instructions list it.")


@tool(template="chat/cards/silent.html", name="switchLanguage", effects="database")
def language_tool(context: Context, request: SwitchLanguageInput) -> str | ToolError:
    """Puts the page, the cards and the questions in another of the interview's languages. Call it alone,
    when the person asks for that language or writes whole sentences in it."""
    interview, language = Interview.of(context.conversation), as_code(request.language)
    if language not in interview.version.all_languages:
        return ToolError(f"The interview's languages are {quote(interview.version.all_languages)}.")
    switch_language(interview, language)
    interview.save_with_conversation()
    return "Switched."


def switch_language(interview: Interview, language: str) -> bool:
    """Returns whether it closed a question's card, which is then to be shown anew. The row must be locked."""
    conversation = interview.conversation
    interview.language = conversation.language = language
    interview.cached_sheet = None
    with translation.override(language):
        conversation.title = sheet_of(interview).spec.title
        withdrew = withdraw_cards(conversation, where=lambda call: "control" in (call.input or ()))
        carry_out(interview, LanguageChanged())
    return withdrew
