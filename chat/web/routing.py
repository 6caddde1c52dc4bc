from typing import Any

from channels.routing import URLRouter
from channels.sessions import CookieMiddleware
from django.urls import re_path
from django.urls.converters import UUIDConverter

from chat.web.live.consumer import ConversationConsumer

# Under any prefix, since a project can include the pages anywhere.
SOCKET_PATH = rf"^(?:.*/)?ws/c/(?P<conversation_id>{UUIDConverter.regex})/$"


async def _refuse(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "websocket.close"})


websocket_application = URLRouter(
    [
        re_path(SOCKET_PATH, CookieMiddleware(ConversationConsumer.as_asgi())),
        re_path("", _refuse),  # type: ignore[arg-type]
    ]
)
