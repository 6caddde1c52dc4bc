import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from chat.core.model import Delta, ModelError, Reply, Request
from chat.providers.anthropic.clients import get_client, timeouts
from chat.providers.anthropic.decoding import Decoder
from chat.providers.anthropic.encoding import ID_PREFIX, encode_request
from chat.providers.anthropic.errors import from_exception, stalled
from chat.providers.pacing import Pacer
from chat.providers.sse import EventReader

T = TypeVar("T")

_CHECK_SECONDS = 10
_BODY_END_SECONDS = 0.01


@dataclass(frozen=True, slots=True)
class AnthropicModel:
    name: str
    api_key: str = field(repr=False)
    base_url: str = "https://api.anthropic.com"
    stall_seconds: float = 60
    cache_ttl: str = "5m"

    def __post_init__(self) -> None:
        if not _is_web_address(self.base_url):
            raise ValueError(f"base_url must be an http:// or https:// address, not {self.base_url!r}.")
        if not isinstance(self.stall_seconds, int | float) or not self.stall_seconds > 0:
            raise ValueError(f"stall_seconds must be a positive number, not {self.stall_seconds!r}.")
        if self.cache_ttl not in ("5m", "1h"):
            raise ValueError(f"cache_ttl must be '5m' or '1h', not {self.cache_ttl!r}.")

    @classmethod
    def from_options(cls, name: str, options: Mapping[str, Any]) -> Self | None:
        known = [option.name for option in fields(cls) if option.name != "name"]
        if unknown := [option for option in options if option not in known]:
            raise ValueError(f"Unknown Anthropic option {unknown[0]!r}. Known: {', '.join(known)}.")
        given = {option: value for option, value in options.items() if value not in (None, "")}
        api_key = given.pop("api_key", "").strip()
        return cls(name, api_key, **given) if api_key else None

    @property
    def id(self) -> str:
        return ID_PREFIX + self.name

    async def check(self) -> None:
        """Raises `ModelError` unless the API knows the key and the model. It spends no tokens."""
        client = await get_client(self.api_key, self.base_url)
        await _within(
            min(self.stall_seconds, _CHECK_SECONDS), client.models.with_raw_response.retrieve(self.name)
        )

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        client = await get_client(self.api_key, self.base_url)
        body = encode_request(request, self.name, cache_ttl=self.cache_ttl)
        timeout = timeouts(read=self.stall_seconds)
        reader, decoder = EventReader(), Decoder(self.id)
        async with AsyncExitStack() as stack:
            sending = stack.enter_async_context(
                client.messages.with_streaming_response.create(**body, timeout=timeout)
            )
            response = await _within(self.stall_seconds, sending)
            chunks = response.http_response.aiter_bytes()
            pacer = stack.enter_context(Pacer(response.http_response))
            while decoder.reply is None:
                await pacer.rest()
                chunk = await _read(chunks, self.stall_seconds)
                if chunk is None:
                    raise ModelError("connection", "The response ended before the message did.")
                deltas = decoder.feed(reader.feed(chunk))
                pacer.note_read(len(chunk), deltas)
                for delta in deltas:
                    yield delta
            await _finish_reading(chunks)
        yield decoder.reply


async def _within(seconds: float, network_call: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(seconds):
            return await network_call
    except TimeoutError:
        raise stalled(seconds) from None
    except Exception as error:  # The SDK, httpx and aiohttp each let their own kinds through.
        raise from_exception(error, seconds) from error


async def _read(chunks: AsyncIterator[bytes], seconds: float) -> bytes | None:
    """The transport times this, for far less than `asyncio.timeout` would take on each frame."""
    try:
        return await anext(chunks, None)
    except Exception as error:
        raise from_exception(error, seconds) from error


async def _finish_reading(chunks: AsyncIterator[bytes]) -> None:
    """Only a connection whose body was read to its end is used again. The reply is whole either way."""
    with suppress(ModelError):
        await _within(_BODY_END_SECONDS, anext(chunks, None))


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
