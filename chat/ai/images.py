import asyncio

from django.core.exceptions import ImproperlyConfigured

from chat.conf import providers, setting
from chat.engine.core.model import ModelError
from chat.engine.files.checking import check
from chat.engine.files.content import Content, Unusable
from chat.engine.providers.openai.model import OpenAIModel
from chat.engine.providers.registry import get_openai_model


async def generate_image(prompt: str, *, model: str = "", size: str | None = None) -> Content:
    """Generates an image, and returns it checked and re-encoded as an upload is.

    It is never retried, since an image that was lost on the way is still paid for.
    """
    source = image_model(model)
    try:
        image = await asyncio.to_thread(check, await source.draw(prompt, size=size))
    except Unusable as reason:
        raise ModelError("garbled", f"{source.id} returned no usable image. {reason}") from None
    if not image.media_type.startswith("image/"):
        raise ModelError("garbled", f"{source.id} returned {image.media_type}, not an image.")
    return image


def image_model(model: str = "") -> OpenAIModel:
    try:
        return get_openai_model(model or setting("JOURNEY_IMAGE_MODEL"), providers())
    except ValueError as error:
        raise ImproperlyConfigured(str(error) if model else f"JOURNEY_IMAGE_MODEL: {error}") from None
