"""What a tool can do while it runs outside a transaction: report progress, ask, and learn of Stop."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial

from chat.engine.core.calls import Call, Progress, Question
from chat.engine.core.journal import Journal
from chat.engine.core.tools import ToolError

PROGRESS_SECONDS = 0.5  # The least time between two stored reports.
MAX_TOOL_QUESTIONS = 10  # In one call.


class Suspended(Exception):
    """Ends a try at a call with a question. The tool is called again when that has its answer."""

    def __init__(self, question: Question) -> None:
        self.question = question


class Running:
    def __init__(self, call: Call, journal: Journal, limit: asyncio.Timeout) -> None:
        self.call, self.is_over = call, False
        self.journal, self._limit, self._loop = journal, limit, asyncio.get_running_loop()
        self._latest, self._reported = Progress(""), asyncio.Event()

    def report(self, progress: Progress) -> None:
        """Has the page show this. Any thread may call it, as often as it likes."""
        self._latest = progress
        if not self._reported.is_set():
            with suppress(RuntimeError):  # A thread can outlive the loop.
                self._loop.call_soon_threadsafe(self._reported.set)

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """Leaves the block's time out of the tool's timeout."""
        deadline, began = self._limit.when(), self._loop.time()
        self._limit.reschedule(None)
        try:
            yield
        finally:
            self._limit.reschedule(deadline and deadline + self._loop.time() - began)

    async def store_reports(self) -> None:
        while await self._reported.wait():
            self._reported.clear()
            await self.journal.commit(partial(self.journal.show_progress, self.call.id, self._latest))
            await asyncio.sleep(PROGRESS_SECONDS)


def ask(call: Call, question: Question, journal: Journal) -> None:
    """Stores a question. One that a message has overtaken is cancelled at once. Call it inside a commit."""
    if len(call.questions) >= MAX_TOOL_QUESTIONS:
        raise ToolError(
            f"The tool asked the person more than {MAX_TOOL_QUESTIONS} questions, and was stopped."
        )
    call.questions = [*call.questions, question]
    if journal.has_unread_input() or journal.is_paused():
        call.answer("cancel")
    journal.update(call)


@asynccontextmanager
async def run_call(call: Call, journal: Journal, limit: asyncio.Timeout) -> AsyncIterator[Running]:
    running = Running(call, journal, limit)
    try:
        async with asyncio.TaskGroup() as group:
            storing = group.create_task(running.store_reports())
            yield running
            storing.cancel()
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        running.is_over = True
