"""Holds back a streamed response while its reader is behind. Daphne would buffer all of it."""

import asyncio
from typing import Any


class Backpressure:
    """A Twisted producer, which is told when the write buffer fills and empties."""

    def __init__(self) -> None:
        self.writable = asyncio.Event()
        self.writable.set()

    def pauseProducing(self) -> None:
        self.writable.clear()

    def resumeProducing(self) -> None:
        self.writable.set()

    stopProducing = resumeProducing


async def wait_for_reader(request: Any, *, has_more: bool) -> None:
    if request.channel is None or request.finished:
        return
    if request.producer is None and has_more:
        request.registerProducer(Backpressure(), streaming=True)
    if request.producer:
        await request.producer.writable.wait()
        if not has_more and request.channel:
            request.unregisterProducer()
