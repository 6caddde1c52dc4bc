"""The worker's connector to Postgres, which waits out an outage."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, LiteralString, TypeVar

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.contrib.django.utils import connector_params
from procrastinate.exceptions import ConnectorException
from psycopg_pool import AsyncConnectionPool, PoolClosed

from chat.engine.queue import WORKER_NAME
from chat.engine.supervision import Outage

T = TypeVar("T")
PAUSE_SECONDS = 0.2


class RetryingConnector(PsycopgConnector):
    """A connector that retries each query until Postgres is back.

    Procrastinate would stop its worker, and abort every job, at the first query that fails.
    """

    def __init__(self) -> None:
        super().__init__()
        self._outage = Outage("The worker's connection to Postgres")

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        await self._retry(partial(super().execute_query_async, query, **arguments))

    async def execute_query_one_async(self, query: LiteralString, **arguments: Any) -> Any:
        return await self._retry(partial(super().execute_query_one_async, query, **arguments))

    async def execute_query_all_async(self, query: LiteralString, **arguments: Any) -> Any:
        return await self._retry(partial(super().execute_query_all_async, query, **arguments))

    async def _retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                result = await attempt()
            except ConnectorException as error:
                cause = error.__cause__
                if not isinstance(cause, psycopg.OperationalError) or isinstance(cause, PoolClosed):
                    raise
                self._outage.begin(cause)
                await asyncio.sleep(PAUSE_SECONDS)
            else:
                self._outage.end()
                return result


@asynccontextmanager
async def open_connector() -> AsyncIterator[RetryingConnector]:
    connector = RetryingConnector()
    # The pool's pause between attempts doubles. Giving up soon keeps it short after a long outage.
    async with AsyncConnectionPool(
        kwargs={**connector_params(), "application_name": WORKER_NAME},  # For the health check.
        min_size=1,
        max_size=4,
        timeout=1,
        reconnect_timeout=1,
        configure=_autocommit,
        open=False,
    ) as pool:
        await connector.open_async(pool)
        yield connector


async def _autocommit(connection: psycopg.AsyncConnection[Any]) -> None:
    """Turns on autocommit, so that a worker that freezes holds no lock on the queue."""
    await connection.set_autocommit(True)
