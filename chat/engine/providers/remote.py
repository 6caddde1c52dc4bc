"""What the wire formats share: options, a paced stream, and leaving out what a model refuses."""

import asyncio
import logging
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Iterable, Mapping
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from typing import Any, ClassVar, Protocol, Self, TypeVar
from urllib.parse import urlsplit

from chat.engine.core.model import Delta, ModelError, Reply, Request
from chat.engine.providers.errors import from_exception, stalled
from chat.engine.providers.pacing import Pacer
from chat.engine.providers.sse import EventReader

logger = logging.getLogger(__name__)

T = TypeVar("T")
Json = dict[str, Any]

CONNECT_SECONDS = 10
_BODY_END_SECONDS = 0.01

# By model, the fields that it has refused with a 400. Each has its value, since another may be accepted.
_refused: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)


class Decoder(Protocol):
    reply: Reply | None

    def feed(self, events: Iterable[str]) -> list[Delta]: ...


@dataclass(frozen=True)
class RemoteModel(ABC):
    # The fields of a request that a model may lack, and the words by which its error names each.
    OPTIONAL: ClassVar[Mapping[str, str]]

    provider: str
    name: str
    api_key: str = field(default="", repr=False)
    base_url: str = ""
    stall_seconds: float = 60

    def __post_init__(self) -> None:
        if not _is_web_address(self.base_url):
            raise ValueError(f"base_url must be an http:// or https:// address, not {self.base_url!r}.")
        if not isinstance(self.stall_seconds, int | float) or not self.stall_seconds > 0:
            raise ValueError(f"stall_seconds must be a positive number, not {self.stall_seconds!r}.")
        if not (isinstance(self.api_key, str) and self.api_key.isascii() and self.api_key.isprintable()):
            raise ValueError("api_key holds characters that no key has. Copy it again.")

    @classmethod
    def from_options(cls, provider: str, name: str, options: Mapping[str, Any]) -> Self | None:
        """Builds a model from its provider's options. Returns None if the provider is not set up."""
        known = [option.name for option in fields(cls)][2:]
        if unknown := [option for option in options if option not in known]:
            raise ValueError(f"Unknown option {unknown[0]!r} for {provider}. Known: {', '.join(known)}.")
        given: Json = {
            key: value.strip() if isinstance(value, str) else value for key, value in options.items()
        }
        model = cls(provider, name, **{key: value for key, value in given.items() if value not in (None, "")})
        return model if model.is_set_up else None

    @property
    def id(self) -> str:
        return f"{self.provider}:{self.name}"

    @property
    @abstractmethod
    def is_set_up(self) -> bool: ...

    @abstractmethod
    async def client(self) -> Any: ...

    @abstractmethod
    def encode(self, request: Request) -> tuple[Json, list[str]]:
        """Returns the request's body, and the names of whatever the format has no place for."""

    @abstractmethod
    def send(self, body: Json) -> AsyncGenerator[Delta | Reply, None]: ...

    async def check(self) -> None:
        """Loads the SDK. Where checking the key is free, it also raises `ModelError` for a bad one."""
        await self.client()

    def leave_out(self, body: Json, name: str) -> list[str]:
        """Removes a field that the model refuses from the body. Returns the names of the settings lost."""
        del body[name]
        return [name]

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        await self.client()  # Encoding may use the SDK, which this loads off the event loop.
        refused = _refused[self.base_url, self.name]
        while True:
            body, lacking = self.encode(request)
            for name in self.OPTIONAL:
                if name in body and (name, repr(body[name])) in refused:
                    lacking += self.leave_out(body, name)
            suspects = {(name, repr(body[name])) for name in self.OPTIONAL if name in body} - refused
            try:
                async with aclosing(self.send(body)) as events:
                    async for event in events:
                        suspects.clear()
                        yield self._warned(event, lacking) if isinstance(event, Reply) else event
                return
            except ModelError as error:
                blamed = {pair for pair in suspects if re.search(self.OPTIONAL[pair[0]], str(error))}
                if error.kind != "request" or not blamed:
                    raise
                refused |= blamed

    async def read(self, request: Any, decoder: Decoder) -> AsyncGenerator[Delta | Reply, None]:
        """Sends a request, and yields its deltas and then its reply.

        `request` is what an SDK's `with_streaming_response` returns.
        """
        reader = EventReader()
        async with AsyncExitStack() as stack:
            response = await within(self.stall_seconds, stack.enter_async_context(request))
            chunks = response.http_response.aiter_bytes()
            pacer = stack.enter_context(Pacer(response.http_response))
            while decoder.reply is None:
                await pacer.rest()
                chunk = await _read(chunks, self.stall_seconds)
                if chunk is None:
                    raise ended_early()
                deltas = decoder.feed(reader.feed(chunk))
                pacer.note_read(len(chunk), deltas)
                for delta in deltas:
                    yield delta
            # Only a connection whose body was read to its end is used again.
            with suppress(ModelError):
                await within(_BODY_END_SECONDS, anext(chunks, None))
        yield decoder.reply

    def _warned(self, reply: Reply, lacking: list[str]) -> Reply:
        return replace(reply, warnings=tuple(_warning(self.id, name) for name in lacking))


def ended_early() -> ModelError:
    return ModelError("connection", "The response ended before the message did.")


async def within(seconds: float, network_call: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(seconds):
            return await network_call
    except TimeoutError:
        raise stalled(seconds) from None
    except Exception as error:  # The SDK, httpx and aiohttp each let their own kinds through.
        raise from_exception(error, seconds) from error


async def _read(chunks: AsyncIterator[bytes], seconds: float) -> bytes | None:
    """Returns the next chunk, or None at the end.

    The transport enforces the timeout, which costs far less than `asyncio.timeout` on each frame.
    """
    try:
        return await anext(chunks, None)
    except Exception as error:
        raise from_exception(error, seconds) from error


@lru_cache(1000)  # So that it is logged once.
def _warning(model_id: str, name: str) -> str:
    warning = f"{model_id} does not support {name}, so it was left out."
    logger.warning("%s", warning)
    return warning


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except (ValueError, AttributeError):
        return False
