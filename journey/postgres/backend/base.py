import select
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from django.db.utils import DatabaseErrorWrapper
from django.utils.functional import cached_property
from psycopg_pool import ConnectionPool, PoolTimeout

WAITS_WHEN_BUSY = 6  # Each as long as the pool's timeout.


class _Errors(DatabaseErrorWrapper):
    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        # psycopg classes this as an internal error, but it is handled like any lost connection.
        if isinstance(error, psycopg.errors.IdleInTransactionSessionTimeout):
            kind = psycopg.OperationalError
        super().__exit__(kind, error, traceback)


class DatabaseWrapper(base.DatabaseWrapper):
    """Django's backend, with a health check that replaces all of the pool's dead connections at once.

    CONN_HEALTH_CHECKS finds them one by one with a doubling pause between, so the first requests after
    Postgres restarts would time out although it is back.
    """

    @cached_property
    def wrap_database_errors(self) -> DatabaseErrorWrapper:
        return _Errors(self)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = self._wait_for_connection(conn_params)
        if self.pool and _has_unread_input(connection):
            try:
                ConnectionPool.check_connection(connection)
            except psycopg.OperationalError:
                self.pool.putconn(connection)
                self.pool.check()
                return super().get_new_connection(conn_params)
        return connection

    def _wait_for_connection(self, conn_params: dict[str, Any]) -> Any:
        """Waits longer in a rush than in an outage: with every connection in use, one will come free."""
        for _ in range(WAITS_WHEN_BUSY - 1):
            try:
                return super().get_new_connection(conn_params)
            except PoolTimeout:
                if not self.pool or self.pool.get_stats()["pool_size"] < self.pool.max_size:
                    raise
        return super().get_new_connection(conn_params)


def _has_unread_input(connection: psycopg.Connection[Any]) -> bool:
    """Returns whether the connection's socket has data waiting.

    Postgres writes to an idle connection only to close it, so one with no data needs no health check.
    """
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))
