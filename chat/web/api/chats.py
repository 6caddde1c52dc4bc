"""Finds or starts a conversation by a client's chat id. Ids are scoped to the token's user."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db import connection

from chat.engine.access.visitors import Visitor
from chat.engine.agents.registry import agents
from chat.engine.commands.starting import start_conversation
from chat.engine.core.text import clean
from chat.engine.errors import Forbidden, NotFound, Refusal
from chat.models import ClientChat, Conversation
from chat.web.api.body import ChatBody

# Functions that start a chat, by the body's key that asks for one. The app that owns a key registers it.
starters: dict[str, Callable[[Visitor, dict[str, Any]], Conversation]] = {}


def find_chat(visitor: Visitor, client_id: str) -> UUID | None:
    chats = ClientChat.objects.filter(user=visitor.user, client_id=clean(client_id))
    return chats.values_list("conversation", flat=True).first()


def require_chat(visitor: Visitor, client_id: str) -> UUID:
    if conversation_id := find_chat(visitor, client_id):
        return conversation_id
    raise NotFound("This token’s user has no chat with that id.")


def find_or_start(visitor: Visitor, body: ChatBody) -> tuple[UUID, bool]:
    """Returns the id of the chat's conversation, starting one if need be, and whether it is new.

    Call it in a transaction: a second request for the same chat waits until that ends.
    """
    with connection.cursor() as cursor:  # The ORM has no advisory locks, and there is no row to lock yet.
        name = f"chat {visitor.user.pk} {body.id}"
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
    if conversation_id := find_chat(visitor, body.id):
        return conversation_id, False
    conversation = _start(visitor, body)
    ClientChat.objects.create(user=visitor.user, client_id=body.id, conversation=conversation)
    return conversation.pk, True


def _start(visitor: Visitor, body: ChatBody) -> Conversation:
    if body.journey is not None:
        if body.agent is not None:
            raise Refusal("Name an agent or a journey, not both.")
        if "journey" not in starters:
            raise NotFound("This site has no journeys.")
        return starters["journey"](visitor, body.model_dump(exclude={"messages"}))
    name = "assistant" if body.agent is None else body.agent
    if (agent := agents().get(name)) and not agent.is_offered:
        raise Forbidden(f"The agent {name!r} cannot be started by its name.")
    return start_conversation(visitor, agent_name=name, options=body.options)
