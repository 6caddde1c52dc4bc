"""Serves a few requests at a time, with those of people who are already in a conversation first.

The rest wait, and cost no thread or database connection meanwhile. One that cannot be served in time is
told to try again.
"""

from collections.abc import Awaitable, Callable
from io import BytesIO
from typing import Any

from django.conf import settings
from django.core.handlers.asgi import ASGIRequest

from chat.engine.semaphore import NoTurn, PrioritySemaphore
from journey.server.busy import busy

AT_ONCE = 6  # With the threads that serve sockets and runs, these fit in the pool of connections.
BLOCKED_SECONDS = 0.5
MAX_WAITING_REQUESTS = 2000  # Ahead of a request, in one process.
MAX_WAIT_SECONDS = 55  # Proxies and htmx give up after a minute.

_IN_A_CONVERSATION, _UNDER_WAY, _NEW = range(3)

Scope = dict[str, Any]
Application = Callable[..., Awaitable[None]]


class Throttle:
    def __init__(self, application: Application) -> None:
        self.application, self.semaphore = application, PrioritySemaphore(AT_ONCE, BLOCKED_SECONDS)

    async def __call__(self, scope: Scope, receive: Any, send: Any) -> None:
        if scope["path"] == "/healthz":  # A monitor must not take a busy server for a dead one.
            return await self.application(scope, receive, send)
        rank = _rank(scope)
        try:
            if self.semaphore.waiting_before(rank) >= MAX_WAITING_REQUESTS:
                raise NoTurn
            async with self.semaphore.turn(rank, patience=MAX_WAIT_SECONDS):
                await self.application(scope, receive, send)
        except NoTurn:
            await _turn_away(scope, receive, send)


def _rank(scope: Scope) -> int:
    if scope["path"].startswith("/c/"):
        return _IN_A_CONVERSATION
    session = f"{settings.SESSION_COOKIE_NAME}=".encode()
    has_session = any(name == b"cookie" and session in value for name, value in scope["headers"])
    return _UNDER_WAY if has_session or scope["method"] == "POST" else _NEW


async def _turn_away(scope: Scope, receive: Any, send: Any) -> None:
    body = b""
    message: dict[str, Any] = {"more_body": True}
    while message.get("more_body") and len(body) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        message = await receive()
        body += message.get("body", b"")
    response = busy(ASGIRequest(scope, BytesIO(body)))
    headers = [(name.encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})
