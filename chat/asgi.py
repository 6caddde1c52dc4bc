"""Adds the chat's sockets and worker to a project's ASGI application. See docs/developers/projects.md."""

import asyncio
import contextvars
import re
from typing import Any

from django.core.handlers.asgi import ASGIHandler
from django.utils.crypto import salted_hmac

__all__ = ["ChatApplication"]


class ChatApplication:
    is_in_use = False  # For the system check, which cannot see through other wrappers.

    def __init__(self, application: Any) -> None:
        ChatApplication.is_in_use = True
        self.application = application
        self._working: asyncio.Task[None] | None = None

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        from chat.web import (
            routing,  # It imports models, which Django may not have set up when this is built.
        )

        # Daphne sends no startup event, so the first connection starts the worker.
        if self._working is None:
            self._working = asyncio.create_task(_work(), context=contextvars.Context())
        takes_no_sockets = isinstance(self.application, ASGIHandler)
        if scope["type"] == "websocket" and (
            takes_no_sockets or re.match(routing.SOCKET_PATH, scope["path"])
        ):
            await routing.websocket_application(scope, receive, send)
        else:
            await self.application(scope, receive, send)


async def _work() -> None:
    from chat.engine.runs.worker import relayed, work

    async with relayed(deployment=salted_hmac("relay", "", algorithm="sha256").hexdigest()[:16]):
        await work()
