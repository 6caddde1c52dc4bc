import pytest
from django.db import connection
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.engine.queue import QUEUE
from chat.engine.runs.recovery import forget_replaced_jobs, replace_jobs

pytestmark = pytest.mark.django_db


def running_job(*, silent_for):
    with connection.cursor() as cursor:
        cursor.execute(
            """WITH worker AS (
                INSERT INTO procrastinate_workers (last_heartbeat) VALUES (now() - %s::interval) RETURNING id
            ) INSERT INTO procrastinate_jobs (queue_name, task_name, lock, args, status, worker_id)
            SELECT %s, 'mail', id, '{"to": 7}', 'doing', id FROM worker RETURNING id""",
            [silent_for, QUEUE],
        )
        return ProcrastinateJob.objects.get(pk=cursor.fetchone()[0])


def test_an_abandoned_job_is_aborted_and_copied_once_however_often_it_is_swept():
    job = running_job(silent_for="6 seconds")
    replace_jobs([job.pk])
    replace_jobs([job.pk])
    old, new = ProcrastinateJob.objects.order_by("pk")
    assert (old.status, old.abort_requested, old.lock) == ("doing", True, None)
    assert (new.status, new.task_name, new.args, new.lock) == ("todo", "mail", {"to": 7}, job.lock)


def test_a_replaced_job_is_forgotten_only_when_its_worker_is_long_gone():
    recent, ancient = running_job(silent_for="6 seconds"), running_job(silent_for="2 hours")
    not_yet_replaced = running_job(silent_for="2 hours")
    replace_jobs([recent.pk, ancient.pk])
    forget_replaced_jobs()
    assert set(ProcrastinateJob.objects.filter(status="doing")) == {recent, not_yet_replaced}
    assert ProcrastinateJob.objects.filter(status="todo").count() == 2
