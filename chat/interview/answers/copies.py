"""Removes answers that were erased or made private from the chats whose tools gave them to a model."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from django.db import connection
from django.db.models import QuerySet

from chat.agents import in_database
from chat.conversations import Conversation, NotFound, locked, redact
from chat.interview.models import Interview

_Picker = Callable[[Collection[UUID]], set[UUID]]  # Returns those of the interviews whose copies must go.


def which_are_erased(interview_ids: Collection[UUID]) -> set[UUID]:
    """Returns those of the ids that no interview has any more."""
    return set(interview_ids) - set(
        Interview.objects.filter(pk__in=interview_ids).values_list("pk", flat=True)
    )


def hold_against_erasure(interview_ids: Collection[UUID]) -> set[UUID]:
    """Keeps the interviews from being erased until the transaction ends, and returns those that it holds.

    Whatever the caller stores is then there for `interview_erased` to find. One that is being erased is left
    out, since its erasure may be waiting for a lock that the caller holds.
    """
    with connection.cursor() as cursor:  # Django has no FOR KEY SHARE, the lock that blocks only a delete.
        cursor.execute(
            "SELECT conversation_id FROM interview_interview WHERE conversation_id = ANY(%s) "
            "FOR KEY SHARE SKIP LOCKED",
            [list(interview_ids)],
        )
        return {pk for (pk,) in cursor.fetchall()}


@dataclass(frozen=True)
class ChatCopies:
    """The answers that some tools have copied into users' chats."""

    tools: Sequence[str]  # By name. What each tells the model must have the id of every interview in it.
    interviews_in: Callable[[str], set[UUID]]  # Reads those ids from it.
    agent: str = ""  # Blank means any that has a tool of such a name.
    keeps_title: bool = False  # For chats whose titles no model writes.

    def forget(self, interview_id: UUID) -> None:
        """Redacts each chat that read the interview. Call it in the transaction that erases it."""
        for conversation_id in self._chats(calls__for_model__contains=str(interview_id)):
            self._redact_if_needed(conversation_id, which_are_erased)

    def forget_all(self, interviews: QuerySet[Interview]) -> None:
        """Redacts each chat that read any of them. Call it in the transaction that makes answers private."""

        def among_them(ids: Collection[UUID]) -> set[UUID]:
            return set(interviews.filter(pk__in=ids).values_list("pk", flat=True))

        for conversation_id in self._chats():
            self._redact_if_needed(conversation_id, among_them)

    async def sweep(self) -> None:
        """Redacts the chats whose interviews went with no signal: under an earlier release, or by SQL."""
        for conversation_id in await in_database(list, self._chats()):
            await in_database(self._redact_if_needed, conversation_id, which_are_erased)

    def _chats(self, **filters: str) -> "QuerySet[Conversation, UUID]":
        # Saying that they are users' lets Postgres pass over the calls of every guest's interview.
        chats = Conversation.objects.filter(user__isnull=False, calls__name__in=self.tools, **filters)
        if self.agent:
            chats = chats.filter(agent=self.agent)
        # In one order, so that two erasures cannot deadlock.
        return chats.order_by("pk").values_list("pk", flat=True).distinct()

    def _redact_if_needed(self, conversation_id: UUID, pick: _Picker) -> None:
        # Checked first with no lock, since taking it moves a chat to the top of its owner's list.
        if self._first_reading(Conversation(pk=conversation_id), pick):
            with suppress(NotFound), locked(conversation_id) as conversation:
                if call_id := self._first_reading(conversation, pick):
                    title = conversation.title
                    redact(conversation, since=call_id)
                    if self.keeps_title:
                        conversation.title = title

    def _first_reading(self, conversation: Conversation, pick: _Picker) -> str | None:
        """Returns the id of the first call that gave the model answers from an interview that is picked."""
        calls = conversation.calls.filter(name__in=self.tools).order_by("pk")
        readings = {call.call_id: self.interviews_in(call.for_model) for call in calls if call.for_model}
        picked = pick({each for read in readings.values() for each in read})
        return next((call_id for call_id, read in readings.items() if read & picked), None)
