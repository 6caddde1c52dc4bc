"""The app's settings, with their defaults."""

from typing import Any

from django.conf import settings

DEFAULTS: dict[str, Any] = {
    "JOURNEY_AGENTS": ["chat.assistant.Assistant"],
    "JOURNEY_MODEL": "anthropic:claude-opus-5-6",
    "JOURNEY_PROVIDERS": {},
    "JOURNEY_PRICES": {},
    "JOURNEY_RETRY_SECONDS": 0.5,
    "JOURNEY_STARTS_PER_HOUR": 60,
    "JOURNEY_MESSAGES_PER_MINUTE": 60,
    "JOURNEY_GUEST_FILES_MB": 1024,
    "JOURNEY_INTERVIEW_TURNS": 100,
    "JOURNEY_INTERVIEW_TOKENS": 1_000_000,
}


def setting(name: str) -> Any:
    return getattr(settings, name, DEFAULTS[name])
