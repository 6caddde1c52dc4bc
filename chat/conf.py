"""The app's settings, with their defaults."""

import os
from typing import Any

from django.conf import settings

# For an interview over its life, and for the others by the day.
CAPS = {
    "JOURNEY_INTERVIEW_USD": 5,
    "JOURNEY_INTERVIEW_TOKENS": 1_000_000,
    "JOURNEY_ADDRESS_USD": 50,
    "JOURNEY_ADDRESS_TOKENS": 20_000_000,
    "JOURNEY_USER_USD": 100,
    "JOURNEY_USER_TOKENS": 20_000_000,
    "JOURNEY_JOURNEY_USD": 100,
    "JOURNEY_JOURNEY_TOKENS": 50_000_000,
    "JOURNEY_SITE_USD": 200,
    "JOURNEY_SITE_TOKENS": 100_000_000,
}
DEFAULTS: dict[str, Any] = {
    "JOURNEY_AGENTS": ["chat.assistant.Assistant"],
    "JOURNEY_MODEL": "anthropic:claude-opus-5-6",
    "JOURNEY_MODELS": {},
    "JOURNEY_PROVIDERS": {
        name: {key: os.environ.get(f"{name}_{key}".upper()) for key in ("api_key", "base_url")}
        for name in ("anthropic", "openai")
    },
    "JOURNEY_TITLE_MODEL": "",
    "JOURNEY_EMBEDDING_MODEL": "",
    "JOURNEY_IMAGE_MODEL": "",
    "JOURNEY_WEB_SEARCH": False,
    "JOURNEY_TELEMETRY": "off",
    "JOURNEY_OBJECTS": {},
    "JOURNEY_REDIS_URL": None,
    "JOURNEY_PRICES": {},
    "JOURNEY_RETRY_SECONDS": 0.5,
    "JOURNEY_STARTS_PER_HOUR": 60,
    "JOURNEY_MESSAGES_PER_MINUTE": 60,
    "JOURNEY_GUEST_FILES_MB": 1024,
    "JOURNEY_INTERVIEW_TURNS": 100,
    "JOURNEY_URL": None,
    "JOURNEY_SENDS_MAIL": True,
    "JOURNEY_ALLOW_PRIVATE_WEBHOOKS": False,
    **CAPS,
}


def setting(name: str) -> Any:
    return getattr(settings, name, DEFAULTS[name])
