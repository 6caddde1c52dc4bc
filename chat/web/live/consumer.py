"""The websocket that keeps a conversation's page up to date."""

import asyncio
import logging
from contextlib import aclosing
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import InterfaceError, OperationalError

from chat.engine.access.visitors import usable_cookies
from chat.engine.core.text import whole_number
from chat.engine.errors import NotFound
from chat.engine.threads import in_database_for_socket
from chat.web.live.access import Access
from chat.web.live.feed import Feed

logger = logging.getLogger(__name__)

MAX_SOCKETS = 20  # For one conversation, in one process.
TRY_AGAIN, GONE, TOO_MANY = 4000, 4404, 4429

_sockets: dict[UUID, set["ConversationConsumer"]] = {}


class ConversationConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    """Sends a conversation's updates to one page. It only sends: what a person does arrives as a POST."""

    channel_layer_alias = None  # The hub does the fan-out.
    following: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        self.conversation_id = UUID(self.scope["url_route"]["kwargs"]["conversation_id"])
        self.recheck_requested = asyncio.Event()
        after = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", [""])[0]
        if not self._is_same_origin():
            await self.close()
            return
        try:
            self.access = await in_database_for_socket(
                Access, usable_cookies(self.scope["cookies"]), self.conversation_id
            )
        except (NotFound, OperationalError, InterfaceError) as error:
            # A page cannot see why a handshake failed and would retry for ever, so give it a close code.
            if after:
                await self.accept()
            await self.close(_close_code(error))
            return
        await self.accept()
        revision = whole_number(after) or 0
        self.following = asyncio.create_task(self._follow(Feed(self.access, revision)))

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:  # Not in `disconnect`, which a server that gives up on a socket never calls.
            if self.following:
                self.following.cancel()

    async def _follow(self, feed: Feed) -> None:
        peers = _sockets.setdefault(self.conversation_id, set())
        if len(peers) >= MAX_SOCKETS:
            await self.close(TOO_MANY)
            return
        peers.add(self)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._send_frames(feed))
                tasks.create_task(self._recheck_on_request())
        except ExceptionGroup as errors:
            await self.close(_close_code(errors.exceptions[0]))
        finally:
            peers.remove(self)
            if not peers:
                del _sockets[self.conversation_id]

    async def _send_frames(self, feed: Feed) -> None:
        async with aclosing(feed.frames()) as frames:
            async for frame in frames:
                await self.base_send({"type": "websocket.send", "text": frame})

    async def _recheck_on_request(self) -> None:
        while await self.recheck_requested.wait():
            self.recheck_requested.clear()
            await in_database_for_socket(self.access.check)

    def _is_same_origin(self) -> bool:
        """Returns whether the handshake's Origin is this site, a trusted origin, or absent.

        Browsers send cookies with a socket from any site, but always name that site.
        """
        headers: dict[bytes, str] = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        origin = headers.get(b"origin")
        if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
            return True
        schemes = ["https"] if settings.SESSION_COOKIE_SECURE else ["https", "http"]
        return any(origin == f"{scheme}://{headers.get(b'host')}" for scheme in schemes)


def recheck_session(session_key: str) -> None:
    """Makes this process's sockets for that session check their access at once. Any thread may call it."""
    for peers in list(_sockets.values()):
        for socket in list(peers):
            if socket.following and socket.access.session_key == session_key:
                socket.following.get_loop().call_soon_threadsafe(socket.recheck_requested.set)


def _close_code(error: Exception) -> int:
    if isinstance(error, NotFound):
        return GONE
    if not isinstance(error, OperationalError | InterfaceError):
        logger.error("A socket failed", exc_info=error)
    return TRY_AGAIN
