"""Keeps background work going through outages, and logs only when each outage begins and ends."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Any, NoReturn

logger = logging.getLogger(__name__)


class Outage:
    def __init__(self, name: str) -> None:
        self.name, self.is_on = name, False

    def begin(self, error: BaseException) -> None:
        if not self.is_on:
            cause = str(error).partition("\n")[0] or type(error).__name__
            logger.warning("%s is interrupted and will keep trying: %s", self.name, cause)
        self.is_on = True

    def end(self) -> None:
        if self.is_on:
            logger.warning("%s has resumed.", self.name)
        self.is_on = False


async def keep_trying(job: Callable[[], Awaitable[object]], name: str | Outage, pause: float = 1) -> NoReturn:
    """Repeats a job until it is cancelled. A job that never returns should call `Outage.end` itself."""
    outage = Outage(name) if isinstance(name, str) else name
    while True:
        try:
            await job()
            outage.end()
        except Exception as error:
            outage.begin(error)
        # A job that fails while it is being cancelled replaces the cancellation with its own error.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        await asyncio.sleep(pause)


@asynccontextmanager
async def alongside(*jobs: Coroutine[Any, Any, object]) -> AsyncIterator[list[asyncio.Task[object]]]:
    """Runs the jobs in the background until the block is left.

    Unlike a task group's, they keep running while the block handles its own cancellation.
    """
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield tasks
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
