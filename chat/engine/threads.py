"""Runs blocking work in a thread, on a database connection that is given back at once."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from channels.db import database_sync_to_async

from chat.engine.semaphore import PrioritySemaphore

P = ParamSpec("P")
T = TypeVar("T")

# More threads at once would only compete for the GIL, with each other and with the streams.
AT_ONCE = 2
# Work that takes longer is waiting for a lock or a slow query, so it stops counting against AT_ONCE.
BLOCKED_SECONDS = 0.25

# Fewer threads than the pool has connections, so that requests always find one.
_threads = ThreadPoolExecutor(6, thread_name_prefix="chat-db")
_upload_threads = ThreadPoolExecutor(2, thread_name_prefix="chat-upload")


_semaphores: WeakKeyDictionary[asyncio.AbstractEventLoop, PrioritySemaphore] = WeakKeyDictionary()


class _Prioritised:
    def __init__(self, rank: int) -> None:
        self.rank = rank

    async def __call__(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        loop = asyncio.get_running_loop()
        semaphore = _semaphores.get(loop) or _semaphores.setdefault(
            loop, PrioritySemaphore(AT_ONCE, BLOCKED_SECONDS)
        )
        async with semaphore.turn(self.rank):
            hop = database_sync_to_async(work, thread_sensitive=False, executor=_threads)
            result: T = await hop(*args, **kwargs)
            return result


# Database priority: socket updates, then runs, then HTTP requests.
in_database_for_socket = _Prioritised(0)
in_database = _Prioritised(1)
in_database_for_request = _Prioritised(2)


async def in_upload_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Runs work that checks files. It can take seconds and much memory, so it has threads of its own."""
    hop = database_sync_to_async(work, thread_sensitive=False, executor=_upload_threads)
    result: T = await hop(*args, **kwargs)
    return result


async def in_thread(work: Callable[[], T]) -> T:
    """Runs a slow, blocking tool in a thread. It may or may not use the database."""
    result: T = await database_sync_to_async(work, thread_sensitive=False)()
    return result
