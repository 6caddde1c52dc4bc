"""The options of a plain call, as the core takes them."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict
from uuid import UUID

from django.db import transaction

from chat.conf import setting
from chat.engine.agents.model_aliases import get_model
from chat.engine.core.generation import WatchedJournal
from chat.engine.core.journal import T
from chat.engine.core.model import SETTINGS, CallSettings, Effort, Model, ModelError
from chat.engine.core.retry import Backoff
from chat.engine.core.stop import StopCondition
from chat.engine.core.tools import Tool
from chat.engine.runs.tracing import telemetry
from chat.engine.spending.caps import Cap, caps_for_user
from chat.engine.spending.meter import metered
from chat.engine.threads import in_database, in_thread

_PASSED_ON = ("instructions", "tools", "stop_when", "max_steps", "context", "timeout")


class Options(TypedDict, total=False):
    model: str | Model
    instructions: str
    tools: Sequence[Tool]
    stop_when: Sequence[StopCondition]
    max_steps: int
    context: Any
    retries: int
    timeout: float
    user: Any
    caps: Sequence[Cap]
    conversation: UUID
    max_output_tokens: int
    effort: Effort
    stop_sequences: Sequence[str]
    tool_choice: str
    temperature: float
    top_p: float
    seed: int
    presence_penalty: float
    frequency_penalty: float


class _JournalForTools(WatchedJournal):
    """A journal that runs its work in threads, since tools may use the ORM, which refuses the event loop."""

    async def commit(self, work: Callable[[], T]) -> T:
        return await in_database(transaction.atomic(work))

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await in_thread(work)


def arguments_for(options: Options) -> dict[str, Any]:
    """Checks the options, and returns them as keyword arguments for a `Generation`."""
    given: dict[str, Any] = dict(options)
    if unknown := [name for name in given if name not in Options.__annotations__]:
        raise TypeError(f"Unknown option {unknown[0]!r}. Known: {', '.join(Options.__annotations__)}.")
    name, user = options.get("model", ""), options.get("user")
    model = get_model(name) if isinstance(name, str) else name
    if model is None:
        raise ModelError("no-model", f"The provider of {name or setting('JOURNEY_MODEL')} has no key.")
    caps = options.get("caps") or (caps_for_user(user) if user else [Cap("site")])
    return {
        "model": metered(model, caps, options.get("conversation")),
        "settings": CallSettings(**{name: given[name] for name in SETTINGS if name in given}),
        "backoff": backoff(options.get("retries", 2)),
        "telemetry": telemetry(conversation=str(options.get("conversation", ""))),
        "journal_type": _JournalForTools if options.get("tools") else WatchedJournal,
        **{name: given[name] for name in _PASSED_ON if name in given},
    }


def backoff(retries: int) -> Backoff:
    """Returns a backoff with short delays, since someone is waiting with no page to show them why."""
    return Backoff(retries, first_delay=setting("JOURNEY_RETRY_SECONDS"), max_delay=5)
