"""The app's settings, with their defaults."""

import os
from typing import Any

from django.conf import settings

__all__ = ["setting"]

# Spending caps. An interview's are for its whole life, and the others are for a day.
CAPS = {
    "JOURNEY_INTERVIEW_USD": 5,
    "JOURNEY_INTERVIEW_TOKENS": 1_000_000,
    "JOURNEY_NETWORK_USD": 50,
    "JOURNEY_NETWORK_TOKENS": 20_000_000,
    "JOURNEY_USER_USD": 100,
    "JOURNEY_USER_TOKENS": 20_000_000,
    "JOURNEY_JOURNEY_USD": 100,
    "JOURNEY_JOURNEY_TOKENS": 50_000_000,
    "JOURNEY_SITE_USD": 200,
    "JOURNEY_SITE_TOKENS": 100_000_000,
}
DEFAULTS: dict[str, Any] = {
    "JOURNEY_AGENTS": ["chat.assistant.Assistant"],
    "JOURNEY_MODEL": "anthropic:claude-sonnet-5-6",
    "JOURNEY_MODELS": {},
    "JOURNEY_PROVIDERS": {},
    "JOURNEY_TITLE_MODEL": "",
    "JOURNEY_EMBEDDING_MODEL": "",
    "JOURNEY_IMAGE_MODEL": "",
    "JOURNEY_WEB_SEARCH": False,
    "JOURNEY_TELEMETRY": "off",
    "JOURNEY_OBJECTS": {},
    "JOURNEY_REDIS_URL": None,
    "JOURNEY_PRICES": {},
    "JOURNEY_RETRY_SECONDS": 0.5,
    "JOURNEY_STARTS_PER_HOUR": 500,
    "JOURNEY_MESSAGES_PER_MINUTE": 60,
    "JOURNEY_GUEST_FILES_MB": 1024,
    "JOURNEY_INTERVIEW_MODEL_CALLS": 100,
    "JOURNEY_INVITATIONS_PER_MINUTE": 600,
    "JOURNEY_URL": None,
    "JOURNEY_ALLOW_PRIVATE_WEBHOOKS": False,
    **CAPS,
}


def setting(name: str) -> Any:
    return getattr(settings, name, DEFAULTS[name])


def providers() -> dict[str, dict[str, Any]]:
    """Returns each provider's options: its key and address from the environment, and `JOURNEY_PROVIDERS`.

    The setting overrides the environment.
    """
    usual = {
        name: {option: os.environ.get(f"{name}_{option}".upper()) for option in ("api_key", "base_url")}
        for name in ("anthropic", "openai")
    }
    return usual | {
        name: usual.get(name, {}) | options for name, options in setting("JOURNEY_PROVIDERS").items()
    }
