"""What a call to a server needs of its run's journal, beyond what the loop does."""

from collections.abc import Sequence
from typing import Protocol, cast

from chat.engine.core.calls import Call
from chat.engine.core.journal import Journal
from chat.engine.core.model import ToolSpec
from chat.engine.core.parts import File
from chat.engine.core.running import Running


class ConversationJournal(Journal, Protocol):
    async def wait_for_answer(self, call_id: str) -> Call:
        """Returns the call once its question is no longer open."""

    async def store_file(self, name: str, data: bytes) -> File:
        """Checks and keeps a file that a tool made, or raises `ToolError`."""

    def replace_tools(self, server: str, listed: Sequence[ToolSpec]) -> None:
        """Puts these in place of that server's tools, in a new epoch if the model has seen the old."""


def journal_of(running: Running | None) -> ConversationJournal:
    assert running  # A server's tool always runs outside a transaction, in a conversation.
    return cast(ConversationJournal, running.journal)
