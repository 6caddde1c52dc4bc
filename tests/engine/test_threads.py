import asyncio
import threading

import pytest

from chat.engine import threads
from chat.engine.threads import in_database, in_database_for_request, in_database_for_socket

pytestmark = pytest.mark.django_db


@pytest.fixture
def blocker(monkeypatch):
    monkeypatch.setattr(threads, "AT_ONCE", 1)
    release = threading.Event()
    yield release
    release.set()


async def test_pages_go_before_runs_and_runs_before_new_requests(blocker, monkeypatch):
    monkeypatch.setattr(threads, "BLOCKED_SECONDS", 60)
    order = []
    waiting = asyncio.gather(
        in_database(blocker.wait),
        in_database_for_request(order.append, "request"),
        in_database(order.append, "first run"),
        in_database(order.append, "second run"),
        in_database_for_socket(order.append, "page"),
    )
    await asyncio.sleep(0)

    blocker.set()
    await waiting

    assert order == ["page", "first run", "second run", "request"]


async def test_work_that_is_blocked_lets_other_work_in(blocker, monkeypatch):
    monkeypatch.setattr(threads, "BLOCKED_SECONDS", 0.01)

    assert await asyncio.gather(in_database(blocker.wait, 30), in_database(blocker.set)) == [True, None]


async def test_cancelled_and_failed_work_gives_up_its_place(blocker, monkeypatch):
    monkeypatch.setattr(threads, "BLOCKED_SECONDS", 60)
    first, cancelled = (asyncio.create_task(in_database(blocker.wait)) for _ in range(2))
    await asyncio.sleep(0)
    cancelled.cancel()
    blocker.set()
    await first

    with pytest.raises(ValueError, match="invalid literal"):
        await in_database(int, "x")
    assert await asyncio.wait_for(in_database(int, "1"), 30) == 1
