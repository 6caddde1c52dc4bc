"""Finds a conversation, or locks it for a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from chat.engine.access.visitors import Visitor, not_found
from chat.engine.events.hub import publish_from_thread
from chat.engine.events.types import Changed
from chat.models import Conversation, Run
from chat.models.compiled import compiled


@contextmanager
def locked(conversation_id: UUID) -> Iterator[Conversation]:
    """One transaction with the conversation's row locked. Open pages hear of it when it commits."""
    with transaction.atomic():
        conversation = _found(_locked(conversation_id))
        if conversation.last_run_id:
            # Not by a join, which would show the run as it was before the wait for the lock.
            [conversation.last_run] = _run(conversation.last_run_id)
        conversation.revision += 1
        yield conversation
        if conversation.pk:
            conversation.save()
        changed = Changed(str(conversation_id), conversation.revision, bool(conversation.active_run))
        transaction.on_commit(partial(publish_from_thread, changed))


@contextmanager
def locked_for(visitor: Visitor, conversation_id: UUID) -> Iterator[Conversation]:
    """`locked`, for the conversation's owner only."""
    with locked(conversation_id) as conversation:
        visitor.check_owns(conversation)
        yield conversation


def find_conversation(conversation_id: UUID) -> Conversation:
    return _found(_with_run(conversation_id))


def _found(conversations: list[Conversation]) -> Conversation:
    if not conversations:
        raise not_found()
    return conversations[0]


@compiled(Conversation, "last_run")
def _with_run(pk: Any) -> QuerySet[Conversation]:
    return Conversation.objects.filter(pk=pk)


@compiled(Conversation, "user")  # With its user, since an async tool cannot query.
def _locked(pk: Any) -> QuerySet[Conversation]:
    return Conversation.objects.select_for_update(no_key=True, of=["self"]).filter(pk=pk)


@compiled(Run)
def _run(pk: Any) -> QuerySet[Run]:
    return Run.objects.filter(pk=pk)
