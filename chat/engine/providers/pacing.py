"""Limits how often a model's stream is read, to save CPU."""

import os
import socket
import sys
from asyncio import sleep
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, Self

from chat.engine.core.model import Delta

FRAME_SECONDS = 0.035  # A delta waits for half of it, on average.
# With more than CROWD streams in a process, each is read less often, at one of several ticks in the frame.
CROWD, CROWDED_FRAME_SECONDS, CROWDED_BEATS = 50, 0.16, 8
_FULL_READ = 16 * 1024  # The most that the SDK's aiohttp transport returns at once.


class Pacer:
    """Sleeps between reads of a stream.

    Deltas gather in the socket's buffer meanwhile, so one wake-up handles many. Thinking that precedes the
    text is not paced, as any read could bring the first words.
    """

    _streams = 0

    def __init__(self, response: Any = None) -> None:
        self._socket = socket_of(response)
        self._has_text = False
        self._was_full = False
        self._next_read = 0.0

    def __enter__(self) -> Self:
        Pacer._streams += 1
        return self

    def __exit__(self, *error: object) -> None:
        Pacer._streams -= 1
        if self._socket:
            self._socket.close()

    def note_read(self, size: int, deltas: Sequence[Delta]) -> None:
        # The short read that follows a full one is only the end of the buffer, not of the burst.
        is_behind = size >= _FULL_READ or self._was_full
        self._was_full = size >= _FULL_READ
        if not deltas:
            return
        self._has_text = self._has_text or any(d.kind == "text" and d.text.strip() for d in deltas)
        is_in_call = deltas[-1].kind == "tool-call" and deltas[-1].text != ""
        if (self._has_text or is_in_call) and not is_behind:
            # Rounded to a tick that streams share, so that one wake-up serves many streams too.
            frame, beats = (
                (CROWDED_FRAME_SECONDS, CROWDED_BEATS) if Pacer._streams > CROWD else (FRAME_SECONDS, 1)
            )
            self._next_read = round(monotonic() * beats / frame + beats) * frame / beats

    async def rest(self) -> None:
        seconds, self._next_read = self._next_read - monotonic(), 0.0
        if seconds > 0:
            self._wake_for(_FULL_READ)
            try:
                await sleep(seconds)
            finally:
                self._wake_for(1)

    def _wake_for(self, size: int) -> None:
        """Sets how many bytes must arrive before the socket counts as readable.

        Otherwise the kernel would wake the loop for each packet, only for aiohttp to put it in a buffer.
        """
        if self._socket:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)


def socket_of(response: Any) -> socket.socket | None:
    """Returns a duplicate of the response's socket, or None if it cannot be reached or used.

    The SDK does not expose it, so this reads private attributes. If they change, pacing only costs more CPU.
    """
    inner = response
    for wrapped in ("stream", "_body", "_stream", "_aiohttp_response", "connection", "transport"):
        inner = getattr(inner, wrapped, None)
    # Only Linux reports the buffered data as soon as SO_RCVLOWAT is lowered again.
    if inner and not inner.is_closing() and sys.platform == "linux":
        with suppress(OSError):
            return socket.socket(fileno=os.dup(inner.get_extra_info("socket").fileno()))
    return None
