"""Has the model draft a journey from a description of what its operator needs to learn."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from chat.ai import generate_object
from chat.interview.definitions.validation import as_document, check

_INSTRUCTIONS = """\
Draft a short interview for the operator who describes what they need to learn. People will answer it on a \
phone in about three minutes, so ask 5 to 12 questions, easy ones first, each about one thing, in plain \
words and in the operator's language. Prefer a choice of two to six options wherever the likely answers are \
few: an Other option is added for you. Make a question optional unless the operator cannot act without \
it, and ask for nothing sensitive that they did not ask for."""


class _Question(BaseModel):
    key: str = Field(description="A unique name in camelCase, such as monthlyBudget.")
    label: str = Field(description="Two or three words that head its column.")
    question: str
    type: Literal["text", "number", "money", "url", "email", "date", "yes_no", "choice"]
    options: list[str] = Field(description="Empty unless the type is choice.")
    multi: bool = Field(description="Whether several options can be picked.")
    required: bool
    why: str = Field(description="One sentence that tells a hesitant person why it is asked.")


class Draft(BaseModel):
    """A short interview, of 5 to 12 plain questions, that learns what was described."""

    title: str
    description: str = Field(description="One sentence for the start page.")
    greeting: str = Field(description="One or two sentences, with no question.")
    questions: list[_Question]

    @model_validator(mode="after")
    def _is_a_journey(self) -> Self:
        self.document()  # Its mistakes go back to the model, for the one repair.
        return self

    def document(self) -> dict[str, Any]:
        return as_document(check({"slug": "draft", **self.model_dump()})) | {"slug": ""}


async def draft_journey(description: str, user: Any) -> dict[str, Any]:
    draft = await generate_object(Draft, description, instructions=_INSTRUCTIONS, effort="low", user=user)
    return draft.document()
