"""Takes a turn that needs no model in the transaction that calls for it, with no run and no queue."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import transaction

from chat.engine.agents.agent import Context
from chat.engine.agents.model_aliases import get_model
from chat.engine.agents.registry import agent_of
from chat.engine.core.loop import Loop
from chat.engine.core.model import CallSettings, ModelError, Request
from chat.engine.core.steps import Ending
from chat.engine.runs.journal import PostgresJournal
from chat.engine.runs.lifecycle import after_turn, ensure_run
from chat.engine.runs.tracing import telemetry
from chat.engine.transcript import reading
from chat.engine.transcript.locale import in_locale
from chat.models import Conversation, Run


def take_turn(conversation: Conversation) -> None:
    """Has the agent take its turn: here if it needs no model, or else in a run. The row must be locked."""
    start = conversation.length
    if conversation.is_mid_turn or conversation.handed_over_at:
        ensure_run(conversation)
    elif ending := _take_own_turn(conversation):
        after_turn(conversation, ending)
    else:
        ensure_run(conversation)
        # The run takes up any steps that were begun, as it would after a crash.
        for message in reading.between(conversation, start, conversation.length):
            message.run = conversation.active_run
            message.save(update_fields=["run"])


def _take_own_turn(conversation: Conversation) -> Ending | None:
    """Returns how the turn ended, or None if it needs a run."""
    agent = agent_of(conversation)
    context = Context(conversation, agent)
    journal = _OwnTurnJournal(agent, context, Run(), conversation.length)
    conversation.is_in_own_turn = True
    try:
        with in_locale(conversation), suppress(_NeedsRun):
            if not agent.needs_model(context, journal.waiting()):
                conversation.last_run = None  # How it ended no longer says where the conversation stands.
                spans = telemetry(agent.name, str(conversation.pk))
                return Loop(agent, context, journal, get_model(agent.model), telemetry=spans).run_in_commit()
    finally:
        conversation.is_in_own_turn = False
    return None


class _NeedsRun(Exception):
    pass


class _OwnTurnJournal(PostgresJournal):
    """A journal whose run is never saved, so the messages that it adds belong to none."""

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        # A limit would hold for the rest of the caller's transaction. This undoes a tool that refuses.
        with transaction.atomic():
            yield

    def request(self, settings: CallSettings) -> Request:
        raise _NeedsRun

    def end(self, ending: Ending, error: ModelError | None = None) -> None:
        if error:  # Only a run can show a failure and offer Retry.
            raise _NeedsRun
