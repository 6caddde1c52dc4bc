import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "journey.settings")
http_application = get_asgi_application()

from chat.routing import websocket_application  # noqa: E402 (it imports models, so Django comes first)
from journey.server.proxies import ForwardedHeaders  # noqa: E402

application = ForwardedHeaders(
    ProtocolTypeRouter({"http": http_application, "websocket": websocket_application})
)
