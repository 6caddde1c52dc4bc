"""Daphne, on a socket that we bound or on a parent's connections, with background work on the same loop."""

from journey.server.reactor import loop, reactor  # isort: skip

import asyncio
import logging
import socket
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from twisted.internet.defer import Deferred

from journey.server import stopping
from journey.server.backpressure import wait_for_reader
from journey.server.internals import SocketServer
from journey.server.request_size import LimitedHTTPFactory
from journey.server.websocket import LARGEST_INCOMING_MESSAGE, WebSocket, accept_deflate
from journey.server.workers.handover import Inlet

logger = logging.getLogger(__name__)

Job = Callable[[], Coroutine[Any, Any, None]]


class WebServer(SocketServer):
    """Daphne's server, with background jobs.

    `run()` serves until a signal comes, then cancels the jobs and waits for them.
    """

    def __init__(
        self, application: Callable[..., Any], listener: socket.socket | Inlet, jobs: Sequence[Job]
    ) -> None:
        super().__init__(
            application,
            signal_handlers=False,
            ping_interval=40,  # Under the minute that proxies allow. Pings are half an idle socket's CPU.
            ready_callable=self._begin,
            websocket_max_message_size=LARGEST_INCOMING_MESSAGE,
            websocket_max_frame_size=LARGEST_INCOMING_MESSAGE,
        )
        self.failed = False
        self._listener = listener
        self._jobs = jobs
        self._tasks: list[asyncio.Task[None]] = []
        self._stopping = False

    def _begin(self) -> None:
        factory = LimitedHTTPFactory(self)
        self.use_protocols(factory, WebSocket, perMessageCompressionAccept=accept_deflate)
        for number in stopping.signals():
            loop.add_signal_handler(number, self.stop)
        self._stop_listening = self._listen(factory)
        self._tasks = [loop.create_task(self._watch(job)) for job in self._jobs]

    def _listen(self, factory: LimitedHTTPFactory) -> Callable[[], object]:
        """Starts to take connections, and returns the function that stops that."""
        if isinstance(self._listener, Inlet):
            factory.doStart()
            self._listener.open(
                loop, lambda peer: reactor.adoptStreamConnection(peer.fileno(), peer.family, factory)
            )
            return self._listener.close
        with self._listener as listener:
            listener.setblocking(False)
            port = reactor.adoptStreamPort(listener.fileno(), listener.family, factory)
        stop: Callable[[], object] = port.stopListening
        return stop

    async def _watch(self, job: Job) -> None:
        try:
            await job()
        except Exception:
            # Pages that load but are never answered would hide the fault.
            logger.exception("Stopping, because background work failed")
            self.failed = True
            self.stop()

    def stop(self) -> None:
        if not self._stopping:
            self._stopping = True
            reactor.callLater(0, reactor.stop)

    async def handle_reply(self, protocol: object, message: dict[str, Any]) -> None:
        if message["type"] == "websocket.send" and isinstance(protocol, WebSocket):
            await protocol.wait_until_writable()
        elif message["type"] == "http.response.body":
            await wait_for_reader(protocol, has_more=message.get("more_body", False))
        await super().handle_reply(protocol, message)

    def kill_all_applications(self) -> Deferred[None]:
        """Stops listening and winds down the jobs. Daphne calls this just before the reactor stops."""
        return Deferred.fromFuture(loop.create_task(self._wind_down()))

    async def _wind_down(self) -> None:
        self._stop_listening()
        await stopping.wind_down(self._tasks)
