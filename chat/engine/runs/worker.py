"""Runs the worker of Journey's queue, and keeps it and its jobs alive through failures."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from copy import copy
from datetime import timedelta
from typing import Any

import procrastinate
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.periodic import PeriodicTask
from procrastinate.worker import Worker

from chat.conf import setting
from chat.engine.events.hub import get_hub
from chat.engine.events.watching import read_revisions
from chat.engine.queue import QUEUE, WORKER_NAME, own_tasks, task
from chat.engine.runs.connector import open_connector
from chat.engine.runs.recovery import HEARTBEAT_SECONDS, Sweep, adopt_jobs, forget_replaced_jobs
from chat.engine.runs.waking import TurnTakingManager
from chat.engine.spending.ledger import forget_old_accounts
from chat.engine.supervision import alongside, keep_trying
from chat.engine.threads import in_database
from chat.models import Tally

DRAIN_SECONDS = 5
POLL_SECONDS = 1  # For a job that was scheduled for later, or whose turn fell to a worker that has gone.


async def work() -> None:
    """Works until it is cancelled. Runs then get a few seconds to finish before they are handed over."""
    await keep_trying(_work_once, "The worker")


def relayed(*, deployment: str) -> AbstractAsyncContextManager[object]:
    """Carries events to and from other processes while the block lasts, if there is a Redis."""
    if not (url := setting("JOURNEY_REDIS_URL")):
        return alongside()
    from chat.engine.events.relay import Relay  # Redis's client is slow to import.

    return alongside(Relay(get_hub(), url, deployment, read_revisions).run())


async def _work_once() -> None:
    running: set[int | None] = set()

    async def keep_track(run: Callable[[], Awaitable[Any]], context: Any, worker: Worker) -> Any:
        running.add(context.job.id)
        try:
            return await run()
        finally:
            running.discard(context.job.id)

    async with open_connector() as connector:
        # An app of its own: replacing the shared app's connector would take enqueueing out of transactions.
        queue = procrastinate.App(connector=connector)
        queue.job_manager = manager = TurnTakingManager(connector)
        queue.tasks = own_tasks()
        queue.periodic_registry.periodic_tasks = {
            key: _deferred_by(queue, periodic)
            for key, periodic in app.periodic_registry.periodic_tasks.items()
            if periodic.task.name in queue.tasks
        }
        await in_database(adopt_jobs, list(queue.tasks))
        worker = Worker(
            queue,
            queues=[QUEUE],
            name=WORKER_NAME,
            concurrency=1000,
            install_signal_handlers=False,
            fetch_job_polling_interval=POLL_SECONDS,
            abort_job_polling_interval=1,
            update_heartbeat_interval=HEARTBEAT_SECONDS,
            # A worker whose row is pruned while it is frozen or cut off cannot go on under the same id.
            stalled_worker_timeout=24 * 3600,
            shutdown_graceful_timeout=0,
            delete_jobs="always",
            worker_middleware=[keep_track],
        )
        async with alongside(worker.run(), keep_trying(Sweep(worker, running), "Recovery")) as (working, _):
            try:
                await asyncio.shield(working)
            except asyncio.CancelledError:
                manager.takes_turns = False
                await _drain(worker, running)
                raise


def _deferred_by(queue: procrastinate.App, periodic: PeriodicTask[Any, Any, Any]) -> Any:
    """Returns a copy of the periodic task that uses the worker's own connections.

    Django's connector would take one of the requests' pool, in a thread that never gives it back.
    """
    own = copy(periodic.task)
    own.blueprint = queue
    return PeriodicTask(own, periodic.cron, periodic.periodic_id, periodic.configure_kwargs)


async def _drain(worker: Worker, running: set[int | None]) -> None:
    """Stops taking jobs, and waits up to `DRAIN_SECONDS` for the running ones.

    Procrastinate's own draining sends no heartbeat and does not notice Stop.
    """
    worker.queues = ["none, while draining"]
    deadline = time.monotonic() + DRAIN_SECONDS
    while running and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.05)


@app.periodic(cron="17 * * * *")
@task("chat.tidy_up")
async def tidy_up(timestamp: int) -> None:
    await in_database(Tally.objects.filter(expires_at__lt=timezone.now()).delete)
    await in_database(forget_replaced_jobs)
    await in_database(forget_old_accounts, timezone.localdate() - timedelta(days=1))
