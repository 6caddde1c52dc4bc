"""The address that the server listens on, and the host names that it answers to."""

import errno
import socket
from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings

from journey.errors import SetupError

Application = Callable[[dict[str, Any], Any, Any], Awaitable[None]]
EVERY_INTERFACE = {"0.0.0.0", "::"}


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise SetupError(f"--port must be between 0 and 65535, not {port}.")
    try:
        # IPv4 first: for a name with both, that is the one that every client can reach.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server(address, family=family, backlog=2048)
    except UnicodeError:
        raise SetupError(f"Cannot listen on {host}: that is not a host name.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {port} is already in use on {host}. Choose another with --port."
            ) from None
        cause = str(error.strerror).partition(" (")[0]
        raise SetupError(f"Cannot listen on {_in_url(host)}:{port}: {cause}.") from None
    # Connections inherit this. Without it, a small frame can wait 40 ms for the last one's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url(host: str, port: int) -> str:
    return f"http://{_in_url({'0.0.0.0': '127.0.0.1', '::': '::1'}.get(host, host))}:{port}"


def answer_to(host: str, application: Application) -> Application:
    """Adds the listening host to `ALLOWED_HOSTS`, and returns the application to serve.

    For a host that means every interface, it adds this machine's name and addresses too.
    """
    _allow(host)
    if host not in EVERY_INTERFACE:
        return application
    _allow(socket.gethostname())
    _allow(f"{socket.gethostname()}.local")

    # There is no portable list of a machine's addresses, but each connection shows the one that it reached.
    async def learn_address(scope: dict[str, Any], receive: Any, send: Any) -> None:
        _allow(scope["server"][0])
        await application(scope, receive, send)

    return learn_address


def _allow(host: str) -> None:
    if _in_url(host) not in settings.ALLOWED_HOSTS:
        settings.ALLOWED_HOSTS.append(_in_url(host))


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
