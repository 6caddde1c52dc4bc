"""Turns a "provider:model" id into a model. It runs once for each run, so it loads no SDK."""

from collections.abc import Mapping
from typing import Any

from chat.engine.core.model import Model
from chat.engine.providers import fastembed
from chat.engine.providers.anthropic.model import AnthropicModel
from chat.engine.providers.openai.model import OpenAIModel
from chat.engine.providers.remote import RemoteModel

Providers = Mapping[str, Mapping[str, Any]]  # Each one's options, by its name.

_FORMATS: dict[str, type[RemoteModel]] = {"anthropic": AnthropicModel, "openai": OpenAIModel}


def get_model(model_id: str, providers: Providers) -> Model | None:
    """Returns the model with this id, or None if its provider has no key.

    `chat.testing` replaces this function, and leaves the rest of the module alone.
    """
    return _remote(model_id, providers)


def _remote(model_id: str, providers: Providers) -> RemoteModel | None:
    provider, name = _split(model_id)
    known = [name for name in {**_FORMATS, **providers} if name != fastembed.PROVIDER]
    if provider not in known:
        raise ValueError(f"Unknown provider {provider!r} in {model_id!r}. Known: {', '.join(known)}.")
    options = dict(providers.get(provider, {}))
    wire_format = options.pop("format", provider if provider in _FORMATS else "openai")
    if wire_format not in _FORMATS:
        raise ValueError(f"The format of {provider} must be {' or '.join(_FORMATS)}, not {wire_format!r}.")
    if provider != wire_format and not (options.get("base_url") or options.get("client_factory")):
        # Otherwise its key would be sent to the format's default address, at Anthropic or OpenAI.
        raise ValueError(f"The provider {provider} needs a base_url.")
    return _FORMATS[wire_format].from_options(provider, name, options)


def get_embedder(model_id: str, providers: Providers) -> OpenAIModel | fastembed.LocalEmbedder:
    provider, name = _split(model_id)
    if provider == fastembed.PROVIDER:
        return fastembed.LocalEmbedder(name, providers.get(provider, {}).get("cache_dir"))
    return get_openai_model(model_id, providers)


def get_openai_model(model_id: str, providers: Providers) -> OpenAIModel:
    model = _remote(model_id, providers)
    if not isinstance(model, OpenAIModel):
        raise ValueError(f"{model_id} needs a provider in OpenAI's format, with a key or a base_url.")
    return model


def _split(model_id: str) -> tuple[str, str]:
    provider, _, name = model_id.partition(":")
    if not provider or not name or any(character.isspace() for character in model_id):
        raise ValueError(
            f"The model id {model_id!r} must be 'provider:model', such as 'anthropic:claude-sonnet-5-6'."
        )
    return provider, name
