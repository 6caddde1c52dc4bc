"""The model for Claude: through Anthropic's API, or a cloud's client from `client_factory`."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from chat.engine.core.model import Delta, ModelError, Reply, Request
from chat.engine.providers.anthropic.decoding import Decoder
from chat.engine.providers.anthropic.encoding import (
    encode_request,
    file_ids_at,
    mark_last_block,
    unsupported_in,
)
from chat.engine.providers.anthropic.fixes import find_fix
from chat.engine.providers.clients import get_client
from chat.engine.providers.fixes import Fix, Json
from chat.engine.providers.remote import CONNECT_SECONDS, RemoteModel, read_next, within

_CHECK_SECONDS = 10


@dataclass(frozen=True)
class AnthropicModel(RemoteModel):
    base_url: str = "https://api.anthropic.com"
    cache_ttl: str = "5m"
    client_factory: str | Callable[[], Any] = ""  # Returns one of the SDK's async clients.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cache_ttl not in ("5m", "1h"):
            raise ValueError(f"cache_ttl must be '5m' or '1h', not {self.cache_ttl!r}.")
        if self.client_factory:
            self._factory()

    @property
    def is_set_up(self) -> bool:
        return bool(self.api_key or self.client_factory) or self.provider != "anthropic"

    async def client(self) -> Any:
        if self.client_factory:
            return await get_client(_without_retries, self._factory())
        return await get_client(_build, self.api_key or "none", self.base_url)

    async def check(self) -> None:
        client = await self.client()
        if not self.client_factory:  # Cloud platforms such as Bedrock have no Models API.
            seconds = min(self.stall_seconds, _CHECK_SECONDS)
            await within(seconds, client.models.with_raw_response.retrieve(self.name))

    def encode(self, request: Request) -> tuple[Json, list[str]]:
        body = encode_request(request, self.name, provider=self.provider, cache_ttl=self.cache_ttl)
        if self.client_factory:  # Cloud platforms such as Bedrock have no automatic caching.
            mark_last_block(body)
        return body, unsupported_in(request.settings)

    def find_fix(self, body: Json, refusal: str) -> Fix | None:
        return find_fix(body, refusal)

    async def send(self, body: Json, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        client, decoder = await self.client(), Decoder(self.id, request.so_far)
        arguments = {**body, "timeout": _timeouts(read=self.stall_seconds)}
        if self.client_factory:
            events = self._read_typed(client, arguments, decoder)
        else:
            events = self.read(client.messages.with_streaming_response.create(**arguments), decoder)
        try:
            async with aclosing(events):
                async for event in events:
                    yield event
        except ModelError as error:
            error.file_ids = file_ids_at(error.paths, body, request)
            raise

    async def _read_typed(
        self, client: Any, arguments: Json, decoder: Decoder
    ) -> AsyncGenerator[Delta | Reply, None]:
        """Streams the reply through the SDK's typed events.

        This is slower than `read`, but the SDK decodes the framing, which on Bedrock is not server-sent
        events.
        """
        async with await within(self.stall_seconds, client.messages.create(**arguments)) as events:
            while decoder.reply is None:
                event = await read_next(events, self.stall_seconds, decoder.so_far)
                for delta in decoder.feed([event.to_json(indent=None, warnings=False)]):
                    yield delta
        yield decoder.reply

    def _factory(self) -> Callable[[], Any]:
        factory: Any = self.client_factory
        try:
            factory = resolve_name(factory) if isinstance(factory, str) else factory
        except (ImportError, AttributeError, ValueError) as error:
            raise ValueError(f"client_factory {factory!r} cannot be imported: {error}") from None
        if not callable(factory):
            raise ValueError("client_factory must be a function, or the dotted path of one.")
        return factory  # type: ignore[no-any-return]


def _timeouts(*, read: float | None) -> Any:
    from anthropic import Timeout

    return Timeout(None, connect=CONNECT_SECONDS, read=read)


def _without_retries(factory: Callable[[], Any]) -> Any:
    """Builds a client with the SDK's retries off. The loop retries instead, where the person can see it."""
    client = factory()
    client.max_retries = 0
    return client


def _build(api_key: str, base_url: str) -> Any:
    import anthropic

    client = anthropic.AsyncAnthropic(
        api_key=api_key,
        base_url=base_url,
        max_retries=0,
        timeout=_timeouts(read=None),
        open_telemetry=False,
        http_client=anthropic.DefaultAioHttpClient(),
    )
    # The SDK imports these on first use.
    _ = client.messages.with_streaming_response, client.models.with_raw_response
    return client
