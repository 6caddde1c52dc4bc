"""Takes a turn that needs no model in the transaction that calls for it, with no run and no queue."""

from contextlib import AbstractContextManager, nullcontext, suppress

from chat.engine.agents.agent import Context
from chat.engine.agents.model_aliases import get_model
from chat.engine.agents.registry import agent_of
from chat.engine.core.loop import Loop
from chat.engine.core.model import CallSettings, ModelError, Request
from chat.engine.core.steps import Ending
from chat.engine.runs.journal import PostgresJournal
from chat.engine.runs.lifecycle import after_turn, ensure_run
from chat.engine.transcript.locale import in_locale
from chat.models import Conversation, Run


def take_turn(conversation: Conversation) -> None:
    """Has the agent take its turn: here if it needs no model, or else in a run. The row must be locked."""
    if conversation.active_run or conversation.handed_over_at or not _take_own_turn(conversation):
        ensure_run(conversation)


def _take_own_turn(conversation: Conversation) -> bool:
    """Returns whether it took the whole turn. A run takes up the rest, as it would after a crash."""
    agent = agent_of(conversation)
    context = Context(conversation, agent)
    journal = _OwnTurnJournal(agent, context, Run(), conversation.length)
    with in_locale(conversation), suppress(_NeedsRun):
        if not agent.needs_model(context, journal.waiting()):
            conversation.last_run = None  # How it ended no longer says where the conversation stands.
            return Loop(agent, context, journal, get_model(agent.model)).run_in_commit()
    return False


class _NeedsRun(Exception):
    pass


class _OwnTurnJournal(PostgresJournal):
    """A journal whose run is never saved, so the messages that it adds belong to none."""

    def time_limit(self, seconds: float) -> AbstractContextManager[None]:
        return nullcontext()  # It would hold for the rest of the caller's transaction.

    def request(self, settings: CallSettings) -> Request:
        raise _NeedsRun

    def end(self, ending: Ending, error: ModelError | None = None) -> None:
        if error:  # Only a run can show a failure and offer Retry.
            raise _NeedsRun
        after_turn(self.conversation, ending)
