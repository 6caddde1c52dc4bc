"""Stops two processes from using one database unless they have Redis.

It is an advisory lock: shared if the process has Redis, and exclusive if not. Postgres frees it when the
connection closes, so kill -9 leaves nothing stale.
"""

import asyncio
import hashlib
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import psycopg
from django.conf import settings

from chat.engine.supervision import keep_trying
from journey.errors import SetupError
from journey.postgres import database

logger = logging.getLogger(__name__)

PROCESS_LOCK = int.from_bytes(b"seat")  # Earlier releases lock this number too, so it must not change.
KEY_LOCKS = int.from_bytes(b"keys")
_SESSION = """
    -- Time for Postgres to notice that a killed process has gone.
    SET lock_timeout = '2s';
    -- It notices a host that has vanished only by these.
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
"""
_ALONE = (
    "Another Journey server or worker is already running on this database, so stop that one first. "
    "To run several, set REDIS_URL for all of them, so that replies can stream between them."
)
_OTHER_IS_ALONE = (
    "A Journey server without REDIS_URL is using this database, and replies cannot stream to or from it. "
    "Stop it, or restart it with REDIS_URL."
)


class ProcessLock:
    def __init__(self, holder: psycopg.Connection[Any]) -> None:
        self.holder = holder
        # The event loop's own threads may all be running tools.
        self._thread = ThreadPoolExecutor(1, "process-lock")

    async def keep(self) -> None:
        """Takes the lock again after each outage."""
        await keep_trying(self._check, "The check for other Journey processes")

    async def _check(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._retake_if_lost)

    def _retake_if_lost(self) -> None:
        try:
            self.holder.execute("")
        except psycopg.Error:
            self.holder.close()
            self.holder = _take()


@contextmanager
def acquire() -> Iterator[ProcessLock]:
    lock = ProcessLock(_take())
    try:
        yield lock
    finally:
        lock.holder.close()


def _take() -> psycopg.Connection[Any]:
    holder = database.connect()
    try:
        holder.execute(_SESSION)
        if settings.JOURNEY_REDIS_URL:
            holder.execute("SELECT pg_advisory_lock_shared(%s)", [PROCESS_LOCK])
            _compare_secret_keys(holder)
        else:
            holder.execute("SELECT pg_advisory_lock(%s)", [PROCESS_LOCK])
    except psycopg.Error as error:
        holder.close()
        if isinstance(error, psycopg.errors.LockNotAvailable):
            raise SetupError(_OTHER_IS_ALONE if settings.JOURNEY_REDIS_URL else _ALONE) from None
        raise
    return holder


def _compare_secret_keys(holder: psycopg.Connection[Any]) -> None:
    """Warns if another process on this database has a different secret key.

    Each process holds a lock whose number comes from its key, and the others can see that in `pg_locks`.
    """
    number = int.from_bytes(hashlib.sha256(settings.SECRET_KEY.encode()).digest()[:3])
    holder.execute("SELECT pg_advisory_lock_shared(%s, %s)", [KEY_LOCKS, number])
    others = holder.execute(
        """SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database
        WHERE datname = current_database() AND locktype = 'advisory' AND classid = %s AND objid <> %s""",
        [KEY_LOCKS, number],
    )
    if others.rowcount:
        logger.warning(
            "Another Journey process on this database has a different secret key, so people will be signed "
            "out as they move between them. Give all of them the same JOURNEY_SECRET_KEY."
        )
