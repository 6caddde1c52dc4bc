"""Embeddings from a model on this machine. It is downloaded on first use."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any

from chat.engine.core.model import ModelError

PROVIDER = "fastembed"
_one_at_a_time = threading.Lock()  # It uses every core, and two must not download at once.


@dataclass(frozen=True)
class LocalEmbedder:
    name: str
    cache_dir: str | None = None

    def __post_init__(self) -> None:
        if not find_spec("fastembed"):
            raise ValueError(f"{self.id} needs Journey's `embeddings` extra, which is not installed.")

    @property
    def id(self) -> str:
        return f"{PROVIDER}:{self.name}"

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return await asyncio.to_thread(self._embed, texts)

    def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        with _one_at_a_time:
            try:
                model = _load(self.name, self.cache_dir)
            except Exception as error:  # Its downloader and its runtime each have their own kinds.
                raise ModelError("no-model", f"{self.id} cannot be loaded: {error}") from error
            return [vector.tolist() for vector in model.embed(texts, batch_size=32)]


@cache
def _load(name: str, cache_dir: str | None) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if name.lower() not in [known["model"].lower() for known in TextEmbedding.list_supported_models()]:
        # Any repository that is laid out as sentence-transformers' are. Nothing reads `dim`.
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=0)
    return TextEmbedding(name, cache_dir=cache_dir)
