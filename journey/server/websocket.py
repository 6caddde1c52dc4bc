"""Daphne's websocket, with compression, backpressure, and a size limit on incoming messages only."""

import asyncio
import zlib
from collections.abc import Sequence

from autobahn.websocket.compress import (
    PerMessageDeflate,
    PerMessageDeflateOffer,
    PerMessageDeflateOfferAccept,
)
from daphne.ws_protocol import WebSocketProtocol

from journey.server.internals import write_now

# Pages send their intents by POST, and nothing over the socket.
LARGEST_INCOMING_MESSAGE = 4096
_FINAL, _COMPRESSED = 0x80, 0x40
_COMPRESSOR_SECONDS = 3


def accept_deflate(offers: Sequence[object]) -> PerMessageDeflateOfferAccept | None:
    for offer in offers:
        if isinstance(offer, PerMessageDeflateOffer):
            # zlib then keeps about 30 kB for each socket. Its defaults would keep 260 kB.
            window_bits = min(12, offer.request_max_window_bits or 12)
            return PerMessageDeflateOfferAccept(offer, window_bits=window_bits, mem_level=4)
    return None


class WebSocket(WebSocketProtocol):  # type: ignore[misc]
    """A websocket whose senders can wait while its write buffer is full.

    It registers as its transport's producer, so Twisted tells it when the buffer fills and empties.
    """

    _drained: asyncio.Event | None = None
    _compressor: "zlib._Compress | None" = None
    _frames_sent = 0

    async def wait_until_writable(self) -> None:
        while self._drained:
            await self._drained.wait()

    def onOpen(self) -> None:
        super().onOpen()
        # The HTTP channel that the socket was upgraded from is still registered as the producer.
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

    def serverSend(self, content: str | bytes, binary: bool = False) -> None:
        """Builds and sends a frame, bypassing Autobahn.

        Autobahn's way costs as much as rendering the frame, and puts one size limit on both directions.
        """
        # The application hears of a close only when it is complete, and may well send in the meantime.
        if self.state != self.STATE_OPEN:
            return
        payload = content.encode() if isinstance(content, str) else content
        flags = _FINAL | (self.MESSAGE_TYPE_BINARY if binary else self.MESSAGE_TYPE_TEXT)
        for deflate in self.websocket_extensions_in_use:  # It is the only one that is accepted.
            payload = self._compress(payload, deflate)
            flags |= _COMPRESSED
        write_now(self.transport, bytes([flags]) + _length(len(payload)) + payload)

    def _compress(self, payload: bytes, deflate: PerMessageDeflate) -> bytes:
        """Compresses one message by RFC 7692. Autobahn has no way to free its own compressor."""
        if self._compressor is None:
            asyncio.get_running_loop().call_later(_COMPRESSOR_SECONDS, self._free_compressor, 0)
        if self._compressor is None or deflate.server_no_context_takeover:
            self._compressor = zlib.compressobj(
                wbits=-deflate.server_max_window_bits, memLevel=deflate.mem_level
            )
        self._frames_sent += 1
        return (self._compressor.compress(payload) + self._compressor.flush(zlib.Z_SYNC_FLUSH))[:-4]

    def _free_compressor(self, frames_sent: int) -> None:
        """Frees the compressor if nothing was sent since the last check, or else checks again later.

        It is most of an idle socket's memory, and the reader cannot tell when a new one takes over.
        """
        if frames_sent == self._frames_sent:
            self._compressor = None
        else:
            asyncio.get_running_loop().call_later(
                _COMPRESSOR_SECONDS, self._free_compressor, self._frames_sent
            )


def _length(size: int) -> bytes:
    if size < 126:
        return bytes([size])
    return b"\x7e" + size.to_bytes(2) if size < 65_536 else b"\x7f" + size.to_bytes(8)
