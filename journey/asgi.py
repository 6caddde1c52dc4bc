import os

import django
from channels.routing import ProtocolTypeRouter

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "journey.settings")
django.setup(set_prefix=False)

from chat.web.routing import websocket_application  # noqa: E402 (it imports models, so Django comes first)
from journey.metrics.endpoint import with_metrics  # noqa: E402
from journey.server import static_files  # noqa: E402
from journey.server.handler import Handler  # noqa: E402
from journey.server.proxies import ForwardedHeaders  # noqa: E402
from journey.server.throttle import Throttle  # noqa: E402

application = ForwardedHeaders(
    ProtocolTypeRouter(
        {"http": with_metrics(static_files.serve(Throttle(Handler()))), "websocket": websocket_application}
    )
)
