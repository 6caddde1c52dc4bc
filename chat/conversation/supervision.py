import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import NoReturn

logger = logging.getLogger(__name__)


async def keep_trying(job: Callable[[], Awaitable[object]], name: str, pause: float = 1) -> NoReturn:
    """Repeats a job until it is cancelled, through any outage, which it logs once."""
    was_failing = False
    while True:
        try:
            await job()
            was_failing = False
        except Exception as error:
            if not was_failing:
                logger.warning("%s is interrupted and will keep trying: %s", name, error)
            was_failing = True
        # A job that fails while it is being cancelled replaces the cancellation with its own error.
        if (task := asyncio.current_task()) and task.cancelling():
            raise asyncio.CancelledError
        await asyncio.sleep(pause)
