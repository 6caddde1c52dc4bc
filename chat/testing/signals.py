"""Ways for a test to wait for the model, and the model for the test, across threads and with no sleeps."""

import asyncio
from collections.abc import Generator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

TIMEOUT_SECONDS = 15.0


class Signal:
    """A one-time event that works across threads, and is true once it is set.

    `signal.wait()` and `await signal` raise TimeoutError if it is not set in time.
    """

    def __init__(self) -> None:
        self._future: Future[None] = Future()
        self._future.set_running_or_notify_cancel()  # So that one cancelled waiter does not cancel all.

    def __bool__(self) -> bool:
        return self._future.done()

    def __await__(self) -> Generator[Any, None, None]:
        return asyncio.wait_for(self.happened(), TIMEOUT_SECONDS).__await__()

    def wait(self, timeout: float = TIMEOUT_SECONDS) -> None:
        self._future.result(timeout)

    async def happened(self) -> None:
        """Waits with no time limit."""
        await asyncio.wrap_future(self._future)

    def set(self) -> None:
        with suppress(InvalidStateError):
            self._future.set_result(None)


class Hold:
    """A point in a turn at which the model waits until `release()`. All that precedes it has been sent."""

    def __init__(self) -> None:
        self.reached = Signal()
        self._released = Signal()

    def release(self) -> None:
        self._released.set()

    async def keep(self) -> None:
        self.reached.set()
        await self._released.happened()
