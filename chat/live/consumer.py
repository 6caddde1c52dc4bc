import asyncio
import logging
from collections import Counter
from contextlib import aclosing
from typing import Any
from urllib.parse import parse_qs
from uuid import UUID

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.db import InterfaceError, OperationalError

from chat.conversation.database import in_database
from chat.conversation.errors import NotFound
from chat.conversation.visitors import Visitor
from chat.live.feed import Feed
from chat.live.page import open_page

logger = logging.getLogger(__name__)

MAX_SOCKETS = 20  # For one conversation, in one process.
TRY_AGAIN, GONE, TOO_MANY = 4000, 4404, 4429

_open_sockets: Counter[UUID] = Counter()


class ConversationConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    """Only sends. Whatever a person does arrives as a POST."""

    channel_layer_alias = None  # The hub does the fan-out.
    following: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        conversation_id = self.scope["url_route"]["kwargs"]["conversation_id"]
        visitor = Visitor.of(self.scope["user"], self.scope["cookies"])
        if not self._is_same_origin() or not await in_database(_may_read, visitor, conversation_id):
            await self.close()
            return
        await self.accept()
        after = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", [""])[0]
        revision = int(after) if after.isdecimal() and len(after) < 18 else 0
        self.following = asyncio.create_task(self._follow(Feed(visitor, conversation_id, revision)))

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:  # Not in `disconnect`, which a server that gives up on a socket never calls.
            if self.following:
                self.following.cancel()

    async def _follow(self, feed: Feed) -> None:
        _open_sockets[feed.conversation_id] += 1
        try:
            if _open_sockets[feed.conversation_id] > MAX_SOCKETS:
                await self.close(TOO_MANY)
                return
            async with aclosing(feed.frames()) as frames:
                async for frame in frames:
                    await self.send(text_data=frame)
        except NotFound:
            await self.close(GONE)
        except Exception as error:
            if not isinstance(error, OperationalError | InterfaceError):
                logger.exception("A socket failed")
            await self.close(TRY_AGAIN)
        finally:
            _open_sockets[feed.conversation_id] -= 1
            if not _open_sockets[feed.conversation_id]:
                del _open_sockets[feed.conversation_id]

    def _is_same_origin(self) -> bool:
        """Browsers send cookies with a socket from any site, but always name that site."""
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        origin = headers.get(b"origin")
        if origin is None or origin in settings.CSRF_TRUSTED_ORIGINS:
            return True
        return origin.partition("://")[2] == headers.get(b"host")


def _may_read(visitor: Visitor, conversation_id: UUID) -> bool:
    try:
        with open_page(visitor, conversation_id):
            return True
    except NotFound:
        return False
