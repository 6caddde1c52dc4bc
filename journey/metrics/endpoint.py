"""Answers `/metrics` ahead of Django.

A scrape therefore needs no allowed host name, is not sent to HTTPS, and waits for neither a turn among the
requests nor one of their database connections.
"""

import asyncio
import hmac
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.conf import settings

from journey.server.address import Application

PATH = "/metrics"


def with_metrics(application: Application) -> Application:
    token = settings.JOURNEY_METRICS_TOKEN
    return Metrics(application, token) if token else application


class Metrics:
    def __init__(self, application: Application, token: str) -> None:
        from journey.metrics import readings  # Most sites never need prometheus_client.

        self.application, self._token, self._read = application, token.encode(), readings.exposition
        self._thread = ThreadPoolExecutor(1, "metrics")
        self._reading: asyncio.Future[bytes] | None = None

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["path"] != PATH:
            return await self.application(scope, receive, send)
        status, body, extra = await self._answer(scope)
        headers = {
            "content-type": "text/plain; version=0.0.4; charset=utf-8",
            "content-length": str(len(body)),
            "cache-control": "no-store",
            "x-content-type-options": "nosniff",
            **extra,
        }
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": status, "headers": encoded})
        await send({"type": "http.response.body", "body": b"" if scope["method"] == "HEAD" else body})
        return None

    async def _answer(self, scope: dict[str, Any]) -> tuple[int, bytes, dict[str, str]]:
        scheme, _, token = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer" or not hmac.compare_digest(token.strip(), self._token):
            return 401, b"Send JOURNEY_METRICS_TOKEN as a bearer token.\n", {"www-authenticate": "Bearer"}
        if scope["method"] not in {"GET", "HEAD"}:
            return 405, b"Use GET.\n", {"allow": "GET, HEAD"}
        if self._reading is None or self._reading.done():  # Scrapes that overlap share one reading.
            self._reading = asyncio.get_running_loop().run_in_executor(self._thread, self._read)
        return 200, await asyncio.shield(self._reading), {}
