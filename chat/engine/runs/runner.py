"""The queue's task: takes a run, drives the loop, and ends the run however the loop ends."""

import asyncio
import logging
import traceback
from contextlib import suppress
from functools import partial
from uuid import UUID

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F

from chat import sql
from chat.conf import setting
from chat.engine.agents.agent import Context
from chat.engine.agents.model_aliases import get_model
from chat.engine.agents.registry import agent_of
from chat.engine.core.loop import Loop
from chat.engine.core.model import Reply
from chat.engine.core.parts import Reasoning, Text, text_of
from chat.engine.core.retry import Backoff
from chat.engine.core.steps import Ending, StepResult
from chat.engine.core.text import clean
from chat.engine.errors import NotFound
from chat.engine.events.hub import get_hub
from chat.engine.queue import task
from chat.engine.runs.journal import PostgresJournal, StopRequested, Superseded
from chat.engine.runs.lifecycle import TASK, end_run, interrupt_calls
from chat.engine.runs.remote_tools import list_missing_tools
from chat.engine.runs.tracing import telemetry
from chat.engine.threads import in_database
from chat.engine.transcript import reading
from chat.engine.transcript.locale import in_locale
from chat.engine.transcript.locking import find_conversation
from chat.models import Run

logger = logging.getLogger(__name__)

# A run that has killed this many workers is not given another.
MAX_ATTEMPTS = 20


@task(TASK)
async def run_conversation(conversation: str, run: int) -> None:
    """Carries out one run of a conversation.

    If this dies, the worker's sweep enqueues the run again, and the loop resumes from its journal.
    """
    with suppress(Superseded, NotFound), get_hub().watch(conversation):
        journal = await in_database(_take, UUID(conversation), run)
        try:
            with in_locale(journal.conversation):
                await _drive(journal)
        finally:
            journal.discard_draft()


async def run_now(conversation_id: UUID) -> None:
    """Takes the agent's turn in this process, for a program that has no worker."""
    while run := (await in_database(find_conversation, conversation_id)).active_run:
        await run_conversation(conversation=str(conversation_id), run=run.pk)


@transaction.atomic
def _take(conversation_id: UUID, run_id: int) -> PostgresJournal:
    """Claims the run by raising its attempt number.

    The conversation needs no lock: a commit that the last worker has begun ends before this one's first.
    """
    taken = Run.objects.filter(pk=run_id, ending="").update(attempt=F("attempt") + 1)
    conversation = find_conversation(conversation_id)
    run = conversation.active_run
    if not taken or run is None or run.pk != run_id:
        raise Superseded
    agent = agent_of(conversation)
    [(earlier,)] = sql.rows("SELECT min(depth) FROM chat_message WHERE run_id = %s", run.pk)
    first_depth = conversation.length if earlier is None else earlier
    return PostgresJournal(agent, Context(conversation, agent), run, first_depth)


async def _drive(journal: PostgresJournal) -> None:
    try:
        await _run_until_stopped(journal)
    except (Superseded, NotFound, OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("Run %s failed", journal.run.pk)
        await in_database(journal.fenced, partial(_fail, journal, traceback.format_exc()))


async def _run_until_stopped(journal: PostgresJournal) -> None:
    backoff = Backoff(first_delay=setting("JOURNEY_RETRY_SECONDS"))
    agent = journal.agent
    spans = telemetry(agent.name, str(journal.conversation.pk))
    loop = Loop(agent, journal.context, journal, get_model(agent.model), backoff, journal.meter, spans)
    try:
        if journal.run.stop_requested:
            raise StopRequested
        if journal.run.attempt > MAX_ATTEMPTS:
            raise RuntimeError(f"The run was interrupted {MAX_ATTEMPTS} times.")
        await list_missing_tools(journal)
        await loop.run()
    except StopRequested:
        await in_database(journal.fenced, partial(_end_if_stopped, journal, loop))
    except asyncio.CancelledError:
        # Stop cancels the job, and so does a shutdown, after which the run is handed over.
        with suppress(Superseded, NotFound):
            await in_database(journal.fenced, partial(_end_if_stopped, journal, loop))
        raise


def _end_if_stopped(journal: PostgresJournal, loop: Loop[Context]) -> None:
    if not journal.run.stop_requested:
        return
    conversation, draft = journal.conversation, journal.draft
    interrupt_calls(conversation)
    if journal.waiting() and not journal.is_paused():
        loop.place_waiting()
    elif not reading.waiting(conversation) and not draft:
        _place_unread_input(journal)
    if draft and draft.depth == conversation.length:
        kinds: dict[str, type[Text | Reasoning]] = {"text": Text, "reasoning": Reasoning}
        parts = tuple(kinds[p.kind](clean(p.text)) for p in draft.parts.values() if p.kind in kinds)
        if text_of(parts):
            journal.record(StepResult(Reply(parts, "stopped")))
    end_run(conversation, Ending.STOPPED)


def _fail(journal: PostgresJournal, detail: str) -> None:
    journal.note("crash", detail)
    interrupt_calls(journal.conversation)
    _place_unread_input(journal)
    end_run(journal.conversation, Ending.FAILED, "crash")


def _place_unread_input(journal: PostgresJournal) -> None:
    """Moves the waiting input into the transcript, if the run has added no message yet.

    Left waiting, the text that started this run would start another.
    """
    if not journal.run.messages.exists():
        journal.open_step((), with_waiting=True)
