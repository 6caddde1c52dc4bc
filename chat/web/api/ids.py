"""The ids of messages as a client knows them.

To a client, each input is a user message, and all that follows it is one reply.
"""

import re

from django.db.models import Q, QuerySet

from chat.models import ClientMessage, Conversation, Input

_OURS = re.compile(r"(?:input|reply)-([0-9]{1,17})")


def said_id(said: Input) -> str:
    try:
        return said.client.client_id
    except ClientMessage.DoesNotExist:
        return f"input-{said.pk}"


def reply_id(said: Input | None) -> str:
    return f"reply-{said.pk}" if said else "opening"


def current_inputs(conversation: Conversation) -> QuerySet[Input]:
    """Returns the inputs on the current branch, and those that are waiting to be added to it."""
    return conversation.inputs.filter(Q(message=None) | Q(message__current=True)).select_related("message")


def inputs_named(conversation: Conversation, message_id: str | None) -> QuerySet[Input]:
    """Returns the inputs that a client's message id refers to, on any branch, oldest first."""
    ours = _OURS.fullmatch(message_id or "")
    named = Q(client__client_id=message_id or "") | Q(pk=ours[1] if ours else 0)
    return conversation.inputs.filter(named).select_related("message")
