"""The loop's journal, kept in Postgres."""

import logging
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, cast

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from chat.engine.agents.agent import Agent, Context
from chat.engine.core.calls import Call
from chat.engine.core.compaction import summary_note
from chat.engine.core.files import files_in, filled
from chat.engine.core.journal import GO_ON, T
from chat.engine.core.model import CallSettings, Delta, Model, ModelError, Reply, Request, StopReason
from chat.engine.core.parts import File, Note, Part
from chat.engine.core.steps import Ending, Said, StepResult
from chat.engine.core.text import clean
from chat.engine.events.hub import get_hub
from chat.engine.events.types import Draft, DraftClosed, DraftGrew
from chat.engine.runs.lifecycle import end_run
from chat.engine.spending.meter import metered
from chat.engine.threads import in_database, in_thread
from chat.engine.transcript import attachments, history, reading
from chat.engine.transcript.locking import locked
from chat.engine.transcript.working_memory import memory_note, remembered
from chat.models import Conversation, Incident, Run, Setup

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The run has ended, or another worker has taken it."""


class StopRequested(Exception):
    pass


class PostgresJournal:
    def __init__(self, agent: Agent, context: Context, run: Run) -> None:
        self.agent, self.context, self.run = agent, context, run
        self.draft: Draft | None = None
        self.settings: dict[str, Any] = {}  # Of the open step, for the trace.

    @property
    def conversation(self) -> Conversation:
        return self.context.conversation

    async def commit(self, work: Callable[[], T]) -> T:
        result = await in_database(self.fenced, work)
        # Only after the work, so that the result of a tool that has just finished is kept.
        if self.run.stop_requested and not self.run.ending:
            raise StopRequested
        return result

    def fenced(self, work: Callable[[], T]) -> T:
        with locked(self.conversation.pk) as conversation:
            run = conversation.active_run
            if run is None or (run.pk, run.attempt) != (self.run.pk, self.run.attempt):
                raise Superseded
            self.context.conversation, self.run = conversation, run
            return work()

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await in_thread(work)

    async def load_files(self, request: Request) -> Request:
        files = [file for file in files_in(request.messages) if not file.data]
        if not files or not request.settings.with_files:
            return request
        stored = await in_database(attachments.find, files)
        data = await self.in_thread(partial(attachments.read_all, stored))
        if lost := [file for file in files if file.id not in data]:
            await self.commit(partial(self.leave_out, lost, "The storage has lost them."))
            request = await self.commit(partial(self.request, request.settings))
        return replace(request, messages=filled(request.messages, data))

    def add_to_draft(self, delta: Delta) -> None:
        hub = get_hub()
        if self.draft is None:
            topic, depth = str(self.conversation.pk), self.conversation.length
            self.draft = Draft(topic, uuid.uuid4().hex, self.run.pk, self.run.attempt, depth)
            hub.publish(self.draft)
        self.draft.add(delta)
        hub.publish(DraftGrew(self.draft.conversation, self.draft.id, self.draft.offset, delta))

    def discard_draft(self) -> None:
        if self.draft:
            get_hub().publish(DraftClosed(self.draft.conversation, self.draft.id))
            self.draft = None

    def steps(self) -> Sequence[StepResult]:
        results: list[StepResult] = []
        messages = list(self.run.messages.order_by("depth"))
        calls = reading.calls_by_message(messages)
        for message in messages:
            if message.from_person:
                results.clear()
            elif message.role == "assistant":
                reply = Reply(
                    message.parts, cast(StopReason, message.stop_reason), message.usage, message.model
                )
                results.append(StepResult(reply, [row.as_call() for row in calls[message.pk]]))
        return results

    def last_calls(self) -> Sequence[Call]:
        return [row.as_call() for row in reading.last_calls(self.conversation)]

    def has_unread_input(self) -> bool:
        return bool(reading.waiting(self.conversation))

    @contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        # The timeout lasts until the transaction ends.
        with connection.cursor() as cursor:
            cursor.execute("SELECT set_config('statement_timeout', %s, true)", [f"{seconds * 1000:.0f}"])
        yield
        # Foreign keys are checked at the commit, where a failure would be the run's and not the tool's.
        connection.check_constraints()

    def compact(self, summary: str, *, keep: int) -> None:
        conversation = self.conversation
        has_memory = bool(remembered(conversation))
        note = summary_note(
            summary,
            [
                history.date_note().text,
                self.agent.recap(self.context),
                memory_note(conversation) if has_memory else "",
            ],
        )
        through = reading.branch(conversation).exclude(stop_reason="refusal").reverse()[keep]
        conversation.summaries.create(through=through, text=note.text)
        self.drop_reasoning("Older turns were summarised.")

    def step_is_open(self) -> bool:
        head = reading.head(self.conversation)
        return head is not None and head.role == "user"

    def waiting(self) -> Sequence[Said]:
        inputs = reading.waiting(self.conversation)
        if self.run.stop_requested and any(i.created_at > self.run.created_at for i in inputs):
            # Stop does not apply to input sent after the run began. Left waiting, that starts the next run.
            return []
        return [
            Said(
                i.text,
                i.queued and self._has_replied(i.depth),
                tuple(p for p in i.attached if isinstance(p, File)),
            )
            for i in inputs
        ]

    def open_step(self, notes: Sequence[str], *, with_waiting: bool) -> None:
        head = reading.head(self.conversation)
        follows_reply = head is not None and head.role == "assistant"
        calls = self.last_calls()
        inputs = reading.waiting(self.conversation) if with_waiting else []
        content: list[Part] = [call.result() for call in calls]
        content += [Note(clean(note)) for note in notes]
        if any(call.entities for call in calls):
            content.append(Note(memory_note(self.conversation)))
        from_person = bool(inputs) or any(
            call.approval or (call.interactive and not call.cause) for call in calls
        )
        if head is None or (from_person and not self._knows_the_date()):
            content.append(history.date_note())
        content += [part for waiting in inputs for part in waiting.parts]
        needs_a_turn = head is not None and follows_reply and head.stop_reason != "paused"
        if not content and needs_a_turn and not self.run.stop_requested:
            content.append(GO_ON)
        if content:
            message = history.append(self.conversation, head, content, role="user", from_person=from_person)
            for placed in inputs:
                placed.message = message
                placed.save(update_fields=["message"])
        self._set_retries(0)

    def request(self, settings: CallSettings) -> Request:
        setup = Setup.load(self.conversation.setup_id)
        settings.show_reasoning = self.conversation.user_id is not None
        self.settings = settings.chosen
        return Request(setup.instructions, history.transcript(self.conversation), setup.specs, settings)

    def meter(self, model: Model) -> Model:
        return metered(model, self.agent.caps(self.context), self.conversation.pk, self.run.pk)

    def knows_call(self, call_id: str) -> bool:
        return reading.find_call(self.conversation, call_id) is not None

    def record(self, result: StepResult) -> None:
        history.record(self.agent, self.context, result, self.settings)
        self._set_retries(0)
        if result.reply.stop_reason == "refusal":
            self.drop_reasoning("The model declined to answer, so the words before that are withheld.")

    def update(self, call: Call) -> None:
        history.save_call(self.conversation, call)

    def note_failure(self, error: ModelError, *, retry_in: float | None) -> None:
        self.note(error.kind, str(error), retry_in=retry_in)
        if retry_in is None:
            logger.warning("The model failed (%s): %s", error.kind, error)
        else:
            self._set_retries(self.run.retries + 1)

    def drop_reasoning(self, reason: str) -> None:
        self.conversation.epoch += 1
        self.note("new-epoch", reason)

    def leave_out(self, files: Sequence[File], reason: str) -> None:
        attachments.leave_out(self.conversation, files)
        self.drop_reasoning(f"Files were left out ({', '.join(file.name for file in files)}). {reason}")

    def end(self, ending: Ending, error: ModelError | None = None) -> None:
        if error and error.kind in ("no-model", "invalid-calls"):  # The others were noted as they happened.
            self.note(error.kind, str(error))
        end_run(self.conversation, ending, error.kind if error else "")

    def note(self, kind: str, detail: str, retry_in: float | None = None) -> None:
        Incident.objects.create(run=self.run, kind=kind, detail=clean(detail), retry_in=retry_in)

    def _has_replied(self, since: int) -> bool:
        return reading.branch(self.conversation).filter(role="assistant", depth__gte=since).exists()

    def _knows_the_date(self) -> bool:
        """Returns whether the model has been told today's date.

        The date is sent with the person's first input of each day.
        """
        inputs = reading.branch(self.conversation).filter(Q(from_person=True) | Q(depth=0), role="user")
        latest = inputs.values_list("created_at", flat=True).last()
        return latest is not None and timezone.localdate(latest) == timezone.localdate()

    def _set_retries(self, retries: int) -> None:
        if self.run.retries != retries:
            self.run.retries = retries
            self.run.save(update_fields=["retries"])
