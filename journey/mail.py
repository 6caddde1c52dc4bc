"""Django's mail settings, from one URL."""

from typing import Any
from urllib.parse import unquote, urlsplit

from journey import environment
from journey.errors import SetupError

_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}


def settings_from(name: str) -> dict[str, Any]:
    if not (value := environment.text(name)):
        return {"EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend"}
    try:
        url = urlsplit(value)
        port = url.port or _PORTS[url.scheme]
        if not url.hostname or url.scheme not in _PORTS:
            raise ValueError
    except (ValueError, KeyError):
        raise SetupError(
            f"{name} must be like smtp+starttls://user:password@host:587, smtps://… or smtp://…"
        ) from None
    return {
        "EMAIL_HOST": url.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": unquote(url.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(url.password or ""),
        "EMAIL_USE_TLS": url.scheme == "smtp+starttls",
        "EMAIL_USE_SSL": url.scheme == "smtps",
        "EMAIL_TIMEOUT": 20,
    }
