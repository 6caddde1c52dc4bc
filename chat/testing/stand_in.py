"""The Messages API on a loopback port, for the real SDK to talk to."""

import asyncio
import json
import socket
import threading
from concurrent.futures import Future
from contextlib import aclosing
from typing import Self

from aiohttp import web

from chat.testing.checker import check_request
from chat.testing.content import Json
from chat.testing.playback import Playback, error_response
from chat.testing.prompt import Prompt
from chat.testing.rejection import Rejected, require
from chat.testing.script import Script, Scripted
from chat.testing.signals import Signal
from chat.testing.turns import Drop, HttpError, Stall

API_VERSION = "2026-10-21"
_MAX_REQUEST_BYTES = 32 * 1024 * 1024


class StandIn(Scripted):
    """A scripted Messages API server, which runs in a thread of its own while its `with` block lasts.

    `split_bytes` cuts the stream into writes of at most that size, wherever they fall.
    """

    api_key = "stand-in-key"

    def __init__(self, *script: Script, split_bytes: int = 0, prose_as_thinking: bool = False) -> None:
        super().__init__(*script, prose_as_thinking=prose_as_thinking)
        self.split_bytes = split_bytes
        self.url = ""
        self.requests: list[Json] = []  # Every body, refused or not.
        self.prompts: list[Prompt] = []  # Those that were accepted, as a script sees them.

    def __enter__(self) -> Self:
        listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._closing = Signal()
        started: Future[None] = Future()
        serving = self._serve(listener, started)
        self._thread = threading.Thread(target=asyncio.run, args=[serving], name="stand-in", daemon=True)
        self._thread.start()
        started.result(timeout=30)
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._thread.join()

    def reset(self, *script: Script) -> None:
        """Forgets the script, the options and all that was recorded, so that tests can share a server."""
        self._begin(script)
        self.requests, self.prompts = [], []
        self.split_bytes, self.prose_as_thinking = 0, False

    async def _serve(self, listener: socket.socket, started: Future[None]) -> None:
        app = web.Application(client_max_size=_MAX_REQUEST_BYTES)
        app.add_routes(self._routes())
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=1024).start()
        started.set_result(None)
        await self._closing.happened()
        await runner.cleanup()

    def _routes(self) -> list[web.RouteDef]:
        return [web.post("/v1/messages", self._messages), web.get("/v1/models/{id}", self._model)]

    async def _model(self, request: web.Request) -> web.Response:
        try:
            self._check_headers(request)
        except Rejected as rejection:
            return self._refuse(rejection)
        name = request.match_info["id"]
        facts = {"display_name": name, "lifecycle": "active", "created_at": "2026-01-01T00:00:00Z"}
        return web.json_response({"type": "model", "id": name, **facts})

    async def _messages(self, request: web.Request) -> web.StreamResponse:
        hung_up = self.hung_up  # A reply that outlives a reset must not signal to the next test.
        try:
            return await self._respond(request, self._accept(request, await request.read()))
        except Rejected as rejection:
            return self._refuse(rejection)
        except ConnectionError:
            hung_up.set()
            return web.Response()
        except asyncio.CancelledError:
            if not self._closing:
                hung_up.set()
            raise

    def _accept(self, request: web.Request, content: bytes) -> Playback:
        try:
            body = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise Rejected(f"The request body is not valid JSON: {error}") from None
        self.requests.append(body)
        self._check_headers(request)
        check_request(body)
        require(body.get("stream"), "stream", "the stand-in only streams")
        prompt = Prompt.from_body(body)
        self.prompts.append(prompt)
        return self._answer(body, prompt)

    def _check_headers(self, request: web.Request) -> None:
        if request.headers.get("authorization") != f"Bearer {self.api_key}":
            raise Rejected("Invalid API key.", status=401)
        version = request.headers.get("anthropic-version")
        require(version == API_VERSION, "anthropic-version", f"must be {API_VERSION}, not {version}")

    def _refuse(self, rejection: Rejected) -> web.Response:
        self.rejections.append(str(rejection))
        return _failure(rejection.response)

    async def _respond(self, request: web.Request, playback: Playback) -> web.StreamResponse:
        response = web.StreamResponse(headers={"content-type": "text/event-stream; charset=utf-8"})
        async with aclosing(playback.play()) as events:
            async for event in events:
                if isinstance(event, dict):
                    await response.prepare(request)
                    await self._write(response, event)
                elif isinstance(event, HttpError):
                    return _failure(event)
                elif isinstance(event, Stall):
                    await asyncio.Event().wait()
                elif isinstance(event, Drop) and request.transport:
                    request.transport.close()
        return response

    async def _write(self, response: web.StreamResponse, event: Json) -> None:
        await self._send(
            response, f"event: {event['type']}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n"
        )

    async def _send(self, response: web.StreamResponse, text: str) -> None:
        data = text.encode(errors="backslashreplace")  # A lone surrogate becomes its JSON escape.
        size = self.split_bytes or len(data)
        for start in range(0, len(data), size):
            await response.write(data[start : start + size])
            if self.split_bytes:
                await asyncio.sleep(0)


def _failure(error: HttpError) -> web.Response:
    body, headers = error_response(error)
    return web.json_response(body, status=error.status, headers=headers)
