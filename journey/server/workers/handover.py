"""Passes accepted connections from the parent to its children, over a Unix socket for each child.

If the children shared the listening socket, the first to wake would take a whole burst, and keep its
websockets. A child sends one byte when it is ready, and one for each connection that it takes. Until then
the parent keeps the connection, so one that was on its way to a child that died goes to another.
"""

import asyncio
import logging
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress

logger = logging.getLogger(__name__)

# When every child has this many to take, the rest wait in the kernel's backlog.
_IN_FLIGHT = 16
_BYTE = b"."


class Outlet:
    """The parent's end of one child's socket."""

    def __init__(self, channel: socket.socket) -> None:
        self.channel = channel
        self.has_been_ready = False
        self.in_flight: deque[socket.socket] = deque()


class Dealer:
    """Accepts connections, and deals them to the children in turn. One that is behind misses its turns."""

    def __init__(self, listener: socket.socket, on_ready: Callable[[], None]) -> None:
        self.ready: deque[Outlet] = deque()
        self._listener, self._on_ready = listener, on_ready
        self._loop = asyncio.get_running_loop()
        self._undealt: deque[socket.socket] = deque()
        self._is_open = True
        listener.setblocking(False)

    def add(self, channel: socket.socket) -> Outlet:
        outlet = Outlet(channel)
        channel.setblocking(False)
        self._loop.add_reader(channel, self._read, outlet)
        return outlet

    def remove(self, outlet: Outlet) -> None:
        """Drops a child that has exited, after reading which connections it had taken."""
        while outlet.channel.fileno() >= 0 and self._read(outlet):
            pass
        self._drop(outlet)
        self._deal()

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._loop.remove_reader(self._listener)
            self._listener.close()

    def _read(self, outlet: Outlet) -> bool:
        try:
            count = len(outlet.channel.recv(_IN_FLIGHT + 1))
        except BlockingIOError:
            return False
        except OSError:
            count = 0
        if not count:
            self._drop(outlet)
        for _ in range(count):
            if outlet.has_been_ready:
                outlet.in_flight.popleft().close()
            else:
                outlet.has_been_ready = True
                self.ready.append(outlet)
                self._on_ready()
        self._deal()
        return count > 0

    def _drop(self, outlet: Outlet) -> None:
        if outlet.channel.fileno() >= 0:
            self._loop.remove_reader(outlet.channel)
            outlet.channel.close()
        self._pass_over(outlet)
        self._undealt.extend(outlet.in_flight)
        outlet.in_flight.clear()

    def _pass_over(self, outlet: Outlet) -> None:
        with suppress(ValueError):
            self.ready.remove(outlet)

    def _deal(self) -> None:
        if not self._is_open:
            return
        while outlet := self._next_outlet():
            try:
                connection = self._undealt.popleft() if self._undealt else self._listener.accept()[0]
            except BlockingIOError:
                self._loop.add_reader(self._listener, self._deal)
                return
            except ConnectionAbortedError:
                continue
            except OSError as error:  # Such as too many open files.
                logger.error("Cannot accept a connection: %s", error.strerror)
                self._loop.call_later(1, self._deal)
                break
            if not self._send(connection, outlet):
                break
        self._loop.remove_reader(self._listener)

    def _next_outlet(self) -> Outlet | None:
        outlet = min(self.ready, key=lambda outlet: len(outlet.in_flight), default=None)
        return outlet if outlet and len(outlet.in_flight) < _IN_FLIGHT else None

    def _send(self, connection: socket.socket, outlet: Outlet) -> bool:
        """Returns whether it is worth going on to the next connection."""
        try:
            socket.send_fds(outlet.channel, [_BYTE], [connection.fileno()])
        except OSError as error:
            self._undealt.appendleft(connection)
            if isinstance(error, ConnectionError):  # The child has gone, and `_read` is about to see that.
                self._pass_over(outlet)
                return True
            logger.error("Cannot pass on a connection: %s", error.strerror)
            self._loop.call_later(1, self._deal)
            return False
        outlet.in_flight.append(connection)
        self.ready.remove(outlet)
        self.ready.append(outlet)
        return True


class Inlet:
    """The child's end."""

    def __init__(self, descriptor: int) -> None:
        self._channel = socket.socket(fileno=descriptor)
        self._channel.set_inheritable(False)
        self._channel.setblocking(False)

    def open(self, loop: asyncio.AbstractEventLoop, serve: Callable[[socket.socket], None]) -> None:
        self._loop = loop
        loop.add_reader(self._channel.fileno(), self._take, serve)
        self._channel.send(_BYTE)

    def close(self) -> None:
        if self._channel.fileno() >= 0:
            self._loop.remove_reader(self._channel.fileno())
            self._channel.close()

    def _take(self, serve: Callable[[socket.socket], None]) -> None:
        for _ in range(_IN_FLIGHT):
            try:
                _, descriptors, *_ = socket.recv_fds(self._channel, 1, 1)
                self._channel.send(_BYTE)
            except BlockingIOError:
                return
            except ConnectionError:  # The parent has gone.
                self.close()
                return
            for descriptor in descriptors:  # There is none if this process has too many files open.
                with socket.socket(fileno=descriptor) as connection, suppress(OSError):  # The client left.
                    serve(connection)
