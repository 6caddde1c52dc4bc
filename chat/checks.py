"""System checks: each names something that a project lacks, and how to add it."""

from collections.abc import Callable, Iterator
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.template import TemplateDoesNotExist, loader
from django.urls import NoReverseMatch, reverse
from django.utils.module_loading import import_string
from pydantic import BaseModel

from chat.ai.embeddings import embedder
from chat.ai.images import image_model
from chat.asgi import ChatApplication
from chat.conf import setting
from chat.engine.agents.model_aliases import get_model
from chat.engine.agents.registry import agents
from chat.engine.agents.validation import mistakes_in
from chat.engine.core.middleware import innermost
from chat.engine.spending.prices import has_prices, own_prices

_APPS = ["django.contrib.auth", "django.contrib.staticfiles"]
_MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
_PROCESSORS = ["django.template.context_processors.request", "django.contrib.auth.context_processors.auth"]


@checks.register("chat")
def check_project(**_: Any) -> list[checks.CheckMessage]:
    finders = [_apps, _database, _middleware, _templates, _urls, _users, _asgi, mistakes_in_settings]
    return [
        checks.Error(problem, id=f"chat.E{number:03}")
        for number, find in enumerate(finders, 1)
        for problem in find()
    ]


@checks.register("chat")
def check_agents(**_: Any) -> list[checks.CheckMessage]:
    try:
        loaded = agents().values()
    except (ImproperlyConfigured, ImportError):
        return []  # `check_project` reports it.
    if any(_templates()):
        return []  # The same.
    return [
        checks.Error(mistake, obj=f"{type(agent).__module__}.{type(agent).__name__}", id="chat.E009")
        for agent in loaded
        for mistake in mistakes_in(agent)
    ]


@checks.register("chat")
def check_prices(**_: Any) -> list[checks.CheckMessage]:
    """Warns of each model in the settings that is set up and has no price."""
    try:
        names = ["", *setting("JOURNEY_MODELS"), *(agent.model for agent in agents().values())]
        if setting("JOURNEY_TITLE_MODEL") != "none":
            names.append(setting("JOURNEY_TITLE_MODEL"))
        ids = {inner.id for name in names if (model := get_model(name)) for inner in innermost(model)}
        unpriced = sorted(model_id for model_id in ids if ":" in model_id and not has_prices(model_id))
    except (ImproperlyConfigured, ImportError):
        return []  # `check_project` reports it.
    return [
        checks.Warning(
            f"{model_id} has no price, so only the token caps limit it.",
            hint="Give its prices in JOURNEY_PRICES. For a model that is free, give 0.",
            id="chat.W001",
        )
        for model_id in unpriced
    ]


def _apps() -> Iterator[str]:
    yield from (f"Add {name!r} to INSTALLED_APPS." for name in _APPS if not apps.is_installed(name))
    if apps.is_installed("chat.interview") and not apps.is_installed("django.contrib.admin"):
        yield "Add 'django.contrib.admin' to INSTALLED_APPS: 'chat.interview' needs it."
    if apps.is_installed("chat.editor") and not apps.is_installed("chat.interview"):
        yield "Add 'chat.interview' to INSTALLED_APPS: 'chat.editor' needs it."


def _database() -> Iterator[str]:
    if connection.vendor != "postgresql":
        yield f"The default database must be PostgreSQL, not {connection.display_name}."
    if not settings.USE_TZ:
        yield "Set USE_TZ = True."


def _middleware() -> Iterator[str]:
    present = [import_string(path) for path in settings.MIDDLEWARE]
    for path in _MIDDLEWARE:
        if not any(isinstance(m, type) and _is_or_extends(m, path) for m in present):
            yield f"Add {path!r} to MIDDLEWARE."


def _is_or_extends(middleware: type, path: str) -> bool:
    return any(f"{base.__module__}.{base.__name__}" == path for base in middleware.__mro__)


def _templates() -> Iterator[str]:
    try:
        template: Any = loader.get_template("chat/conversation.html")
    except TemplateDoesNotExist:
        yield "TEMPLATES needs Django's own backend, with 'APP_DIRS': True."
        return
    missing = [path for path in _PROCESSORS if path not in template.backend.engine.context_processors]
    yield from (f"Add {path!r} to the context_processors of TEMPLATES." for path in missing)


def _urls() -> Iterator[str]:
    for app, name, arguments in [
        ("chat", "chat:home", []),
        ("chat.interview", "interview:start", ["slug"]),
        ("chat.editor", "editor:home", []),
    ]:
        try:
            if apps.is_installed(app):
                reverse(name, args=arguments)
        except NoReverseMatch:
            yield f"Add include('{app}.urls') to your urlpatterns."


def _users() -> Iterator[str]:
    if missing := [
        name for name in ("is_staff", "is_superuser", "has_perm") if not hasattr(get_user_model(), name)
    ]:
        yield f"The user model needs {', '.join(missing)}. PermissionsMixin and an is_staff field give them."


def _asgi() -> Iterator[str]:
    path = getattr(settings, "ASGI_APPLICATION", None)
    if not path:
        yield "Set ASGI_APPLICATION, such as 'mysite.asgi.application'."
    elif not apps.is_installed("journey") and not _has_wrapper(path):  # `journey serve` needs no wrapper.
        yield f"Wrap {path} in chat.asgi.ChatApplication, or nothing will answer a message."


def _has_wrapper(path: str) -> bool:
    import_string(path)
    return ChatApplication.is_in_use


def mistakes_in_settings() -> Iterator[str]:
    """Yields a message for each invalid setting. It loads all that the settings name, as a run would."""
    title_model = setting("JOURNEY_TITLE_MODEL")
    loaders: dict[str, Callable[[], object]] = {
        "JOURNEY_MODEL": get_model,
        "JOURNEY_MODELS": lambda: [get_model(alias) for alias in setting("JOURNEY_MODELS")],
        "JOURNEY_AGENTS": lambda: [get_model(agent.model) for agent in agents().values() if agent.model],
        "JOURNEY_TITLE_MODEL": lambda: title_model == "none" or get_model(title_model),
        "JOURNEY_EMBEDDING_MODEL": embedder,
        "JOURNEY_IMAGE_MODEL": image_model,
        "JOURNEY_PRICES": own_prices,
        "JOURNEY_OBJECTS": _load_schemas,
        "JOURNEY_TELEMETRY": _check_telemetry,
    }
    for name, load in loaders.items():
        try:
            if setting(name) or name == "JOURNEY_MODEL":
                load()
        except (ImproperlyConfigured, ImportError) as error:
            yield str(error) if name in str(error) else f"{name}: {error}"


def _load_schemas() -> None:
    for path in setting("JOURNEY_OBJECTS").values():
        if not (isinstance(schema := import_string(path), type) and issubclass(schema, BaseModel)):
            raise ImproperlyConfigured(f"{path} must be a Pydantic model.")


def _check_telemetry() -> None:
    if setting("JOURNEY_TELEMETRY") not in ("off", "spans", "content"):
        raise ImproperlyConfigured("It must be 'off', 'spans' or 'content'.")
