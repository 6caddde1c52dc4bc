"""Reads a conversation's current branch.

It makes as few queries as it can, since it runs for every message.
"""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from chat.models import Conversation, Input, Message, Post, ToolCall


def branch(conversation: Conversation) -> QuerySet[Message]:
    return conversation.messages.filter(current=True).order_by("depth")


def between(conversation: Conversation, start: int, end: int) -> list[Message]:
    messages = list(branch(conversation).filter(depth__gte=start, depth__lt=end)) if start < end else []
    if messages and messages[-1].depth == conversation.length - 1:
        conversation.known_head = messages[-1]
    return messages


def head(conversation: Conversation) -> Message | None:
    if conversation.known_head is None:
        between(conversation, max(conversation.length - 1, 0), conversation.length)
    return conversation.known_head


def waiting(conversation: Conversation) -> list[Input]:
    return list(conversation.inputs.filter(message=None))


def waiting_posts(conversation: Conversation) -> list[Post]:
    return list(conversation.posts.filter(message=None)) if conversation.has_waiting_posts else []


def in_order(inputs: Sequence[Input], posts: Sequence[Post]) -> list[Input | Post]:
    rows: list[Input | Post] = [*inputs, *posts]
    return sorted(rows, key=lambda row: row.created_at) if posts else rows


def calls_by_message(messages: Sequence[Message]) -> dict[int, list[ToolCall]]:
    calls = defaultdict(list)
    if callers := [message.pk for message in messages if message.has_calls]:
        for call in ToolCall.objects.filter(message__in=callers):
            calls[call.message_id].append(call)
    return calls


def find_call(conversation: Conversation, call_id: str) -> ToolCall | None:
    """Returns the call with this id, on any branch and with its message loaded, or None."""
    return conversation.calls.filter(call_id=call_id).select_related("message").first()


def last_calls(conversation: Conversation) -> list[ToolCall]:
    last = head(conversation)
    return calls_by_message([last])[last.pk] if last else []


def open_calls(conversation: Conversation) -> list[ToolCall]:
    """Returns the calls that have no result yet. Only the last message of a branch can have any."""
    return [call for call in last_calls(conversation) if call.ended_at is None]
