"""What `journey serve` and `journey worker` have in common."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from django.conf import settings

from chat.checks import mistakes_in_settings
from chat.engine.agents.model_aliases import get_model
from chat.engine.core.middleware import Middleware
from chat.engine.core.model import Model, ModelError
from chat.engine.providers.remote import RemoteModel
from chat.engine.runs.worker import relayed, work
from chat.engine.supervision import alongside
from journey.errors import SetupError
from journey.postgres import database
from journey.server import process_lock, telemetry, tuning
from journey.server.workers.child import Child


@dataclass
class Process:
    lock: process_lock.ProcessLock | None  # A child of `--workers` is covered by its parent's.
    deployment: str
    warns: bool = True

    async def run(self, *, with_worker: bool) -> None:
        """Runs the relay, the process lock's check and, if asked, the worker, until it is cancelled.

        The relay outlasts the worker, so that other processes see the replies that finish as it drains.
        """
        async with (
            relayed(deployment=self.deployment),
            alongside(self.keep_lock(), _warm_up(with_worker=with_worker, warns=self.warns)),
        ):
            await (work() if with_worker else asyncio.Event().wait())

    async def keep_lock(self) -> None:
        if self.lock:
            await self.lock.keep()


@contextmanager
def joined(*, room_for: int = 0, check: Callable[[], None] = lambda: None) -> Iterator[Process]:
    """Gets the database ready, takes the process lock, migrates, and yields the `Process`.

    The lock and `check` come before migrating, so a process that is refused has changed nothing.
    The private Postgres is started with room for `room_for` connections.
    """
    tuning.before_loading()
    telemetry.export_spans()
    cluster = database.private_cluster(room_for=room_for)
    with database.available(room_for=room_for), process_lock.acquire() as lock:
        check()
        with database.setup_lock():
            database.migrate()
        database.end_idle_transactions()
        process = Process(lock, database.identity())
        with cluster.supervised() if cluster else nullcontext():
            yield process


@contextmanager
def joined_as(child: Child) -> Iterator[Process]:
    """Yields the `Process` of a child, whose parent has got everything ready.

    It does not connect, so a child can be started again while Postgres is down.
    """
    tuning.before_loading()
    telemetry.export_spans()
    settings.JOURNEY_REDIS_URL = child.redis_url
    database.end_idle_transactions()
    try:
        yield Process(None, child.deployment, warns=child.is_first)
    finally:
        database.disconnect()


def check_settings() -> Model | None:
    """Checks the settings, and returns the default model.

    A mistake raises `SetupError` at start-up, rather than failing every run.
    """
    if mistake := next(mistakes_in_settings(), None):
        raise SetupError(mistake)
    return get_model()


async def _warm_up(*, with_worker: bool, warns: bool) -> None:
    if with_worker:
        await _check_key(warns=warns)
    tuning.after_loading()


async def _check_key(*, warns: bool) -> None:
    """Warns if the API rejects the key.

    It also loads the SDK, which the first reply would otherwise wait for.
    """
    model = get_model()
    while isinstance(model, Middleware):
        model = model.model
    if isinstance(model, RemoteModel):
        try:
            await model.check()
        except ModelError as error:
            if warns and error.kind == "auth":
                advice = "Correct it, or unset it for guided mode."
                print(f"The API rejected ANTHROPIC_API_KEY. {advice}", file=sys.stderr)


def require_redis(what: str) -> None:
    if not settings.JOURNEY_REDIS_URL:
        raise SetupError(
            f"{what} needs REDIS_URL, because replies cannot stream between processes without Redis. "
            "Plain `journey serve` is both server and worker, and needs none."
        )
