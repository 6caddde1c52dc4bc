"""Turns a "provider:model" id into a model. It runs once for each run, so it loads no SDK."""

from collections.abc import Callable, Mapping
from typing import Any

from chat.core.model import Model
from chat.providers.anthropic.model import AnthropicModel

_PROVIDERS: dict[str, Callable[[str, Mapping[str, Any]], Model | None]] = {
    "anthropic": AnthropicModel.from_options,
}


def get_model(model_id: str, options: Mapping[str, Mapping[str, Any]]) -> Model | None:
    """`options` is keyed by provider. Returns None when the provider has no key."""
    provider, _, name = model_id.partition(":")
    if not provider or not name or any(character.isspace() for character in model_id):
        raise ValueError(
            f"The model id {model_id!r} must be 'provider:model', such as 'anthropic:claude-opus-5-6'."
        )
    if provider not in _PROVIDERS:
        raise ValueError(f"Unknown provider {provider!r} in {model_id!r}. Known: {', '.join(_PROVIDERS)}.")
    return _PROVIDERS[provider](name, options.get(provider, {}))
