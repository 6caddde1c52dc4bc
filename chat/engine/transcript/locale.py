"""Makes a conversation's language and time zone the active ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from uuid import UUID
from zoneinfo import available_timezones

from django.utils import timezone, translation

from chat import sql
from chat.models import Conversation

_time_zones = cache(available_timezones)


def is_a_time_zone(name: str) -> bool:
    return name in _time_zones()


@contextmanager
def in_locale(conversation: Conversation) -> Iterator[None]:
    """Activates the conversation's language and time zone for the block, or the site's if it has none."""
    with (
        translation.override(conversation.language or translation.get_language()),
        timezone.override(conversation.time_zone or None),
    ):
        yield


def in_language_of(conversation_id: UUID | None) -> translation.override:
    """Activates a conversation's language, for words that are made before it is read or locked."""
    query = "SELECT language FROM chat_conversation WHERE id = %s"
    found = sql.rows(query, conversation_id) if conversation_id else []
    return translation.override((found and found[0][0]) or translation.get_language())
