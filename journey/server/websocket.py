"""Daphne's websocket, with compression, backpressure, and a size limit on incoming messages only."""

import asyncio
from collections.abc import Sequence
from typing import Any

from autobahn.websocket.compress import PerMessageDeflateOffer, PerMessageDeflateOfferAccept
from daphne.ws_protocol import WebSocketProtocol

# Pages send their intents by POST, and nothing over the socket.
LARGEST_INCOMING_MESSAGE = 4096


def accept_deflate(offers: Sequence[object]) -> PerMessageDeflateOfferAccept | None:
    for offer in offers:
        if isinstance(offer, PerMessageDeflateOffer):
            # zlib then keeps about 30 kB for each socket. Its defaults would keep 260 kB.
            window_bits = min(12, offer.request_max_window_bits or 12)
            return PerMessageDeflateOfferAccept(offer, window_bits=window_bits, mem_level=4)
    return None


class WebSocket(WebSocketProtocol):  # type: ignore[misc]
    """It is also its transport's producer, so Twisted tells it when the write buffer fills and empties."""

    _drained: asyncio.Event | None = None

    async def wait_until_writable(self) -> None:
        while self._drained:
            await self._drained.wait()

    def onOpen(self) -> None:
        super().onOpen()
        # The HTTP channel that the socket was upgraded from still holds the place.
        self.transport.unregisterProducer()
        self.transport.registerProducer(self, streaming=True)

    def pauseProducing(self) -> None:
        self._drained = self._drained or asyncio.Event()
        # Reading stops too: each ping would add a pong to the buffer.
        self.transport.pauseProducing()

    def resumeProducing(self) -> None:
        self.transport.resumeProducing()
        self.stopProducing()

    def stopProducing(self) -> None:
        if self._drained:
            self._drained.set()
            self._drained = None

    def dropConnection(self, abort: bool = False) -> None:
        # A gentle close waits for the buffer to empty, which a stalled reader may never let happen.
        super().dropConnection(abort=abort or self._drained is not None)

    def sendMessage(self, *args: Any, **kwargs: Any) -> None:
        # The application hears of a close only when it is complete, and may well send in the meantime.
        if self.state != self.STATE_OPEN:
            return
        # Autobahn has one limit for both directions.
        self.maxMessagePayloadSize = 0
        try:
            super().sendMessage(*args, **kwargs)
        finally:
            self.maxMessagePayloadSize = LARGEST_INCOMING_MESSAGE
