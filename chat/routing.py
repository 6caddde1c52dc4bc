from typing import Any

from channels.auth import AuthMiddlewareStack
from channels.routing import URLRouter
from django.urls import path, re_path

from chat.live.consumer import ConversationConsumer


async def _refuse(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "websocket.close"})


websocket_application = URLRouter(
    [
        path("ws/c/<uuid:conversation_id>/", AuthMiddlewareStack(ConversationConsumer.as_asgi())),
        re_path("", _refuse),
    ]
)
