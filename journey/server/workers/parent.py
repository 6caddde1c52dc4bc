"""Starts the children, starts again any that dies, and stops them all on a signal."""

import asyncio
import logging
import signal
import socket
import time
from asyncio.subprocess import Process
from collections.abc import Callable
from contextlib import suppress

from chat.engine.supervision import alongside
from journey.errors import SetupError
from journey.server import stopping
from journey.server.workers.child import Child
from journey.server.workers.handover import Dealer, Outlet

logger = logging.getLogger(__name__)

MAX_WORKERS = 32
TRIES_TO_START = 3
START_SECONDS = 120
STEADY_SECONDS = 10  # A child that dies younger than this is started again after a pause.
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.5, 30
STOP_SECONDS = 20  # Twice what winding down takes. It leaves time to stop Postgres within a supervisor's 30.


class Parent:
    def __init__(
        self,
        listener: socket.socket,
        count: int,
        deployment: str,
        redis_url: str,
        announce: Callable[[], None],
    ) -> None:
        self._count, self._deployment, self._redis_url = count, deployment, redis_url
        self._announce = announce
        self._has_announced = False
        self._dealer = Dealer(listener, self._announce_when_all_are_ready)

    async def run(self) -> None:
        """Serves until a signal comes. Raises `SetupError` if the children cannot start."""
        told_to_stop = asyncio.Event()
        for number in stopping.signals():
            asyncio.get_running_loop().add_signal_handler(number, told_to_stop.set)
        places = [self._keep_running(number) for number in range(1, self._count + 1)]
        async with alongside(told_to_stop.wait(), *places) as tasks:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            self._dealer.close()
            done.pop().result()

    def _announce_when_all_are_ready(self) -> None:
        if not self._has_announced and len(self._dealer.ready) == self._count:
            self._has_announced = True
            self._announce()

    async def _keep_running(self, number: int) -> None:
        failed_starts, pause, is_first = 0, 0.0, number == 1
        while True:
            began = time.monotonic()
            has_served, fate = await self._run_child(is_first=is_first)
            failed_starts, is_first = 0 if has_served else failed_starts + 1, False
            # While others serve, it is better to go on with fewer than to stop.
            if failed_starts >= TRIES_TO_START and not (self._has_announced and self._dealer.ready):
                raise SetupError(
                    f"Stopping, because process {number} of {self._count} failed to start "
                    f"{failed_starts} times in a row. The last time, it {fate}."
                )
            if has_served and time.monotonic() - began > STEADY_SECONDS:
                pause = 0
            else:
                pause = min(max(pause * 2, FIRST_PAUSE_SECONDS), LONGEST_PAUSE_SECONDS)
            when = f" in {pause:g} s" if pause else ""
            logger.warning("Process %s of %s %s. Starting it again%s.", number, self._count, fate, when)
            await asyncio.sleep(pause)

    async def _run_child(self, *, is_first: bool) -> tuple[bool, str]:
        """Runs a child until it exits. Returns whether it came to serve, and how it ended."""
        ours, theirs = socket.socketpair()
        outlet = self._dealer.add(ours)
        try:
            with theirs:
                process = await Child(theirs.fileno(), self._deployment, self._redis_url, is_first).spawn()
            fate = await _see_out(process, outlet)
        except OSError as error:
            fate = f"could not be run: {error.strerror}"
        finally:
            self._dealer.remove(outlet)
        return outlet.has_been_ready, fate


async def _see_out(process: Process, outlet: Outlet) -> str:
    """Waits for a child to exit, and says how it did. If this is cancelled, it stops the child first."""
    try:
        if not await _exits_within(process, START_SECONDS) and not outlet.has_been_ready:
            return f"was not ready within {START_SECONDS} s"
        status = await process.wait()
        return f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}"
    finally:
        with suppress(ProcessLookupError):
            process.send_signal(signal.SIGTERM)
            if not await _exits_within(process, STOP_SECONDS):
                logger.warning("Killing a process that did not stop within %s s.", STOP_SECONDS)
                process.kill()
        await process.wait()


async def _exits_within(process: Process, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await process.wait()
    return process.returncode is not None
