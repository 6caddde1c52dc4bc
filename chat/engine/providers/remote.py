"""What the wire formats share: options, a paced stream, and asking again after a refusal."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Iterable, Mapping
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache
from typing import Any, Protocol, Self, TypeVar
from urllib.parse import urlsplit

from chat.engine.core.model import Delta, ModelError, Reply, Request, UsageSoFar
from chat.engine.providers.errors import from_exception, stalled
from chat.engine.providers.fixes import Fix, Json
from chat.engine.providers.pacing import Pacer
from chat.engine.providers.sse import EventReader

logger = logging.getLogger(__name__)

T = TypeVar("T")

CONNECT_SECONDS = 10
_BODY_END_SECONDS = 0.01

# The fixes that have worked, in order, by address, model and whether the request has tools.
_known_fixes: dict[tuple[str, str, bool], list[Fix]] = defaultdict(list)


class Decoder(Protocol):
    reply: Reply | None
    so_far: UsageSoFar

    def feed(self, events: Iterable[str]) -> list[Delta]: ...


@dataclass(frozen=True)
class RemoteModel(ABC):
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
    def send(self, body: Json, request: Request) -> AsyncGenerator[Delta | Reply, None]: ...

    @abstractmethod
    def find_fix(self, body: Json, refusal: str) -> Fix | None:
        """Returns a change to the body that may get past the model's refusal, if one is known."""

    async def check(self) -> None:
        """Loads the SDK. Where checking the key is free, it also raises `ModelError` for a bad one."""
        await self.client()

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        await self.client()  # Encoding may use the SDK, which this loads off the event loop.
        known = _known_fixes[self.base_url, self.name, bool(request.tools)]
        fixes, has_answered = list(known), False
        while True:
            body, lacking = self.encode(request)
            for earlier in fixes:
                lacking += earlier.apply(body)
            try:
                async with aclosing(self.send(body, request)) as events:
                    async for event in events:
                        if not has_answered:
                            has_answered = True
                            known += [fix for fix in fixes if fix.is_remembered and fix not in known]
                        yield self._warned(event, lacking) if isinstance(event, Reply) else event
                return
            except ModelError as error:
                # A try that was charged for is not repeated here, where the meter would miss it.
                was_charged = has_answered or (request.so_far and request.so_far.usage.total)
                is_refusal = error.kind == "request" and not was_charged
                fix = self.find_fix(body, str(error)) if is_refusal else None
                if fix is None or fix in fixes:
                    raise
                fixes.append(fix)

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
                chunk = await read_next(chunks, self.stall_seconds, decoder.so_far)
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


async def within(seconds: float, network_call: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(seconds):
            return await network_call
    except TimeoutError:
        raise stalled(seconds) from None
    except Exception as error:  # The SDK, httpx and aiohttp each let their own kinds through.
        raise from_exception(error, seconds) from error


async def read_next(stream: AsyncIterator[T], seconds: float, so_far: UsageSoFar) -> T:
    """Returns the next piece of an unfinished reply. Raises `ModelError` if there is none.

    The transport enforces the timeout. That costs far less than `asyncio.timeout` on each frame, and it sees
    the pings that an SDK hides.
    """
    try:
        return await anext(stream)
    except StopAsyncIteration:
        so_far.has_begun = True
        raise ModelError("connection", "The response ended before the message did.") from None
    except Exception as error:
        failure = from_exception(error, seconds)
        # A broken connection can lose events that had arrived, the report of usage among them.
        so_far.has_begun |= failure.kind == "connection"
        raise failure from error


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
