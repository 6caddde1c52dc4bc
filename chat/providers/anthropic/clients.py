"""One SDK client for each event loop, key and address. It closes when its loop shuts down."""

import asyncio
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING

from chat.core.model import ModelError

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic, Timeout

_CONNECT_SECONDS = 10

_Key = tuple[asyncio.AbstractEventLoop, str, str]
_clients: dict[_Key, "asyncio.Future[AsyncAnthropic]"] = {}
_lifetimes: dict[_Key, AsyncGenerator["AsyncAnthropic", None]] = {}


async def get_client(api_key: str, base_url: str) -> "AsyncAnthropic":
    if not (api_key.isascii() and api_key.isprintable()):
        raise ModelError("auth", "The API key holds characters that no key has. Copy it again.")
    key = (asyncio.get_running_loop(), api_key, base_url)
    if key not in _clients:
        _lifetimes[key] = _lifetime(key)
        _clients[key] = asyncio.ensure_future(anext(_lifetimes[key]))
    # Shielded, so that stopping one run does not cancel the client that others are waiting for.
    return await asyncio.shield(_clients[key])


async def _lifetime(key: _Key) -> AsyncGenerator["AsyncAnthropic", None]:
    """A generator, because `loop.shutdown_asyncgens()` is the only notice that a loop gives of its end."""
    try:
        async with await asyncio.to_thread(_build, *key[1:]) as client:
            yield client
    finally:
        del _clients[key], _lifetimes[key]


def timeouts(*, read: float | None) -> "Timeout":
    from anthropic import Timeout

    return Timeout(None, connect=_CONNECT_SECONDS, read=read)


def _build(api_key: str, base_url: str) -> "AsyncAnthropic":
    """Runs in a thread: importing the SDK takes over a second."""
    import anthropic

    client = anthropic.AsyncAnthropic(
        api_key=api_key,
        base_url=base_url,
        max_retries=0,
        timeout=timeouts(read=None),
        open_telemetry=False,
        http_client=anthropic.DefaultAioHttpClient(),
    )
    # The SDK imports these on first use.
    _ = client.messages.with_streaming_response, client.models.with_raw_response
    return client
