"""Runs one of a test's runs on a thread of its own, so that the test can act while it is under way."""

import asyncio
import threading
from contextlib import suppress

from chat.engine.runs.runner import run_conversation
from chat.models import Run


class BackgroundRun(threading.Thread):
    def __init__(self, run: Run) -> None:
        super().__init__(daemon=True)
        self.run_id, self.conversation_id = run.pk, run.conversation_id
        self.error: Exception | None = None
        self._has_begun = threading.Event()
        self.start()
        self._has_begun.wait()

    def run(self) -> None:
        try:
            asyncio.run(self._work())
        except asyncio.CancelledError:
            pass
        except Exception as error:
            self.error = error

    def cancel(self) -> None:
        """Does what the queue does on Stop, and waits for the run to end."""
        with suppress(RuntimeError):  # It has ended already.
            self._loop.call_soon_threadsafe(self._task.cancel)
        self.join()

    async def _work(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._task = asyncio.create_task(run_conversation.func(str(self.conversation_id), self.run_id))
        self._has_begun.set()
        await self._task
