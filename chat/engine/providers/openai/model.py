"""The model for OpenAI's format: chat completions, embeddings and images."""

import base64
import binascii
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from chat.engine.core.model import Delta, ModelError, Reply, Request
from chat.engine.providers.clients import get_client
from chat.engine.providers.fixes import Fix, Json
from chat.engine.providers.openai.decoding import Decoder
from chat.engine.providers.openai.encoding import encode_request
from chat.engine.providers.openai.fixes import find_fix
from chat.engine.providers.remote import CONNECT_SECONDS, RemoteModel, within

OPENAI_URL = "https://api.openai.com/v1"
IMAGE_SECONDS = 180
_TEXTS_A_REQUEST = 100


@dataclass(frozen=True)
class OpenAIModel(RemoteModel):
    base_url: str = OPENAI_URL

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.is_set_up and not find_spec("openai"):
            raise ValueError(f"{self.id} needs Journey's `openai` extra, which is not installed.")

    @property
    def is_set_up(self) -> bool:
        return bool(self.api_key) or self.base_url != OPENAI_URL

    async def client(self) -> Any:
        return await get_client(_build, self.api_key, self.base_url)

    def encode(self, request: Request) -> tuple[Json, list[str]]:
        body = encode_request(request, self.name, provider=self.provider)
        return body, [spec.name for spec in request.tools if spec.hosted]

    def find_fix(self, body: Json, refusal: str) -> Fix | None:
        return find_fix(body, refusal)

    async def send(self, body: Json, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        completions = (await self.client()).chat.completions.with_streaming_response
        response = completions.create(**body, timeout=_timeouts(read=self.stall_seconds))
        async with aclosing(self.read(response, Decoder(self.id, request.so_far))) as events:
            async for event in events:
                yield event

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        client, vectors = await self.client(), []
        for start in range(0, len(texts), _TEXTS_A_REQUEST):
            batch = list(texts[start : start + _TEXTS_A_REQUEST])
            asking = client.embeddings.create(model=self.name, input=batch, encoding_format="float")
            items = getattr(await within(self.stall_seconds, asking), "data", None) or []
            if len(items) != len(batch) or not all(isinstance(item.embedding, list) for item in items):
                raise ModelError("garbled", f"{self.id} did not return one embedding for each text.")
            vectors += [item.embedding for item in sorted(items, key=lambda item: item.index or 0)]
        return vectors

    async def draw(self, prompt: str, *, size: str | None) -> bytes:
        images = (await self.client()).images
        options = {"model": self.name, "prompt": prompt, **({"size": size} if size else {})}
        try:
            drawn = await within(IMAGE_SECONDS, images.generate(**options, response_format="b64_json"))
        except ModelError as error:
            if error.kind != "request" or "response_format" not in str(error):
                raise
            # OpenAI's newer models reject `response_format`, and always return base64.
            drawn = await within(IMAGE_SECONDS, images.generate(**options))
        try:
            return base64.b64decode(drawn.data[0].b64_json)
        except (AttributeError, TypeError, LookupError, binascii.Error):
            raise ModelError("garbled", f"{self.id} returned no image in base64.") from None


def _timeouts(*, read: float | None) -> Any:
    from openai import Timeout

    return Timeout(None, connect=CONNECT_SECONDS, read=read)


def _build(api_key: str, base_url: str) -> Any:
    import openai

    client = openai.AsyncOpenAI(
        api_key=api_key or "none",  # Otherwise the SDK would send OPENAI_API_KEY to another provider.
        base_url=base_url,
        max_retries=0,
        timeout=_timeouts(read=None),
        http_client=openai.DefaultAioHttpClient(),
    )
    # The SDK imports these on first use.
    _ = client.chat.completions.with_streaming_response, client.embeddings, client.images
    return client
