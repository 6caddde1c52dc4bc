"""Declares Journey's background tasks, on a queue that only Journey's worker runs.

A project's own Procrastinate worker listens on every queue unless it is told otherwise, so it may fetch one
of these jobs. It then hands the job back without starting it: it has no way to stream a reply, and its
heartbeat is too slow for recovery, which would start the job a second time.
"""

import logging
import random
from collections.abc import Awaitable, Callable, Coroutine
from functools import cache
from typing import Any, ParamSpec

from procrastinate import BaseRetryStrategy, JobContext, RetryDecision
from procrastinate.contrib.django import app
from procrastinate.jobs import Job
from procrastinate.tasks import Task
from procrastinate.worker import Worker

logger = logging.getLogger(__name__)
P = ParamSpec("P")

QUEUE, HANDED_BACK = "journey.jobs", "journey.handed_back"
WORKER_NAME = "journey.worker"
_MINUTE, _HOUR = 60, 3600
_PAUSES = (5, 30, 2 * _MINUTE, 10 * _MINUTE, 30 * _MINUTE, *(n * _HOUR for n in (1, 2, 4, 8, 12, 24, 24, 24)))


def task(
    name: str, *, retry_seconds: int | None = None, queueing_lock: str | None = None
) -> Callable[[Callable[P, Coroutine[Any, Any, None]]], Task[P, Coroutine[Any, Any, None], P]]:
    """Makes an async function a Procrastinate task that Journey's worker runs.

    With `retry_seconds`, a job that raises or is cut off by a shutdown runs again after that long.
    """
    return app.task(
        name=name,
        queue=QUEUE,
        queueing_lock=queueing_lock,
        retry=_Retry(retry_seconds),
        task_middleware=[_refuse_other_workers],
    )


def own_tasks() -> dict[str, Task[Any, Any, Any]]:
    app.perform_import_paths()
    return {name: declared for name, declared in app.tasks.items() if declared.queue == QUEUE}


def pause_after(failures: int) -> int | None:
    """Returns the seconds to wait after that many failures to send something, or None to give up.

    The pauses add up to over four days. Each varies, so that what failed together is not retried together.
    """
    return round(_PAUSES[failures - 1] * random.uniform(1, 1.2)) if failures <= len(_PAUSES) else None


class WrongWorker(Exception):
    """The job was fetched by a worker that is not Journey's."""


class _Retry(BaseRetryStrategy):
    def __init__(self, seconds: int | None) -> None:
        self.seconds = seconds

    def get_retry_decision(self, *, exception: BaseException, job: Job) -> RetryDecision | None:
        if isinstance(exception, WrongWorker):
            # The delay keeps that worker from fetching it over and over. Journey's worker does not wait.
            return RetryDecision(queue=HANDED_BACK, retry_in={"hours": 1})
        return None if self.seconds is None else RetryDecision(retry_in={"seconds": self.seconds})


async def _refuse_other_workers(
    run: Callable[[], Awaitable[Any]], context: JobContext, worker: Worker
) -> Any:
    if context.worker_name != WORKER_NAME:
        _advise_once()
        raise WrongWorker
    return await run()


@cache
def _advise_once() -> None:
    logger.warning(
        "This worker fetched a job of Journey's and handed it back, which delays it by about a second. "
        "To avoid that, name this worker's queues, as in `procrastinate worker --queues default`."
    )
