"""Calls models outside any conversation. See docs/developers/models.md."""

from chat.ai.calls import choose, generate_object, generate_text, stream_list, stream_object, stream_text
from chat.ai.costs import cost_of_call
from chat.ai.embeddings import cosine_similarity, embed, embed_many
from chat.ai.images import generate_image
from chat.engine.agents.model_aliases import get_model
from chat.engine.core.middleware import Middleware
from chat.engine.core.model import Delta, Model, ModelError, Reply, Request
from chat.engine.core.objects import ObjectError
from chat.engine.core.parts import Reasoning, Text
from chat.engine.spending.prices import has_prices

__all__ = [
    "Delta",
    "Middleware",
    "Model",
    "ModelError",
    "ObjectError",
    "Reasoning",
    "Reply",
    "Request",
    "Text",
    "choose",
    "cosine_similarity",
    "cost_of_call",
    "embed",
    "embed_many",
    "generate_image",
    "generate_object",
    "generate_text",
    "get_model",
    "has_prices",
    "stream_list",
    "stream_object",
    "stream_text",
]
