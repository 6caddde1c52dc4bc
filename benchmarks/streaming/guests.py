"""A guest who taps through a journey over HTTP and a websocket, and the journeys that they are given."""

import asyncio
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import ClientWebSocketResponse

from benchmarks.streaming.readers import DEFLATE
from tests.support.client import PATIENCE_SECONDS, Client

CARD = re.compile(r'<form id="card-[^>]*? action="([^"]+)"')
CONFIRM = re.compile(r'action="([^"]+/confirm/)".*?name="revision" value="(\d+)"', re.DOTALL)


def colours(count):
    """Returns questions of three options. Every fifth has a condition, which a tap on Green meets."""
    questions = [
        {"key": f"q{n}", "type": "choice", "question": f"Question {n}?", "options": ["Red", "Green", "Blue"]}
        for n in range(count)
    ]
    for n in range(4, count, 5):
        questions[n]["when"] = {"key": f"q{n - 2}", "is": "Green"}
    return questions


class PatientClient(Client):
    """Sends a request again when a 503 says to, as the page does, and counts those."""

    told_to_wait = 0

    async def request(self, method, path, **options):
        while (response := await super().request(method, path, **options)).status == 503:
            PatientClient.told_to_wait += 1
            await asyncio.sleep(int(response.headers["Retry-After"]))
        assert response.status < 400, response
        return response


@dataclass
class Guest:
    client: Client
    socket: ClientWebSocketResponse
    card: str | None  # The address that the open card posts to.
    review: re.Match | None = None

    async def tap(self):
        """Returns when the next card or the review has come."""
        tapped = self.card
        await self._post(tapped, {"selected": "Green"})
        while self.card == tapped:
            frame = await self.socket.receive_str(timeout=PATIENCE_SECONDS)
            if shown := CARD.search(frame):
                self.card = shown[1]
            elif review := CONFIRM.search(frame):
                self.card, self.review = None, review

    async def finish(self):
        while self.card:
            await self.tap()
        await self._post(self.review[1], {"revision": self.review[2]})
        while 'id="finished"' not in await self.socket.receive_str(timeout=PATIENCE_SECONDS):
            pass

    async def _post(self, path, data):
        response = await self.client.post(path, data)
        assert response.status == 204, response


@asynccontextmanager
async def guest_in(url, slug):
    """Opens the journey's link, presses Start, loads the page and opens its socket."""
    async with PatientClient(url) as client:
        page = await client.get(await client.start_interview(slug))
        address = re.search(r'hx-ws:connect="([^"]+)', page.text)[1]
        async with client.http.ws_connect(url + address, compress=DEFLATE) as socket:
            await socket.receive_str(timeout=PATIENCE_SECONDS)
            yield Guest(client, socket, CARD.search(page.text)[1])
