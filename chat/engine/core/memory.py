"""A journal in memory, for running an agent outside any conversation."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from chat.engine.core.calls import Call, Cause, Progress
from chat.engine.core.compaction import summary_note
from chat.engine.core.files import without
from chat.engine.core.journal import GO_ON, T
from chat.engine.core.model import CallSettings, Delta, ModelError, Request, ToolSpec
from chat.engine.core.parts import File, Message, Note, Part, Text
from chat.engine.core.steps import Ending, Said, StepResult


@dataclass
class MemoryJournal:
    instructions: str
    tools: Sequence[ToolSpec] = ()
    said: list[Said] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    results: list[StepResult] = field(default_factory=list)
    draft: list[Delta] = field(default_factory=list)
    failures: list[ModelError] = field(default_factory=list)
    error: ModelError | None = None
    _first_step: int = 0

    async def commit(self, work: Callable[[], T]) -> T:
        return work()

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.to_thread(work)

    async def load_files(self, request: Request) -> Request:
        """Returns the request unchanged, since files in memory already carry their data."""
        return request

    def context_for(self, context: T, running: object) -> T:
        return context

    def is_paused(self) -> bool:
        return False

    def show_progress(self, call_id: str, progress: Progress) -> None:
        """Does nothing, since there is no page."""

    def add_to_draft(self, delta: Delta) -> None:
        self.draft.append(delta)

    def discard_draft(self) -> None:
        self.draft.clear()

    def steps(self) -> Sequence[StepResult]:
        return self.results[self._first_step :]

    def last_calls(self) -> Sequence[Call]:
        return self.results[-1].calls if self.results and not self.step_is_open() else ()

    def has_unread_input(self) -> bool:
        return bool(self.said)

    def time_limit(self, seconds: float) -> AbstractContextManager[None]:
        return nullcontext()

    def compact(self, summary: str, *, keep: int) -> None:
        self.messages = [Message("user", (summary_note(summary, ()),)), *self.messages[-keep:]]
        self.drop_reasoning("Older turns were summarised.")

    def step_is_open(self) -> bool:
        return bool(self.messages) and self.messages[-1].role == "user"

    def waiting(self) -> Sequence[Said]:
        return list(self.said)

    def open_step(self, notes: Sequence[str], *, with_waiting: bool) -> None:
        last = None if self.step_is_open() or not self.results else self.results[-1]
        for call in last.calls if last else ():
            if not call.state.is_final:
                call.close(Cause.TYPED_PAST if with_waiting else Cause.WITHDRAWN)
        parts: list[Part] = [call.result() for call in last.calls] if last else []
        parts += map(Note, notes)
        if with_waiting:
            parts += [Text(said.text) for said in self.said]
            self.said, self._first_step = [], len(self.results)
        if not parts and last and last.reply.stop_reason != "paused":
            parts = [GO_ON]
        if parts:
            self.messages.append(Message("user", tuple(parts)))

    def request(self, settings: CallSettings) -> Request:
        return Request(self.instructions, list(self.messages), self.tools, settings)

    def knows_call(self, call_id: str) -> bool:
        return any(call.id == call_id for result in self.results for call in result.calls)

    def record(self, result: StepResult) -> None:
        self.results.append(result)
        self.messages.append(Message("assistant", result.reply.parts, result.reply.model))

    def update(self, call: Call) -> None:
        """Does nothing, since the loop has changed the same object that `results` holds."""

    def note_failure(self, error: ModelError, *, retry_in: float | None) -> None:
        self.failures.append(error)

    def drop_reasoning(self, reason: str) -> None:
        self.messages = [message.without_reasoning() for message in self.messages]

    def leave_out(self, files: Sequence[File], reason: str) -> None:
        self.messages = without(self.messages, [file.id for file in files])
        self.drop_reasoning(reason)

    def end(self, ending: Ending, error: ModelError | None = None) -> None:
        self.error, self._first_step = error, len(self.results)
