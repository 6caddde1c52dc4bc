import asyncio

import psycopg
import pytest
from procrastinate.exceptions import ConnectorException

from chat.engine.runs.connector import open_connector
from chat.engine.supervision import keep_trying

pytestmark = pytest.mark.usefixtures("transactional_db")

# The first two tries end their own connection.
FLAKY = "SELECT n, n < 3 AND pg_terminate_backend(pg_backend_pid()) FROM nextval('tries') AS n"


async def test_a_query_is_tried_again_through_an_outage_that_is_logged_once(caplog):
    async with open_connector() as connector:
        await connector.execute_query_async("CREATE SEQUENCE tries")

        row = await connector.execute_query_one_async(FLAKY)

    assert row["n"] == 3
    assert [caplog.text.count(words) for words in ["is interrupted", "has resumed"]] == [1, 1]


async def test_a_mistaken_query_is_not_tried_again():
    async with open_connector() as connector:
        with pytest.raises(ConnectorException) as caught:
            await connector.execute_query_async("SELECT nonsense")

    assert isinstance(caught.value.__cause__, psycopg.ProgrammingError)


async def test_a_job_that_fails_while_it_is_cancelled_still_stops():
    began = asyncio.Event()

    async def job():
        try:
            began.set()
            await asyncio.Event().wait()
        finally:
            raise OSError("Closing failed.")

    task = asyncio.create_task(keep_trying(job, "A job"))
    await began.wait()

    task.cancel()

    await asyncio.wait([task], timeout=5)
    assert task.cancelled()
