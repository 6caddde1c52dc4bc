"""Gives the work of a crashed, frozen or stopped worker to one that is alive.

The work always gets a new job. If the old job were retried, a frozen worker that woke up would mark it as
finished while its replacement was still running it. Only jobs on Journey's queue are touched.
"""

import json
import time
from collections.abc import Collection

from django.db import connection, transaction
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob
from procrastinate.jobs import Job
from procrastinate.manager import get_channel_for_queues
from procrastinate.worker import Worker

from chat.engine.queue import HANDED_BACK, QUEUE
from chat.engine.runs.lifecycle import TASK, enqueue
from chat.engine.threads import in_database
from chat.engine.transcript.locking import locked
from chat.models import Conversation, Run

HEARTBEAT_SECONDS = 1
STALLED_SECONDS = 5
_SLOW_QUERY_SECONDS = 1.5


class Sweep:
    def __init__(self, worker: Worker, running: Collection[int | None]) -> None:
        self.worker, self.running = worker, running
        self.trust_heartbeats_at = 0.0
        self.missing: set[int | None] = set()

    async def __call__(self) -> None:
        abandoned = await self._find_abandoned()
        await in_database(take_back_jobs)
        await in_database(revive_orphans, [job.id for job in abandoned if job.task_name == TASK])
        if others := [job.id for job in abandoned if job.task_name != TASK]:
            await in_database(replace_jobs, others)

    async def _find_abandoned(self) -> list[Job]:
        manager, began = self.worker.app.job_manager, time.monotonic()
        stalled = await manager.get_stalled_jobs(queue=QUEUE, seconds_since_heartbeat=STALLED_SECONDS)
        ours = await manager.list_jobs_async(status="doing", worker_id=self.worker.worker_id or -1)
        now = time.monotonic()
        if now - began > _SLOW_QUERY_SECONDS:
            # Postgres was unreachable, so every heartbeat is old. Live workers get time to send another.
            self.trust_heartbeats_at = now + STALLED_SECONDS
        # A job can be ours and never reach us, if the connection breaks as it is fetched.
        missing = [job for job in ours if job.id not in self.running]
        lost = [job for job in missing if job.id in self.missing]
        self.missing = {job.id for job in missing}
        if now < self.trust_heartbeats_at:
            return lost
        return lost + [job for job in stalled if job.id not in self.running]


def adopt_jobs(task_names: list[str]) -> None:
    """Moves the unfinished jobs of these tasks to Journey's queue. The first release used the default one."""
    with connection.cursor() as cursor:  # Procrastinate's Django models are read-only.
        cursor.execute(
            """UPDATE procrastinate_jobs SET queue_name = %s
            WHERE task_name = ANY(%s) AND queue_name <> ALL(%s)
            AND (status IN ('todo', 'doing') OR abort_requested)""",
            [QUEUE, task_names, [QUEUE, HANDED_BACK]],
        )


def take_back_jobs() -> None:
    """Makes the jobs that a project's own worker handed back due at once, on Journey's queue."""
    with connection.cursor() as cursor:  # Procrastinate's Django models are read-only.
        cursor.execute(
            """UPDATE procrastinate_jobs SET queue_name = %s, scheduled_at = NULL
            WHERE queue_name = %s RETURNING id""",
            [QUEUE, HANDED_BACK],
        )
        if job := cursor.fetchone():
            # Only Journey's workers are woken, so that the other one does not win the job again.
            [channel] = get_channel_for_queues([QUEUE])
            news = json.dumps({"type": "job_inserted", "job_id": job[0]})
            cursor.execute("SELECT pg_notify(%s, %s)", [channel, news])


def revive_orphans(abandoned: Collection[int | None] = ()) -> None:
    """Enqueues each active run whose job is abandoned or gone: it failed, or was handed over."""
    live_jobs = ProcrastinateJob.objects.filter(status__in=["todo", "doing"]).exclude(pk__in=abandoned)
    for orphan in Run.objects.filter(ending="").exclude(job_id__in=live_jobs.values("pk")):
        _revive(orphan)


@transaction.atomic
def _revive(orphan: Run) -> None:
    # A frozen worker may hold the row, and must not hold up the other runs.
    row = Conversation.objects.filter(pk=orphan.conversation_id)
    if not row.select_for_update(no_key=True, skip_locked=True).exists():
        return
    with locked(orphan.conversation_id) as conversation:
        run = conversation.active_run
        if run and run.job_id == orphan.job_id:
            if run.job_id:
                app.job_manager.cancel_job_by_id(run.job_id, abort=True)
            enqueue(run)


def replace_jobs(abandoned: list[int | None]) -> None:
    """Aborts each abandoned job and enqueues a copy, for any task but a run.

    Each job is copied once, however many workers sweep.
    """
    with connection.cursor() as cursor:  # Procrastinate's Django models are read-only.
        cursor.execute(
            """WITH old AS (
                SELECT * FROM procrastinate_jobs
                WHERE id = ANY(%s) AND status = 'doing' AND NOT abort_requested FOR UPDATE SKIP LOCKED
            ), aborted AS (
                UPDATE procrastinate_jobs SET abort_requested = true, lock = NULL FROM old
                WHERE procrastinate_jobs.id = old.id
            )
            INSERT INTO procrastinate_jobs
                (queue_name, task_name, priority, lock, queueing_lock, args, attempts)
            SELECT queue_name, task_name, priority, lock, queueing_lock, args, attempts + 1 FROM old
            ON CONFLICT DO NOTHING""",
            [abandoned],
        )


def forget_replaced_jobs() -> None:
    """Deletes the aborted jobs that no worker will finish. A worker deletes the others as it ends them."""
    with connection.cursor() as cursor:  # Procrastinate's Django models are read-only.
        cursor.execute(
            """DELETE FROM procrastinate_jobs AS job
            WHERE queue_name = %s AND abort_requested AND NOT EXISTS (
                SELECT FROM procrastinate_workers WHERE id = job.worker_id AND job.status = 'doing'
                AND last_heartbeat > now() - interval '1 hour'
            )""",
            [QUEUE],
        )
