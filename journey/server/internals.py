"""What the server needs of Daphne and Twisted that has no public interface, and a check that it is there.

pyproject.toml bounds their versions. After raising a bound, run `bin/test tests/journey/server`.
"""

from journey.server.reactor import reactor  # isort: skip

import inspect
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

from autobahn.websocket.compress import PerMessageDeflate
from daphne.http_protocol import WebRequest
from daphne.server import Server
from daphne.ws_protocol import WebSocketProtocol
from twisted.internet.abstract import FileDescriptor
from twisted.web.http import Request

from journey.errors import SetupError

# Undocumented methods that our subclasses override or call. If one were renamed, a limit could lapse unseen.
_METHODS: dict[type, list[str]] = {
    Server: ["handle_reply", "kill_all_applications", "stop"],
    WebRequest: ["gotLength", "handleContentChunk", "requestReceived", "handle_reply", "handle_exception"],
    WebSocketProtocol: ["serverSend", "dropConnection"],
    FileDescriptor: ["writeSomeData"],
}


def check() -> None:
    """Raises `SetupError` if the installed versions lack something that the server relies on."""
    if missing := ", ".join(_missing()):
        installed = ", ".join(f"{name} {version(name)}" for name in ("daphne", "twisted", "autobahn"))
        raise SetupError(
            f"Journey's server cannot run on {installed}, which lack {missing}. "
            "Install Journey again, to get versions that it supports."
        )


def _missing() -> Iterator[str]:
    for owner, names in _METHODS.items():
        yield from (f"{owner.__name__}.{name}" for name in names if not hasattr(owner, name))
    if "parsePOSTFormSubmission" not in inspect.signature(Request).parameters:
        yield "Request(parsePOSTFormSubmission)"
    # Without this, the limit on an incoming message applies only to its compressed size.
    if "max_output_len" not in inspect.signature(PerMessageDeflate.decompress_message_data).parameters:
        yield "a limit on inflated messages"
    transport = FileDescriptor(reactor)
    buffers = ("dataBuffer", "_tempDataBuffer")
    yield from (f"FileDescriptor.{name}" for name in buffers if not hasattr(transport, name))


class SocketServer(Server):  # type: ignore[misc]
    """Daphne's server, with no endpoint of its own.

    Daphne takes only descriptions of endpoints, and has no setting for its HTTP factory or socket protocol.
    """

    def __init__(self, application: Callable[..., Any], **options: Any) -> None:
        check()
        super().__init__(application, endpoints=["required by Daphne, and dropped below"], **options)
        self.endpoints: list[str] = []

    def use_protocols(self, http_factory: Any, websocket: type, **options: Any) -> None:
        """Call it from `ready_callable`, once Daphne has made its factories."""
        self.http_factory = http_factory
        self.ws_factory.protocol = websocket
        self.ws_factory.setProtocolOptions(**options)


def write_now(transport: Any, data: bytes) -> None:
    """Writes straight to the socket if nothing is buffered, and buffers whatever is left.

    Twisted would first ask the loop to say when the socket is writable, which it nearly always is.
    """
    if not transport.dataBuffer and not transport._tempDataBuffer:
        written = transport.writeSomeData(data)
        data = data[written:] if isinstance(written, int) else data
    if data:
        transport.write(data)
