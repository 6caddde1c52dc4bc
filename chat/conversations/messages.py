"""A conversation as a flat list of typed, read-only messages."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from django.contrib.auth.models import AnonymousUser

from chat.engine.access.visitors import Visitor
from chat.engine.agents.registry import agent_of
from chat.models import Conversation
from chat.web.live.download import messages_of
from chat.web.live.page import Page

Role = Literal["user", "assistant", "site", "staff"]


@dataclass(frozen=True)
class Message:
    """Something that was said. A card is the agent's question, and then the person's answer."""

    role: Role
    text: str
    created_at: datetime
    author: str = ""  # A member of staff's name.


def read_messages(conversation: Conversation) -> list[Message]:
    page = Page(conversation, agent_of(conversation), Visitor(AnonymousUser()), owns=False)
    return [
        Message(role, text, datetime.fromisoformat(message["at"]), part.get("author", ""))
        for message in messages_of(page)
        for part in message["parts"]
        for role, text in _said(message["role"], part)
    ]


def _said(role: Role, part: dict[str, Any]) -> Iterator[tuple[Role, str]]:
    match part["type"]:
        case "text":
            yield role, part["text"]
        case "post":
            yield "staff" if part["author"] else "site", part["text"]
        case "card":
            yield "assistant", part["question"]
            if part["answer"]:
                yield "user", ", ".join(part["answer"])
