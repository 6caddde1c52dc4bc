"""Semantic search of the site. Each search first embeds whatever has changed since the last."""

import asyncio
import hashlib
import textwrap
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from django.conf import settings

from chat.agents import in_database
from chat.ai import cosine_similarity, embed, embed_many
from chat.editor.models import Embedding, Image, Page, Post, Section

Key = tuple[str, int]  # An item's kind and id.

# With all-MiniLM-L6-v2, a short query and a passage that have nothing in common stay below this.
LEAST_SIMILARITY = 0.3
PASSAGE_LENGTH = 800  # Small models read about 250 tokens.
BATCH, TIMEOUT_SECONDS = 50, 40


def embedding_model() -> str:
    return str(getattr(settings, "JOURNEY_EMBEDDING_MODEL", ""))


async def closest(query: str) -> list[Key]:
    """Returns the keys of the items that are close to the query in meaning, best first.

    It may raise `ModelError` or `TimeoutError`, and keeps what it had embedded by then.
    """
    passages, vectors = await in_database(_read)
    missing = [text for text in passages if text not in vectors]
    async with asyncio.timeout(TIMEOUT_SECONDS):
        for batch in (missing[start : start + BATCH] for start in range(0, len(missing), BATCH)):
            vectors |= dict(zip(batch, await embed_many(batch), strict=True))
            await in_database(_store, vectors, batch)
        wanted = await embed(query)
    return await asyncio.to_thread(_rank, wanted, passages, vectors)


def _rank(
    wanted: Sequence[float], passages: Mapping[str, list[Key]], vectors: Mapping[str, Sequence[float]]
) -> list[Key]:
    scores = sorted(((cosine_similarity(wanted, vectors[text]), text) for text in passages), reverse=True)
    return list(
        dict.fromkeys(key for score, text in scores if score >= LEAST_SIMILARITY for key in passages[text])
    )


def _read() -> tuple[dict[str, list[Key]], dict[str, Sequence[float]]]:
    passages = defaultdict(list)
    for key, text in _texts():
        for passage in textwrap.wrap(text, PASSAGE_LENGTH):
            if any(character.isalnum() for character in passage):
                passages[passage].append(key)
    texts = {_digest(text): text for text in passages}
    rows = Embedding.objects.filter(pk__in=list(texts))
    return passages, {texts[row.pk]: array("f", bytes(row.vector)) for row in rows}


def _store(vectors: Mapping[str, Sequence[float]], new: list[str]) -> None:
    rows = [Embedding(_digest(text), array("f", vectors[text]).tobytes()) for text in new]
    Embedding.objects.bulk_create(rows, ignore_conflicts=True)
    Embedding.objects.exclude(pk__in=list(map(_digest, vectors))).delete()


def _texts() -> Iterator[tuple[Key, str]]:
    for kind, rows in [
        ("page", Page.objects.values_list("pk", "title", "summary")),
        ("page", Section.objects.values_list("page", "heading", "body")),
        ("post", Post.objects.values_list("pk", "title", "summary")),
        ("post", Post.objects.values_list("pk", "title", "body")),
        ("image", Image.objects.values_list("pk", "title", "alt")),
    ]:
        yield from (((kind, pk), ". ".join(filter(None, texts))) for pk, *texts in rows)


def _digest(passage: str) -> str:
    return hashlib.sha256(f"{embedding_model()}\n{passage}".encode()).hexdigest()
