"""Wakes one worker for each new job. Left to itself, Procrastinate has every worker try to fetch it.

The live workers form a roster, and a job's id says whose turn it is. A turn is only a hint: a worker that is
awake takes any job that is due, and each also polls, which covers the turns of one that has just gone.
"""

import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import psycopg
from procrastinate.contrib.django.utils import connector_params
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager, NotificationCallback, get_channel_for_queues
from psycopg import sql

from chat.engine.queue import WORKER_NAME
from chat.engine.runs.connector import PAUSE_SECONDS, RetryingConnector
from chat.engine.supervision import keep_trying

ROSTER_SECONDS = 1
# A worker joins by putting its id in the name of its listening connection. So one that is killed leaves
# at once, one that freezes leaves when its heartbeat is late, and a project's own workers are never on it.
_ROSTER = """SELECT id FROM procrastinate_workers WHERE last_heartbeat > now() - interval '3s'
    AND %s || id IN (SELECT application_name FROM pg_stat_activity WHERE datname = current_database())
    ORDER BY id"""
_ON_ROSTER = f"{WORKER_NAME} "


class TurnTakingManager(JobManager):
    def __init__(self, connector: RetryingConnector) -> None:
        super().__init__(connector)
        self.takes_turns = True
        self.roster: list[int] = []
        self._worker_id = 0
        self._notify: NotificationCallback | None = None
        self._was_woken = False

    async def register_worker(self) -> int:
        self._worker_id = await super().register_worker()
        return self._worker_id

    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> Job | None:
        """Looks again if it was woken while it looked. The worker would forget that until its next poll."""
        while True:
            self._was_woken = False
            job = await super().fetch_job(queues, worker_id)
            if job or not self._was_woken:
                return job

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        await super().finish_job(job, status, delete_job)
        if job.lock:  # Another job may be waiting for the lock, and Postgres sends no word of that.
            await self._wake()

    async def listen_for_jobs(
        self, *, on_notification: NotificationCallback, queues: Iterable[str] | None = None
    ) -> None:
        self._notify = on_notification
        channels = list(get_channel_for_queues(queues))

        async def listen() -> None:
            with suppress(psycopg.OperationalError):  # The connector reports an outage.
                await self._listen(channels, on_notification)

        await keep_trying(listen, "Listening for jobs", PAUSE_SECONDS)

    async def _listen(self, channels: list[str], notify: NotificationCallback) -> None:
        parameters: dict[str, Any] = {**connector_params(), "application_name": WORKER_NAME}
        async with await psycopg.AsyncConnection.connect(**parameters, autocommit=True) as connection:
            for channel in channels:
                await connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
            await self._wake()  # For the jobs that came while it was not listening.
            while True:
                await self._update_roster(connection)
                async for notice in connection.notifies(timeout=ROSTER_SECONDS):
                    news = json.loads(notice.payload)
                    if news["type"] != "job_inserted":  # Stop, which is for whoever has the job.
                        await notify(channel=notice.channel, notification=news)
                    elif self._is_our_turn(news["job_id"]):
                        await self._wake()

    async def _update_roster(self, connection: psycopg.AsyncConnection[Any]) -> None:
        name = f"{_ON_ROSTER}{self._worker_id}" if self.takes_turns else WORKER_NAME
        if connection.info.parameter_status("application_name") != name:
            await connection.execute("SELECT set_config('application_name', %s, false)", [name])
        rows = await connection.execute(_ROSTER, [_ON_ROSTER])
        self.roster = [worker_id async for (worker_id,) in rows]

    def _is_our_turn(self, job_id: int) -> bool:
        if self._worker_id not in self.roster:
            return self.takes_turns  # Its own heartbeat is late, and perhaps everyone's is.
        # A hash, since jobs come in patterns, such as a run and then its title.
        return self.roster[zlib.crc32(b"%d" % job_id) % len(self.roster)] == self._worker_id

    async def _wake(self) -> None:
        self._was_woken = True
        if self._notify:
            await self._notify(channel="", notification={"type": "job_inserted", "job_id": 0})
