"""Reads a conversation's current branch, in as few queries as it can: every message comes this way."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet

from chat.models import Conversation, Input, Message, ToolCall
from chat.models.compiled import IsAmong, compiled


def branch(conversation: Conversation) -> QuerySet[Message]:
    return conversation.messages.filter(current=True).order_by("depth")


def between(conversation: Conversation, start: int, end: int) -> list[Message]:
    messages = _between(conversation.pk, start, end) if start < end else []
    if messages and messages[-1].depth == conversation.length - 1:
        conversation.known_head = messages[-1]
    return messages


def head(conversation: Conversation) -> Message | None:
    if conversation.known_head is None:
        between(conversation, max(conversation.length - 1, 0), conversation.length)
    return conversation.known_head


def waiting(conversation: Conversation) -> list[Input]:
    return _waiting(conversation.pk)


def calls_by_message(messages: Sequence[Message]) -> dict[int, list[ToolCall]]:
    calls = defaultdict(list)
    if callers := [message.pk for message in messages if message.has_calls]:
        for call in _calls(callers):
            calls[call.message_id].append(call)
    return calls


def find_call(conversation: Conversation, call_id: str) -> ToolCall | None:
    """On any branch. It comes with its message."""
    return next(iter(_call(conversation.pk, call_id)), None)


def last_calls(conversation: Conversation) -> list[ToolCall]:
    last = head(conversation)
    return calls_by_message([last])[last.pk] if last else []


def open_calls(conversation: Conversation) -> list[ToolCall]:
    """Calls with no result yet. Only the last message of a branch can have any."""
    return [call for call in last_calls(conversation) if call.ended_at is None]


@compiled(Message)
def _between(conversation: Any, start: Any, end: Any) -> QuerySet[Message]:
    on_branch = Message.objects.filter(conversation=conversation, current=True)
    return on_branch.filter(depth__gte=start, depth__lt=end).order_by("depth")


@compiled(Input)
def _waiting(conversation: Any) -> QuerySet[Input]:
    return Input.objects.filter(conversation=conversation, message=None)


@compiled(ToolCall)
def _calls(messages: Any) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(IsAmong(F("message"), messages))


@compiled(ToolCall, "message")
def _call(conversation: Any, call_id: Any) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(conversation=conversation, call_id=call_id)
