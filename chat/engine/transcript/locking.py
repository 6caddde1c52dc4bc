"""Finds a conversation, or locks it for a transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import UUID
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.models import Model

from chat.engine.access.visitors import Visitor, not_found
from chat.engine.events.hub import publish_from_thread
from chat.engine.events.types import Changed
from chat.engine.transcript.locale import in_locale
from chat.models import Conversation, Run
from chat.sql import Select

_FOR_UPDATE = Select([Conversation], "FROM chat_conversation WHERE id = %s FOR NO KEY UPDATE")
_RUN = Select([Run], "FROM chat_run WHERE id = %s")
_WITH_LAST_RUN = Select(
    [Conversation, Run],
    "FROM chat_conversation LEFT JOIN chat_run ON chat_run.id = last_run_id WHERE chat_conversation.id = %s",
)


@dataclass
class _Held:
    """A conversation that is being changed, with a commit hook for each inner block that has changed it."""

    conversation: Conversation
    hooks: list[Callable[[], None]] = field(default_factory=list)
    unsaved: list[Model] = field(default_factory=list)

    def note_inner_change(self) -> None:
        self.hooks.append(lambda: None)
        transaction.on_commit(self.hooks[-1])

    def check_none_was_undone(self) -> None:
        """Refuses to save an instance that holds a change whose rows are gone. Django drops its hook too."""
        if not {*self.hooks} <= {hook for _savepoints, hook, *_rest in connection.run_on_commit}:
            raise transaction.TransactionManagementError(
                "A change to a locked chat was rolled back by an inner atomic(). Let that error through."
            )


_held_by_connection: WeakKeyDictionary[object, dict[UUID, _Held]] = WeakKeyDictionary()


@contextmanager
def locked(conversation_id: UUID) -> Iterator[Conversation]:
    """Opens a transaction, and yields the conversation with its row locked.

    The conversation is saved at the end, and open pages are notified when the transaction commits. Inside
    another such block, as when a tool's save sends a signal, it yields the same instance.
    """
    held, conversation_id = _held(), UUID(str(conversation_id))
    with transaction.atomic():
        if conversation_id in held:
            yield held[conversation_id].conversation
            held[conversation_id].note_inner_change()
            return
        conversation: Conversation
        [conversation] = _only(_FOR_UPDATE(conversation_id))
        if conversation.user_id is not None:  # Now, since an async tool cannot query.
            conversation.user  # noqa: B018
        if conversation.last_run_id:
            # Not by a join, which would show the run as it was before the wait for the lock.
            [conversation.last_run] = _only(_RUN(conversation.last_run_id))
        _note_if_idle(conversation)
        conversation.revision += 1
        own = held[conversation_id] = _Held(conversation)
        try:
            with in_locale(conversation):
                yield conversation
                while conversation.pk and own.unsaved:
                    own.unsaved.pop(0).save()
            own.check_none_was_undone()
        finally:
            del held[conversation_id]
        if conversation.pk:
            conversation.save()
        changed = Changed(str(conversation_id), conversation.revision, bool(conversation.active_run))
        transaction.on_commit(partial(publish_from_thread, changed))


@contextmanager
def locked_for(visitor: Visitor, conversation_id: UUID) -> Iterator[Conversation]:
    """Locks the conversation as `locked` does, and refuses a visitor who does not own it."""
    with locked(conversation_id) as conversation:
        visitor.check_owns(conversation)
        yield conversation


@contextmanager
def snapshot(conversation_id: UUID) -> Iterator[Conversation]:
    """Yields the conversation in a transaction that reads one snapshot of the database, with no lock.

    The caller checks who may read.
    """
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost:
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        held = _held().get(UUID(str(conversation_id)))
        conversation = held.conversation if held else find_conversation(conversation_id)
        with in_locale(conversation):
            yield conversation


def find_conversation(conversation_id: UUID) -> Conversation:
    row = _only(_WITH_LAST_RUN(conversation_id))
    conversation: Conversation = row[0]
    conversation.last_run = row[1]
    _note_if_idle(conversation)
    return conversation


def save_with(conversation: Conversation, row: Model) -> None:
    """Has the row saved when the locked conversation is, and only once however often this is called."""
    if (held := _held().get(conversation.pk)) is None:
        raise transaction.TransactionManagementError("save_with needs the conversation to be locked.")
    if row not in held.unsaved:
        held.unsaved.append(row)
    elif held.unsaved[held.unsaved.index(row)] is not row:
        raise ValueError(f"save_with has another instance of {row!r}, and one would overwrite the other.")


def _note_if_idle(conversation: Conversation) -> None:
    """Notes that no message waits, if no run is active to read one. It spares a query."""
    if not conversation.active_run:
        conversation.known_waiting = []


def _held() -> dict[UUID, _Held]:
    """Returns the conversations that this connection is in the middle of changing."""
    return _held_by_connection.setdefault(connections[DEFAULT_DB_ALIAS], {})


def _only(rows: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    if not rows:
        raise not_found()
    return rows[0]
