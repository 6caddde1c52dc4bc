"""Lets a few pieces of work go at once, and has the rest wait by rank."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from heapq import heappop, heappush
from itertools import count


class PrioritySemaphore:
    """A priority semaphore for one event loop: the lowest rank goes first, and then the earliest.

    A holder that takes longer than `blocked_seconds` is taken to be waiting for something, such as a lock,
    and stops counting against `at_once`.
    """

    def __init__(self, at_once: int, blocked_seconds: float) -> None:
        self.at_once, self.blocked_seconds = at_once, blocked_seconds
        self._inside: set[asyncio.Future[None]] = set()
        self._queue: list[tuple[int, int, asyncio.Future[None]]] = []
        self._waiting: Counter[int] = Counter()
        self._arrivals = count()

    def waiting_before(self, rank: int) -> int:
        """Returns how many would go before one that came now with that rank."""
        return sum(number for other, number in self._waiting.items() if other <= rank)

    @asynccontextmanager
    async def turn(self, rank: int, *, patience: float | None = None) -> AsyncIterator[None]:
        """Waits for a turn, which lasts for the block. Raises `NoTurn` after waiting `patience` seconds."""
        loop = asyncio.get_running_loop()
        turn, overdue = loop.create_future(), None
        heappush(self._queue, (rank, next(self._arrivals), turn))
        self._let_in()
        try:
            if not turn.done():
                await self._wait(turn, rank, patience)
            overdue = loop.call_later(self.blocked_seconds, self._leave, turn)
            yield
        finally:
            self._leave(turn)
            if overdue:
                overdue.cancel()

    async def _wait(self, turn: asyncio.Future[None], rank: int, patience: float | None) -> None:
        self._waiting[rank] += 1
        try:
            async with asyncio.timeout(patience):
                await turn
        except TimeoutError:
            raise NoTurn from None
        finally:
            self._waiting[rank] -= 1

    def _leave(self, turn: asyncio.Future[None]) -> None:
        self._inside.discard(turn)
        self._let_in()

    def _let_in(self) -> None:
        while self._queue and len(self._inside) < self.at_once:
            turn = heappop(self._queue)[-1]
            if not turn.cancelled():
                self._inside.add(turn)
                turn.set_result(None)


class NoTurn(Exception):
    pass
