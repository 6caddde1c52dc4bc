import asyncio
import math
from collections.abc import Sequence

from django.core.exceptions import ImproperlyConfigured

from chat.ai.options import backoff
from chat.conf import providers, setting
from chat.engine.core.model import ModelError
from chat.engine.core.text import clean, is_blank
from chat.engine.providers.fastembed import LocalEmbedder
from chat.engine.providers.openai.model import OpenAIModel
from chat.engine.providers.registry import get_embedder


async def embed(text: str, *, model: str = "") -> list[float]:
    [vector] = await embed_many([text], model=model)
    return vector


async def embed_many(texts: Sequence[str], *, model: str = "") -> list[list[float]]:
    """Returns one vector for each text, in order."""
    if isinstance(texts, str) or any(map(is_blank, texts)):
        raise ValueError("embed_many takes a list of texts, none of them blank.")
    source, cleaned, waits = embedder(model), [clean(text) for text in texts], backoff(retries=2)
    for retries_made in range(waits.retries):
        try:
            return await source.embed(cleaned)
        except ModelError as error:
            if not error.retryable:
                raise
            await asyncio.sleep(waits.delay(error, retries_made))
    return await source.embed(cleaned)


def cosine_similarity(first: Sequence[float], second: Sequence[float]) -> float:
    if len(first) != len(second):
        raise ValueError(f"Vectors of {len(first)} and {len(second)} numbers come from different models.")
    size = math.hypot(*first) * math.hypot(*second)
    return sum(a * b for a, b in zip(first, second, strict=True)) / size if size else 0.0


def embedder(model: str = "") -> OpenAIModel | LocalEmbedder:
    try:
        return get_embedder(model or setting("JOURNEY_EMBEDDING_MODEL"), providers())
    except ValueError as error:
        raise ImproperlyConfigured(str(error) if model else f"JOURNEY_EMBEDDING_MODEL: {error}") from None
