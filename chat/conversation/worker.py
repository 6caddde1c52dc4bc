"""Runs the queue's worker, and keeps it and its jobs alive through failures."""

import asyncio

import procrastinate
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.conversation.database import in_database, locked
from chat.conversation.runs import enqueue
from chat.conversation.supervision import keep_trying
from chat.models import Run, Tally

HEARTBEAT_SECONDS = 1
STALLED_SECONDS = 5
DRAIN_SECONDS = 5


async def work() -> None:
    """Works until it is cancelled. Runs then get a few seconds to finish before they are handed over."""
    await keep_trying(_work_once, "The worker")


async def _work_once() -> None:
    # An app of its own: replacing the shared app's connector would take enqueueing out of transactions.
    worker = procrastinate.App(connector=app.connector.get_worker_connector())  # type: ignore[attr-defined]
    worker.tasks, worker.periodic_registry = app.tasks, app.periodic_registry
    async with worker.open_async():
        sweeping = asyncio.create_task(keep_trying(lambda: _sweep(worker), "Recovery"))
        try:
            await worker.run_worker_async(
                concurrency=1000,
                install_signal_handlers=False,
                fetch_job_polling_interval=0.25,
                abort_job_polling_interval=1,
                update_heartbeat_interval=HEARTBEAT_SECONDS,
                shutdown_graceful_timeout=DRAIN_SECONDS,
                delete_jobs="always",
            )
        finally:
            sweeping.cancel()


async def _sweep(worker: procrastinate.App) -> None:
    for job in await worker.job_manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS):
        await worker.job_manager.retry_job(job)
    await in_database(revive_orphans)


def revive_orphans() -> None:
    """Enqueues each active run whose job has gone: it failed, or was handed over at a shutdown."""
    live_jobs = ProcrastinateJob.objects.filter(status__in=["todo", "doing"])
    for orphan in Run.objects.filter(ending="").exclude(job_id__in=live_jobs.values("pk")):
        with locked(orphan.conversation_id) as conversation:
            run = conversation.active_run
            if run and run.job_id == orphan.job_id:
                enqueue(run)


@app.periodic(cron="17 * * * *")
@app.task(name="chat.forget_tallies")
async def forget_tallies(timestamp: int) -> None:
    await in_database(Tally.objects.filter(expires_at__lt=timezone.now()).delete)
