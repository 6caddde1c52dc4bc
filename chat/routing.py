from typing import Any

from channels.routing import URLRouter
from channels.sessions import CookieMiddleware
from django.urls import path, re_path

from chat.live.consumer import ConversationConsumer


async def _refuse(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "websocket.close"})


websocket_application = URLRouter(
    [
        path("ws/c/<uuid:conversation_id>/", CookieMiddleware(ConversationConsumer.as_asgi())),
        re_path("", _refuse),  # type: ignore[arg-type]
    ]
)
