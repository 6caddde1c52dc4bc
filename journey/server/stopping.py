"""How a process is told to stop, and how long it may take."""

import asyncio
import signal
from collections.abc import Iterable
from typing import Any

# The worker's own limit, and time for it to hand over what is left.
WIND_DOWN_SECONDS = 7


def signals() -> list[signal.Signals]:
    ignores_hangup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN  # As under nohup.
    return [signal.SIGINT, signal.SIGTERM, *([] if ignores_hangup else [signal.SIGHUP])]


async def wind_down(jobs: Iterable[asyncio.Task[Any]]) -> None:
    # Jobs go first, so that open pages still see the replies that finish while the worker drains.
    await _cancel(jobs, patience=WIND_DOWN_SECONDS)
    # Then requests, sockets, and any job that missed its cancellation or is stuck on a database that is down.
    await _cancel(asyncio.all_tasks() - {asyncio.current_task()}, patience=2)
    await asyncio.get_running_loop().shutdown_asyncgens()


async def _cancel(tasks: Iterable[asyncio.Task[Any]], patience: float) -> None:
    if running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=patience)
