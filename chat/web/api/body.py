"""The body of `POST /api/chat`. Only ids, text, outputs and decisions are read from it."""

import json
from typing import Annotated, Any, Literal

from django.utils.datastructures import MultiValueDict
from pydantic import BaseModel, Field, StrictBool, field_validator

from chat.engine.core.text import clean_json
from chat.engine.errors import Refusal
from chat.models.clients import MAX_ID_LENGTH

MAX_MESSAGES = 10_000
MAX_OUTPUT_LENGTH = 200_000

Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH)]


class Decision(BaseModel):
    approved: StrictBool | None = None
    reason: str | None = None


class UIPart(BaseModel):
    type: str
    text: str = ""
    toolCallId: str = ""
    state: str = ""
    output: Any = None
    approval: Decision | None = None

    def form_data(self) -> "MultiValueDict[str, Any]":
        """Returns a card's output as its form would have posted it."""
        if len(_posted(self.output)) > MAX_OUTPUT_LENGTH:
            raise Refusal(f"A card’s output can have up to {MAX_OUTPUT_LENGTH:,} characters.")
        try:
            output = clean_json(json.loads(self.output)) if isinstance(self.output, str) else self.output
        except (ValueError, RecursionError):
            output = None
        if not isinstance(output, dict):
            raise Refusal('A card’s output must be an object, such as {"selected": ["Yes"]}.')
        lists = {name: value if isinstance(value, list) else [value] for name, value in output.items()}
        return MultiValueDict(
            {name: [_posted(v) for v in values if v is not None] for name, values in lists.items()}
        )


class UIMessage(BaseModel):
    id: Id | None = None
    role: Literal["system", "user", "assistant"]
    parts: list[UIPart] = Field(fail_fast=True)

    @property
    def text(self) -> str:
        if any(part.type == "file" for part in self.parts):
            raise Refusal("Files are not taken here. Send the words, or attach the file on the chat’s page.")
        return "\n\n".join(part.text for part in self.parts if part.type == "text")


class ChatBody(BaseModel, extra="allow"):
    id: Id = Field(pattern="^[^/]*$")  # It must fit in an address.
    messages: list[UIMessage] = Field(fail_fast=True)
    trigger: Literal["submit-message", "regenerate-message"] = "submit-message"
    messageId: Id | None = None
    agent: str | None = None
    options: dict[str, Any] = {}
    journey: str | None = None

    @field_validator("messages", mode="before")
    @classmethod
    def _are_few_enough(cls, messages: Any) -> Any:
        if isinstance(messages, list) and len(messages) > MAX_MESSAGES:
            raise ValueError(
                f"send up to {MAX_MESSAGES:,}. Only the last two are read, so the rest can be left out"
            )
        return messages

    @property
    def said(self) -> UIMessage | None:
        return self.messages[-1] if self.messages and self.messages[-1].role == "user" else None

    @property
    def last_reply(self) -> UIMessage | None:
        return next((message for message in reversed(self.messages) if message.role == "assistant"), None)


def _posted(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
