"""Reads a conversation's current branch.

It runs for every message, so it keeps what it has read on the conversation's instance, which lasts for one
transaction.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from chat.models import Conversation, Input, Message, Post, ToolCall
from chat.sql import Select

# Messages of the current branch, each with its calls, so that one query reads both.
_WITH_CALLS = """FROM (SELECT * FROM chat_message
    WHERE conversation_id = %s AND current AND {}) AS chat_message
    LEFT JOIN chat_toolcall ON message_id = chat_message.id ORDER BY depth, chat_toolcall.id"""
_CHANGED = Select([Message, ToolCall], _WITH_CALLS.format("revision > %s ORDER BY depth LIMIT %s"))
_BETWEEN = Select([Message, ToolCall], _WITH_CALLS.format("depth BETWEEN %s AND %s"))
_WAITING = Select([Input], "FROM chat_input WHERE conversation_id = %s AND message_id IS NULL ORDER BY id")


def branch(conversation: Conversation) -> QuerySet[Message]:
    return conversation.messages.filter(current=True).order_by("depth")


def between(conversation: Conversation, start: int, end: int) -> list[Message]:
    depths = range(start, min(end, conversation.length))
    if missing := [depth for depth in depths if depth not in conversation.known_messages]:
        _note(conversation, _BETWEEN(conversation.pk, missing[0], missing[-1]))
    return [message for depth in depths if (message := conversation.known_messages.get(depth))]


def first_changed(conversation: Conversation, revision: int, *, most: int) -> int | None:
    """Returns the depth of the first message that changed after that revision, and reads up to `most`."""
    return min(_note(conversation, _CHANGED(conversation.pk, revision, most)), default=None)


def head(conversation: Conversation) -> Message | None:
    return next(iter(between(conversation, max(conversation.length - 1, 0), conversation.length)), None)


def waiting(conversation: Conversation) -> list[Input]:
    if conversation.known_waiting is None:
        conversation.known_waiting = [row for (row,) in _WAITING(conversation.pk)]
    return conversation.known_waiting


def waiting_posts(conversation: Conversation) -> list[Post]:
    return list(conversation.posts.filter(message=None)) if conversation.has_waiting_posts else []


def in_order(inputs: Sequence[Input], posts: Sequence[Post]) -> list[Input | Post]:
    rows: list[Input | Post] = [*inputs, *posts]
    return sorted(rows, key=lambda row: row.created_at) if posts else rows


def calls_by_message(messages: Sequence[Message]) -> dict[int, list[ToolCall]]:
    unread = {
        message.pk: message for message in messages if message.known_calls is None and message.has_calls
    }
    calls = list(ToolCall.objects.filter(message__in=list(unread))) if unread else []
    for message in unread.values():
        message.known_calls = [call for call in calls if call.message_id == message.pk]
    for call in calls:
        call.message = unread[call.message_id]
    return {message.pk: message.known_calls or [] for message in messages}


def find_call(conversation: Conversation, call_id: str) -> ToolCall | None:
    """Returns the call with this id, on any branch and with its message loaded, or None."""
    return conversation.calls.filter(call_id=call_id).select_related("message").first()


def last_calls(conversation: Conversation) -> list[ToolCall]:
    last = head(conversation)
    return calls_by_message([last])[last.pk] if last else []


def open_calls(conversation: Conversation) -> list[ToolCall]:
    """Returns the calls that have no result yet. Only the last message of a branch can have any."""
    return [call for call in last_calls(conversation) if call.ended_at is None]


def _note(conversation: Conversation, rows: list[tuple[Any, ...]]) -> list[int]:
    """Caches on the conversation the messages that are new to it, with their calls.

    Returns the depths of all.
    """
    read: dict[int, Any] = {}
    for message, call in rows:
        if (first := read.setdefault(message.depth, message)) is message:
            first.known_calls = []
        if call and first.has_calls:  # A redacted reply has none, though their rows stay.
            call.message = first
            first.known_calls.append(call)
    conversation.known_messages = read | conversation.known_messages
    return list(read)
