"""What `journey serve` and `journey worker` have in common."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from chat.conversation.hub import get_hub
from chat.conversation.registry import agents, default_model
from chat.conversation.supervision import alongside
from chat.conversation.worker import work
from chat.core.model import Model, ModelError
from chat.providers.anthropic.model import AnthropicModel
from journey import database
from journey.errors import SetupError
from journey.server import seat, tuning


@dataclass
class Process:
    seat: seat.Seat
    deployment: str

    async def run(self, *, with_worker: bool) -> None:
        """The relay outlasts the worker, so that other processes see the replies that finish as it drains."""
        jobs = [self.seat.keep()]
        if settings.JOURNEY_REDIS_URL:
            from chat.conversation.relay import Relay  # Redis's client is slow to import.

            jobs.append(Relay(get_hub(), settings.JOURNEY_REDIS_URL, self.deployment).run())
        jobs.append(_warm_up(with_worker=with_worker))
        async with alongside(*jobs):
            await (work() if with_worker else asyncio.Event().wait())


@contextmanager
def joined() -> Iterator[Process]:
    """With the database up to date. A process that is refused has changed nothing."""
    tuning.before_loading()
    cluster = database.private_cluster()
    with database.available(), seat.taken() as taken:
        with database.setup_lock():
            database.migrate()
        database.end_idle_transactions()
        process = Process(taken, database.identity())
        with cluster.supervised() if cluster else nullcontext():
            yield process


def check_agents() -> Model | None:
    """Finds a mistake in the settings now, rather than in every run. Returns the default model."""
    try:
        agents()
        return default_model()
    except ImproperlyConfigured as error:
        raise SetupError(str(error)) from error


async def _warm_up(*, with_worker: bool) -> None:
    if with_worker:
        await _check_key()
    tuning.after_loading()


async def _check_key() -> None:
    """This also loads the SDK, which the first reply would otherwise wait for."""
    if isinstance(model := default_model(), AnthropicModel):
        try:
            await model.check()
        except ModelError as error:
            if error.kind == "auth":
                advice = "Correct it, or unset it for guided mode."
                print(f"The API rejected ANTHROPIC_API_KEY. {advice}", file=sys.stderr)


def require_redis(what: str) -> None:
    if not settings.JOURNEY_REDIS_URL:
        raise SetupError(
            f"{what} needs REDIS_URL, because replies cannot stream between processes without Redis. "
            "Plain `journey serve` is both server and worker, and needs none."
        )
