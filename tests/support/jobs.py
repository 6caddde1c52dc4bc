"""Stands in for the worker, for jobs other than runs."""

import asyncio

from django.db import connection
from procrastinate.contrib.django.models import ProcrastinateJob


def queued(task):
    return list(ProcrastinateJob.objects.filter(task_name=task.name).order_by("pk"))


def work_once(loop, task):
    """Runs the jobs queued for the task, whether or not they are due."""
    for job in queued(task):
        asyncio.run_coroutine_threadsafe(task(**job.args), loop).result(30)
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM procrastinate_jobs WHERE id = %s", [job.pk])
