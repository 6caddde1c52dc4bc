"""A project's own Procrastinate jobs and its stock worker, beside Journey's worker on one database."""

import asyncio
from contextlib import contextmanager
from threading import Event
from types import SimpleNamespace

import procrastinate
import pytest
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.engine.runs import worker
from chat.engine.runs.recovery import forget_replaced_jobs
from chat.models import Run
from tests.support.jobs import running_on, sql
from tests.support.talk import wait_until


@pytest.fixture
def host(transactional_db, worker_loop, monkeypatch):
    """`task` runs until `finish` is set, and `worker()` runs a worker with Procrastinate's defaults."""
    monkeypatch.setattr(worker, "DRAIN_SECONDS", 0.1)
    starts, finish = [], Event()

    @app.task(name="shop.bake")
    async def bake(timestamp=0):
        starts.append(timestamp)
        await asyncio.to_thread(finish.wait, 30)

    @contextmanager
    def stock_worker():
        stock = procrastinate.App(connector=app.connector.get_worker_connector())
        stock.tasks = app.tasks

        async def run():
            async with stock.open_async():
                await stock.run_worker_async(install_signal_handlers=False)

        with running_on(worker_loop, run):
            try:
                yield
            finally:
                finish.set()

    yield SimpleNamespace(task=bake, starts=starts, finish=finish, worker=stock_worker)
    finish.set()
    del app.tasks["shop.bake"]
    app.periodic_registry.periodic_tasks.pop(("shop.bake", ""), None)


def hosts_jobs():
    jobs = ProcrastinateJob.objects.filter(task_name="shop.bake").order_by("pk")
    return list(jobs.values_list("status", "abort_requested", "lock"))


def test_a_slow_job_on_a_stock_worker_runs_once(claude, talk, host, working):
    claude.add("Hello.")
    with host.worker():
        host.task.configure(lock="oven").defer()
        wait_until(lambda: host.starts)
        # A stock worker beats every 10 seconds. The run is given to it too, to show when a sweep has passed.
        talk.send("Hi")
        sql("UPDATE procrastinate_workers SET last_heartbeat = now() - interval '9s'")
        sql("UPDATE procrastinate_jobs SET status = 'doing', worker_id = w.id FROM procrastinate_workers w")
        with working():
            wait_until(lambda: talk.ending)
        assert hosts_jobs() == [("doing", False, "oven")]

    assert (len(host.starts), hosts_jobs()) == (1, [("succeeded", False, "oven")])


def test_journeys_worker_neither_takes_nor_schedules_the_projects_jobs(claude, talk, host, working):
    claude.add("Hello.")
    app.periodic(cron="* * * * *")(host.task)
    host.task.defer()
    talk.send("Hi")

    with working():
        wait_until(lambda: talk.ending)

    assert (host.starts, hosts_jobs()) == ([], [("todo", False, None)])


def test_tidying_up_keeps_the_projects_cancelled_jobs(host):
    app.job_manager.cancel_job_by_id(host.task.defer(), abort=True)

    forget_replaced_jobs()

    assert hosts_jobs() == [("cancelled", True, None)]


@pytest.mark.parametrize("is_from_the_first_release", [False, True])
def test_a_worker_on_all_queues_hands_journeys_job_back_unstarted(
    claude, talk, host, working, is_from_the_first_release
):
    claude.add("Hello.")
    talk.send("Hi")
    if is_from_the_first_release:
        sql("UPDATE procrastinate_jobs SET queue_name = 'default'")
    host.finish.set()
    host.task.defer()

    with host.worker():
        wait_until(lambda: hosts_jobs() == [("succeeded", False, None)])
        assert Run.objects.get().attempt == 0
        with working():
            wait_until(lambda: talk.ending)

    assert (talk.shown, Run.objects.get().attempt) == (["> Hi", "Hello."], 1)


def test_a_job_that_the_first_release_queued_for_later_keeps_its_time(claude, talk, working):
    claude.add("Hello.")
    talk.send("Hi")
    later = app.configure_task("chat.tidy_up", schedule_in={"hours": 1}).defer(timestamp=0)
    sql("UPDATE procrastinate_jobs SET queue_name = 'default'")

    with working():
        wait_until(lambda: talk.ending)

    job = ProcrastinateJob.objects.get(pk=later)
    assert (job.status, job.queue_name) == ("todo", app.tasks["chat.run"].queue)


def test_every_task_of_journeys_is_on_its_queue():
    ours = [task for task in app.tasks.values() if task.func.__module__.startswith("chat.")]

    assert len(ours) >= 8 and {task.queue for task in ours} == {"journey.jobs"}
