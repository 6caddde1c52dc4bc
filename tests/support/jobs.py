"""Reads the queue, and runs its jobs or a worker."""

import asyncio
from contextlib import contextmanager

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


@contextmanager
def running_on(loop, work):
    """Runs the async function on the loop while the block lasts, then cancels it and waits for it."""

    async def start():
        return asyncio.create_task(work())

    async def stop():
        task.cancel()
        await asyncio.wait([task])

    task = asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        yield
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result(30)


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
