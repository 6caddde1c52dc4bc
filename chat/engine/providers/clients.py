"""Caches one SDK client for each event loop and configuration. It closes when its loop shuts down."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Hashable
from typing import Any

_Key = tuple[asyncio.AbstractEventLoop, Callable[..., Any], tuple[Hashable, ...]]
_clients: dict[_Key, asyncio.Future[Any]] = {}
_lifetimes: dict[_Key, AsyncGenerator[Any, None]] = {}


async def get_client(build: Callable[..., Any], *arguments: Hashable) -> Any:
    """Returns this event loop's client for `build(*arguments)`, building it on first use.

    `build` runs in a thread, since importing an SDK takes over a second.
    """
    key = (asyncio.get_running_loop(), build, arguments)
    if key not in _clients:
        _lifetimes[key] = _lifetime(key)
        _clients[key] = asyncio.ensure_future(anext(_lifetimes[key]))
    # Shielded, so that stopping one run does not cancel the client that others are waiting for.
    return await asyncio.shield(_clients[key])


async def _lifetime(key: _Key) -> AsyncGenerator[Any, None]:
    """Yields a new client, and closes it when the event loop shuts down.

    It is a generator because `loop.shutdown_asyncgens()` is the only notice that a loop gives of its end.
    """
    try:
        async with await asyncio.to_thread(key[1], *key[2]) as client:
            yield client
    finally:
        del _clients[key], _lifetimes[key]
