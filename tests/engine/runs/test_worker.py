"""The real queue's worker, in this process. `tests/processes` kills and freezes it."""

from procrastinate.contrib.django.models import ProcrastinateJob

from chat.engine.runs import worker
from chat.testing import Hold, Turn
from tests.support.jobs import sql
from tests.support.talk import wait_until


def test_a_reply_that_outlasts_a_shutdown_is_written_by_the_next_worker(claude, talk, working, monkeypatch):
    monkeypatch.setattr(worker, "DRAIN_SECONDS", 0.1)
    claude.add(Turn("Half", hold := Hold()), "Whole.")
    with working():
        talk.send("Hi")
        hold.reached.wait()

    with working():
        wait_until(lambda: talk.ending)

    assert talk.shown == ["> Hi", "Whole."]


def test_the_jobs_of_a_worker_that_has_gone_silent_are_taken_over(claude, talk, working):
    claude.add("Hello.")
    talk.send("Hi")
    sql(
        """WITH dead AS (
            INSERT INTO procrastinate_workers (last_heartbeat) VALUES (now() - interval '9s') RETURNING id
        ), other AS (
            INSERT INTO procrastinate_jobs (queue_name, task_name, args, status, worker_id)
            SELECT 'default', 'chat.tidy_up', '{"timestamp": 0}', 'doing', id FROM dead
        ) UPDATE procrastinate_jobs SET status = 'doing', worker_id = dead.id FROM dead"""
    )

    with working():
        wait_until(lambda: talk.ending and not ProcrastinateJob.objects.filter(abort_requested=False))

    assert talk.shown == ["> Hi", "Hello."]


def test_the_worker_goes_on_after_its_connections_are_cut(claude, talk, working):
    claude.add("One.", "Two.")
    with working():
        talk.send("First")
        wait_until(lambda: talk.ending)

        sql(
            """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE datname = current_database() AND query ~ 'fetch_job|LISTEN' AND pid <> pg_backend_pid()"""
        )
        talk.send("Second")

        wait_until(lambda: talk.shown[-1] == "Two.")
