"""The two ways into Postgres: a locked transaction, and a hop from the event loop."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import ParamSpec, TypeVar
from uuid import UUID

from channels.db import database_sync_to_async
from django.db import transaction

from chat.conversation.events import Changed
from chat.conversation.hub import publish_from_thread
from chat.conversation.visitors import Visitor, not_found
from chat.models import Conversation

P = ParamSpec("P")
T = TypeVar("T")

# Fewer threads than the pool has connections, so that requests always find one.
_threads = ThreadPoolExecutor(6, thread_name_prefix="chat-db")
_upload_threads = ThreadPoolExecutor(2, thread_name_prefix="chat-upload")


async def in_database(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Runs short, blocking work on a connection that is given back at once."""
    result: T = await database_sync_to_async(work, thread_sensitive=False, executor=_threads)(*args, **kwargs)
    return result


async def in_upload_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For work that checks files. It can take seconds and much memory, so it waits in a line of its own."""
    hop = database_sync_to_async(work, thread_sensitive=False, executor=_upload_threads)
    result: T = await hop(*args, **kwargs)
    return result


@contextmanager
def locked(conversation_id: UUID) -> Iterator[Conversation]:
    """One transaction with the conversation's row locked. Open pages hear of it when it commits."""
    with transaction.atomic():
        conversation = Conversation.objects.select_for_update(no_key=True).filter(pk=conversation_id).first()
        if conversation is None:
            raise not_found()
        conversation.revision += 1
        yield conversation
        if conversation.pk:
            conversation.save(force_update=True)
        transaction.on_commit(
            partial(publish_from_thread, Changed(str(conversation_id), conversation.revision))
        )


@contextmanager
def locked_for(visitor: Visitor, conversation_id: UUID) -> Iterator[Conversation]:
    """`locked`, for the conversation's owner only."""
    with locked(conversation_id) as conversation:
        visitor.check_owns(conversation)
        yield conversation
