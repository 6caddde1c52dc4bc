"""Real workers on one loop. Their polling is switched off, so only being woken can start a job."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack

import pytest
from procrastinate.manager import JobManager

from chat.engine.queue import task
from chat.engine.runs import waking, worker
from chat.engine.supervision import alongside
from chat.engine.threads import in_database
from tests.support.client import until

pytestmark = pytest.mark.usefixtures("transactional_db")
done, held = [], {}


@task("tests.note")
async def note(number):
    if number in held:
        await held[number].wait()
    done.append(number)


class Workers:
    def __init__(self, stack):
        self.stack, self.tasks, self.managers, self.fetches = stack, [], [], []

    async def start(self, count):
        for number in range(1, count + 1):
            self.tasks += await self.stack.enter_async_context(alongside(worker.work()))
            await until(lambda: len(self.managers) == number)  # noqa: B023
        await until(lambda: all(len(manager.roster) == count for manager in self.managers))

    async def run(self, number):
        """Runs one job, and returns the workers that fetched for it."""
        self.fetches.clear()
        await in_database(note.defer, number=number)
        await until(lambda: number in done, seconds=10)
        await asyncio.sleep(0.02)
        return set(self.fetches)


@pytest.fixture
async def workers(monkeypatch):
    async def counted(manager, queues, worker_id):
        if manager not in workers.managers:
            workers.managers.append(manager)
        workers.fetches.append(worker_id)
        return await fetch(manager, queues, worker_id)

    fetch = JobManager.fetch_job
    monkeypatch.setattr(JobManager, "fetch_job", counted)
    monkeypatch.setattr(worker, "POLL_SECONDS", 3600)
    monkeypatch.setattr(worker, "own_tasks", lambda: {note.name: note})  # So no periodic jobs.
    monkeypatch.setattr(waking, "ROSTER_SECONDS", 0.05)
    done.clear()
    held.clear()
    async with AsyncExitStack() as stack:
        workers = Workers(stack)
        yield workers


async def test_each_job_wakes_one_worker_of_three_and_all_get_turns(workers):
    await workers.start(3)

    woken = [await workers.run(number) for number in range(30)]

    assert [len(fetchers) for fetchers in woken] == [1] * 30
    turns = Counter(worker_id for (worker_id,) in woken)
    assert len(turns) == 3 and max(turns.values()) <= 20


async def test_a_draining_worker_gives_up_its_turns(workers):
    await workers.start(2)
    gate = asyncio.Event()
    workers.fetches.clear()
    while len(set(workers.fetches)) < 2:  # Until both have a job.
        held[number := -len(held) - 1] = gate
        await in_database(note.defer, number=number)
        await asyncio.sleep(0.05)

    workers.tasks[0].cancel()
    await until(lambda: len(workers.managers[1].roster) == 1)
    woken = [await workers.run(number) for number in range(8)]

    assert not workers.tasks[0].done()
    assert woken == [set(workers.managers[1].roster)] * 8
    gate.set()


async def test_a_job_that_comes_during_a_fetch_is_not_left_for_the_poll(workers, monkeypatch):
    await workers.start(1)
    fetch = JobManager.fetch_job

    async def overtaken(manager, queues, worker_id):
        job = await fetch(manager, queues, worker_id)
        if job is None:
            monkeypatch.setattr(JobManager, "fetch_job", fetch)
            await in_database(note.defer, number=2)
            await asyncio.sleep(0.2)
        return job

    monkeypatch.setattr(JobManager, "fetch_job", overtaken)
    await in_database(note.defer, number=1)

    await until(lambda: done == [1, 2], seconds=10)


async def test_a_job_that_waited_for_a_lock_starts_when_that_is_free(workers):
    await workers.start(1)
    held[1] = asyncio.Event()
    for number in (1, 2):
        await in_database(note.configure(lock="one").defer, number=number)
    await asyncio.sleep(0.2)
    assert done == []

    held[1].set()

    await until(lambda: done == [1, 2], seconds=10)
