"""Everything that a conversation's page shows, read from Postgres at one moment."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils.html import escape

from chat.engine.access.visitors import Visitor
from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.registry import agent_of
from chat.engine.commands.handover import name_of
from chat.engine.events.types import Draft
from chat.engine.runs.lifecycle import can_resume, is_unanswered
from chat.engine.transcript import reading
from chat.engine.transcript.locking import snapshot
from chat.models import Conversation
from chat.web.live.pieces import ShownMessage, show_message

PAGE_SIZE = 50  # In messages.
PAGE_LENGTH = 200_000  # In characters. A page of long messages has fewer.


@dataclass
class Page:
    conversation: Conversation
    agent: Agent
    visitor: Visitor
    owns: bool

    @property
    def with_reasoning(self) -> bool:
        return bool(self.visitor.user.is_authenticated)

    @property
    def speaks_as_staff(self) -> bool:
        return self.conversation.staff_id is not None and self.conversation.staff_id == self.visitor.user.pk

    def awaits(self, draft: Draft) -> bool:
        """Returns whether the draft is the page's next message, from the run's latest worker."""
        run, depth = self.conversation.active_run, self.conversation.length
        return run is not None and (draft.run, draft.attempt, draft.depth) == (run.pk, run.attempt, depth)

    def context(self) -> dict[str, Any]:
        """Returns the template context that every fragment can use. Nothing in it queries when rendered."""
        return {"conversation": self.conversation, "agent": self.agent, "owns": self.owns}

    def messages(self, *, since: int = 0, before: int | None = None) -> list[ShownMessage]:
        """Returns the last page of messages in that range of depths."""
        before = self.conversation.length if before is None else min(before, self.conversation.length)
        shown = self._between(max(since, before - PAGE_SIZE), before)
        lengths = accumulate(map(_length, reversed(shown)))
        shown = shown[-max(sum(length <= PAGE_LENGTH for length in lengths), 1) :]
        if shown and self.conversation.rewound_revision:
            self._find_siblings(shown)
        return shown

    def every_message(self) -> Iterator[ShownMessage]:
        for start in range(0, self.conversation.length, PAGE_SIZE):
            yield from self._between(start, start + PAGE_SIZE)

    def regions_context(self) -> dict[str, Any]:
        """Returns the template context for the parts of the page around the messages."""
        conversation = self.conversation
        resumable, inputs = can_resume(conversation), reading.waiting(conversation)
        head = reading.head(conversation) if resumable else None
        return {
            **self.agent.slot_context(Context(conversation, self.agent)),
            **self.context(),
            "run": conversation.last_run,
            "waiting": inputs,
            "waiting_posts": [post for post in reading.waiting_posts(conversation) if post.source != "event"],
            "staff_name": name_of(conversation.staff) if conversation.staff else "",
            "person_name": name_of(conversation.user)
            if conversation.handed_over_at and conversation.user
            else "",
            "takes_chats": bool(conversation.handed_over_at) and not self.owns and self.visitor.takes_chats,
            "speaks_as_staff": self.speaks_as_staff,
            "can_resume": resumable,
            "unanswered": resumable and is_unanswered(conversation),
            "earlier_reply": head.children.order_by("pk").last() if head else None,
        }

    def _between(self, start: int, end: int) -> list[ShownMessage]:
        rows = reading.between(self.conversation, start, end)
        calls = reading.calls_by_message(rows)
        return [show_message(r, calls[r.pk], self.agent, with_reasoning=self.with_reasoning) for r in rows]

    def _find_siblings(self, shown: list[ShownMessage]) -> None:
        rows = [item.stored for item in shown if item.stored]
        family = self.conversation.messages.filter(Q(parent__in=[row.parent_id for row in rows]) | Q(depth=0))
        children: dict[int | None, list[int]] = defaultdict(list)
        for parent, pk in family.order_by("pk").values_list("parent", "pk"):
            children[parent].append(pk)
        for item, row in zip(shown, rows, strict=True):
            item.siblings = children[row.parent_id]


def _length(message: ShownMessage) -> int:
    """Returns about how much of the page it takes: its words as HTML, and what was entered on its cards."""
    entered = [piece.call.output for piece in message.pieces if piece.call and piece.call.interactive]
    return sum(len(escape(words)) for words in [*(piece.text for piece in message.pieces), *entered])


@contextmanager
def open_page(visitor: Visitor, conversation_id: UUID) -> Iterator[Page]:
    """Yields the conversation's page, if the visitor may read it.

    It reads from one snapshot, so that an input is never both waiting and in the transcript, or neither.
    """
    with snapshot(conversation_id) as conversation:
        yield Page(conversation, agent_of(conversation), visitor, owns=visitor.check_reads(conversation))
