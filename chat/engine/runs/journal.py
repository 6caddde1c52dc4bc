"""The loop's journal, kept in Postgres."""

import logging
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, cast

from django.db import connection

from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.mcp.server import MCPServer
from chat.engine.agents.mcp.tools import tools_with_listed
from chat.engine.core.calls import Call, Progress
from chat.engine.core.compaction import summary_note
from chat.engine.core.files import files_in, filled
from chat.engine.core.journal import T
from chat.engine.core.model import (
    CallSettings,
    Delta,
    Model,
    ModelError,
    Reply,
    Request,
    StopReason,
    ToolSpec,
)
from chat.engine.core.parts import File
from chat.engine.core.running import Running
from chat.engine.core.steps import Ending, Said, StepResult
from chat.engine.core.text import clean
from chat.engine.core.tools import ToolError
from chat.engine.errors import Refusal
from chat.engine.events.hub import get_hub
from chat.engine.events.types import Draft, DraftClosed, DraftGrew
from chat.engine.events.watching import watch
from chat.engine.runs.lifecycle import end_run
from chat.engine.spending.meter import metered
from chat.engine.threads import in_database, in_thread, in_upload_thread
from chat.engine.transcript import attachments, history, model_view, reading
from chat.engine.transcript.locking import locked
from chat.engine.transcript.placing import place
from chat.engine.transcript.uploads import add_file
from chat.engine.transcript.working_memory import memory_note, remembered
from chat.models import Conversation, Incident, Message, Run, Setup

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The run has ended, or another worker has taken it."""


class StopRequested(Exception):
    pass


class PostgresJournal:
    def __init__(self, agent: Agent, context: Context, run: Run, first_depth: int = 0) -> None:
        self.agent, self.context, self.run = agent, context, run
        self.first_depth = first_depth  # None of the run's messages comes before it.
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

    async def store_file(self, name: str, data: bytes) -> File:
        try:
            return replace(await in_upload_thread(add_file, self.conversation.pk, name, data), from_tool=True)
        except Refusal as refusal:
            raise ToolError(str(refusal)) from None

    def context_for(self, context: Any, running: Running) -> Any:
        return replace(context, running=running)

    async def wait_for_answer(self, call_id: str) -> Call:
        def read() -> Call:
            return self.conversation.calls.get(call_id=call_id).as_call()

        with watch(self.conversation.pk) as (_, woken):
            while (call := await in_database(read)).open_question:
                await woken.wait()
                woken.clear()
        return call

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
        messages = self._own_messages()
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

    def _own_messages(self) -> list[Message]:
        latest = reading.between(self.conversation, self.first_depth, self.conversation.length)
        return [message for message in latest if message.run_id == self.run.pk]

    def last_calls(self) -> Sequence[Call]:
        return [row.as_call() for row in reading.last_calls(self.conversation)]

    def has_unread_input(self) -> bool:
        return bool(reading.waiting(self.conversation))

    def is_paused(self) -> bool:
        return self.conversation.handed_over_at is not None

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
        conversation.summaries.create(through=model_view.message_before(conversation, keep), text=note.text)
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
                i.private,
            )
            for i in inputs
        ]

    def open_step(self, notes: Sequence[str], *, with_waiting: bool) -> None:
        inputs = reading.waiting(self.conversation) if with_waiting else []
        place(self.conversation, inputs, notes, goes_on=not self.run.stop_requested)
        self._set_retries(0)

    def request(self, settings: CallSettings) -> Request:
        setup = Setup.load(self.conversation.setup_id)
        settings.show_reasoning = self.conversation.user_id is not None
        self.settings = settings.chosen
        return Request(setup.instructions, model_view.transcript(self.conversation), setup.specs, settings)

    def meter(self, model: Model) -> Model:
        return metered(model, self.agent.caps(self.context), self.conversation.pk, self.run.pk)

    def knows_call(self, call_id: str) -> bool:
        return reading.find_call(self.conversation, call_id) is not None

    def record(self, result: StepResult) -> None:
        history.record(self.agent, self.context, result, self.settings)
        self.settings = {}
        self._set_retries(0)
        if result.reply.stop_reason == "refusal":
            self.drop_reasoning("The model declined to answer, so the words before that are withheld.")

    def update(self, call: Call) -> None:
        history.save_call(self.conversation, call)

    def show_progress(self, call_id: str, progress: Progress) -> None:
        history.save_progress(self.conversation, call_id, progress)

    def note_failure(self, error: ModelError, *, retry_in: float | None) -> None:
        self.note(error.kind, str(error), retry_in=retry_in)
        if retry_in is None:
            logger.warning("The model failed (%s): %s", error.kind, error)
        else:
            self._set_retries(self.run.retries + 1)

    def drop_reasoning(self, reason: str) -> None:
        self.conversation.epoch += 1
        self.note("new-epoch", reason)

    def replace_tools(self, server: str, listed: Sequence[ToolSpec]) -> None:
        setup = Setup.load(self.conversation.setup_id)
        others = {tool.id for tool in self.agent.tools if isinstance(tool, MCPServer)} - {server}
        specs = {spec.name: spec for spec in setup.specs if not spec.server or spec.server in others}
        own = {tool.name for tool in self.agent.known_tools if not tool.spec.server}
        for spec in listed:
            if spec.name in own or specs.setdefault(spec.name, spec) is not spec:
                self.note(
                    "no-tools", f"The MCP tool {spec.name} has another's name. Give its server a prefix."
                )
        if [*specs.values()] != setup.specs:
            self.conversation.setup = Setup.store(setup.instructions, [*specs.values()])
            self.agent.tools = tools_with_listed(self.agent, [*specs.values()])
            if self.conversation.messages.filter(role="assistant").exists():
                self.drop_reasoning("The tools changed.")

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

    def _set_retries(self, retries: int) -> None:
        if self.run.retries != retries:
            self.run.retries = retries
            self.run.save(update_fields=["retries"])
