"""Models by name: a "provider:model" id, or an alias from `JOURNEY_MODELS` with its middleware."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured
from pydantic import BaseModel, ImportString, TypeAdapter, ValidationError, field_validator

from chat.conf import providers, setting
from chat.engine.core.arguments import describe
from chat.engine.core.middleware import DefaultSettings, Fallback
from chat.engine.core.model import SETTINGS, CallSettings, Model
from chat.engine.core.think_tags import ThinkTags
from chat.engine.providers import registry

_SETTINGS = TypeAdapter(CallSettings)


class Alias(BaseModel, extra="forbid"):
    model: str
    settings: dict[str, Any] = {}
    think_tags: bool = False
    fallback: str = ""
    middleware: list[ImportString[Any]] = []  # The first is the outermost.

    @field_validator("settings")
    @classmethod
    def _are_call_settings(cls, given: dict[str, Any]) -> dict[str, Any]:
        if unknown := [name for name in given if name not in SETTINGS]:
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(SETTINGS)}")
        return _SETTINGS.validate_python(given).chosen


def get_model(name: str = "") -> Model | None:
    """Returns the named model, by default `JOURNEY_MODEL`, or None if its provider has no key."""
    try:
        return _resolve(name or setting("JOURNEY_MODEL"), ())
    except ValueError as error:
        raise ImproperlyConfigured(str(error) if name else f"JOURNEY_MODEL: {error}") from None


def _resolve(name: str, through: tuple[str, ...]) -> Model | None:
    aliases = setting("JOURNEY_MODELS")
    if name in through:
        raise ValueError(f"In JOURNEY_MODELS, {name!r} leads back to itself.")
    if name not in aliases:
        if aliases and ":" not in name:
            raise ValueError(f"{name!r} must be 'provider:model', or one of: {', '.join(aliases)}.")
        return registry.get_model(name, providers())
    try:
        given = aliases[name]
        alias = Alias.model_validate({"model": given} if isinstance(given, str) else given)
    except ValidationError as error:
        raise ValueError(f"In JOURNEY_MODELS, {name!r}: {describe(error)}") from None
    return _build(alias, (*through, name))


def _build(alias: Alias, through: tuple[str, ...]) -> Model | None:
    model = _resolve(alias.model, through)
    if model and alias.think_tags:
        model = ThinkTags(model)
    if model and alias.settings:
        model = DefaultSettings(model, alias.settings)
    if other := _resolve(alias.fallback, through) if alias.fallback else None:
        model = Fallback(model, other) if model else other
    for wrap in reversed(alias.middleware):
        model = model and wrap(model)
    return model
