"""The health check, which reports on the database, the worker and Redis."""

import threading
import time

import psycopg
from django.db import connection, transaction
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from psycopg_pool import PoolTimeout

from chat.engine.events.hub import relay_is_connected
from chat.engine.queue import WORKER_NAME
from chat.engine.runs.recovery import STALLED_SECONDS

TIMEOUT_SECONDS = 2
# A heartbeat does not say whose worker it is, so one of Journey's must also be connected.
_LIVE_WORKERS = """SELECT FROM procrastinate_workers WHERE last_heartbeat > now() - %s * interval '1s'
    AND EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = %s)"""


class _Probe:
    """Checks the database and the worker.

    It opens a connection of its own, as the pool would wait. Requests that overlap share one answer.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._answer: dict[str, str] = {}
        self._answered_at = 0.0

    def __call__(self) -> dict[str, str]:
        asked_at = time.monotonic()
        with self._lock:
            if self._answered_at < asked_at:
                self._answer, self._answered_at = self._ask(), time.monotonic()
            return dict(self._answer)

    def _ask(self) -> dict[str, str]:
        parameters = {**connection.get_connection_params(), "connect_timeout": TIMEOUT_SECONDS}
        try:
            with psycopg.connect(**parameters) as database:
                database.execute(f"SET LOCAL statement_timeout = '{TIMEOUT_SECONDS}s'")
                workers = database.execute(_LIVE_WORKERS, [STALLED_SECONDS, WORKER_NAME])
                worker = "ok" if workers.rowcount else "down"
            return {"database": "busy" if _is_pool_spent() else "ok", "worker": worker}
        except psycopg.Error:
            return {"database": "down", "worker": "unknown"}


def _is_pool_spent() -> bool:
    """Returns whether a request would wait in vain for one of this process's connections."""
    pool = getattr(connection, "pool", None)
    if pool is None or pool.get_stats()["pool_size"] < pool.max_size:
        return False
    try:
        pool.putconn(pool.getconn(TIMEOUT_SECONDS))
    except PoolTimeout:
        return True
    return False


_probe = _Probe()


@transaction.non_atomic_requests
@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    report = _probe()
    status = 200 if report["database"] == report["worker"] == "ok" else 503
    # Without Redis replies arrive whole instead of streaming, which is no reason to turn people away.
    if (is_connected := relay_is_connected()) is not None:
        report["redis"] = "ok" if is_connected else "down"
    return JsonResponse(report, status=status)
