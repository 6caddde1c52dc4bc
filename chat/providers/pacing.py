from asyncio import sleep
from collections.abc import Sequence
from time import monotonic

from chat.core.model import Delta

FRAME_SECONDS = 0.05
_FULL_READ = 16 * 1024  # The most that the SDK's aiohttp transport returns at once.


class Pacer:
    """Read, send, sleep. Deltas gather in the socket's buffer meanwhile, so one wake-up handles many.

    Thinking that precedes the text is not paced, as any read could bring the first words.
    """

    def __init__(self) -> None:
        self._has_text = False
        self._was_full = False
        self._next_read = 0.0

    def note_read(self, size: int, deltas: Sequence[Delta]) -> None:
        # The short read that follows a full one is only the end of the buffer, not of the burst.
        is_behind = size >= _FULL_READ or self._was_full
        self._was_full = size >= _FULL_READ
        if not deltas:
            return
        self._has_text = self._has_text or any(d.kind == "text" and d.text.strip() for d in deltas)
        is_in_call = deltas[-1].kind == "tool-call" and deltas[-1].text != ""
        if (self._has_text or is_in_call) and not is_behind:
            self._next_read = monotonic() + FRAME_SECONDS

    async def rest(self) -> None:
        seconds, self._next_read = self._next_read - monotonic(), 0.0
        if seconds > 0:
            await sleep(seconds)
