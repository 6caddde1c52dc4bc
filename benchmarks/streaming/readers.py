"""One person for each kind of server: `connect`, `ask`, `close`, and then what they saw and when.

While a reply streams, a reader only notes what arrives. Making sense of it would slow the server beside it.
"""

import html
import json
import re
import time
import uuid
from bisect import bisect_right
from functools import cache
from itertools import accumulate

import aiohttp

from chat.web.live.markdown import render
from tests.support.dom import parse

DEFLATE = 15  # As a browser offers it.


class Reader:
    def __init__(self, http, url):
        self.http, self.url = http, url
        self.arrivals = []  # Each is a time and what came.

    async def connect(self):
        pass

    async def close(self):
        pass

    def note(self, data):
        self.arrivals.append((time.monotonic(), data))

    def texts(self):
        return [data for _, data in self.arrivals]

    def is_intact(self, deltas):
        return "".join(self.texts()) == "".join(deltas)

    def progress(self, deltas):
        """For each arrival, its time and how many deltas could then be read."""
        ends = list(accumulate(map(len, deltas)))
        lengths = accumulate(map(len, self.texts()))
        return [(at, bisect_right(ends, n)) for (at, _), n in zip(self.arrivals, lengths, strict=True)]


class PlainReader(Reader):
    async def ask(self, text):
        message = {"id": "1", "role": "user", "parts": [{"type": "text", "text": text}]}
        async with self.http.post(self.url, json={"messages": [message]}) as response:
            await self.read(response.content)

    async def read(self, body):
        async for data in body.iter_any():
            self.note(data.decode())


class VercelReader(PlainReader):
    async def read(self, body):
        async for line in body:
            if b"text-delta" in line:
                self.note(line)

    def texts(self):
        return [json.loads(line.removeprefix(b"data:"))["delta"] for _, line in self.arrivals]


class ChainlitReader(Reader):
    """Speaks just enough Socket.IO: 40 joins, 42 is an event, 2 is a ping and 3 its answer."""

    async def connect(self):
        url = f"{self.url}/ws/socket.io/?EIO=4&transport=websocket"
        self.socket = await self.http.ws_connect(url, compress=DEFLATE)
        await self.socket.receive()
        session = {"sessionId": str(uuid.uuid4()), "clientType": "webapp", "userEnv": "{}"}
        await self.socket.send_str("40" + json.dumps(session))
        await self.socket.receive()
        await self.socket.send_str('42["connection_successful"]')

    async def ask(self, text):
        message = {"id": str(uuid.uuid4()), "type": "user_message", "name": "", "output": text}
        message["createdAt"] = "2026-01-01T00:00:00Z"
        await self.socket.send_str("42" + json.dumps(["client_message", {"message": message}]))
        async for frame in self.socket:
            if frame.data == "2":
                await self.socket.send_str("3")
            elif frame.data.startswith('42["stream_'):
                self.note(frame.data)
            elif self.arrivals and frame.data.startswith('42["task_end'):
                return

    async def close(self):
        await self.socket.close()

    def texts(self):
        events = [json.loads(frame[2:])[1] for _, frame in self.arrivals]
        return [event.get("token", event.get("output")) for event in events]


class JourneyReader(Reader):
    """A signed-in person on the page of a chat with the assistant. It waits for the stored reply."""

    signs_in = True
    when_stored = "/regenerate/"  # Only a stored reply has that button.

    def __init__(self, client, path=None):
        super().__init__(client.http, client.url)
        self.client, self.path = client, path

    async def start(self):
        return await self.client.start_chat()

    async def connect(self):
        self.path = self.path or await self.start()
        self.html = (await self.client.get(self.path)).text
        address = re.search(r'hx-ws:connect="([^"]+)', self.html)[1]
        self.socket = await self.http.ws_connect(self.url + address, compress=DEFLATE)
        await self.socket.receive()

    async def ask(self, text):
        await self.client.send(self.path, text)
        async for frame in self.socket:
            assert frame.type is aiohttp.WSMsgType.TEXT, frame
            self.note(frame.data)
            if self.when_stored in frame.data:
                return

    async def close(self):
        await self.socket.close()

    def is_intact(self, deltas):
        """Both as it was streamed and as it was stored."""
        whole = _letters(render("".join(deltas)))
        *_, streamed, stored = ["", "", *(letters for _, letters in self._replies())]
        return stored == whole and whole.startswith(streamed) and len(streamed) > 0.8 * len(whole)

    def progress(self, deltas):
        counts = _deltas_by_letters(tuple(deltas))
        return [(at, counts[letters]) for at, letters in self._replies() if letters]

    def _replies(self):
        depth = max(map(int, re.findall(r'data-depth="(\d+)"', self.html)), default=-1) + 2
        page = parse(f'<div id="messages"><div data-depth="{depth - 1}"></div></div>')
        for at, frame in self.arrivals:
            page.apply(frame)
            reply = page.find(f"#p{depth}-0")
            yield at, re.sub(r"\W", "", reply.text) if reply else ""


class InterviewReader(JourneyReader):
    """A guest who types an answer, and waits until it is stored and the next question has its card."""

    signs_in = False
    when_stored = 'data-asks="q1"'

    async def start(self):
        return await self.client.start_interview("story")


def _letters(markup):
    return re.sub(r"\W", "", html.unescape(re.sub(r"<[^>]*>", "", markup)))


@cache
def _deltas_by_letters(deltas):
    """The fewest that show as those letters, so a delta that is only markup waits for the next word."""
    counts = {}
    for count, text in enumerate(accumulate(deltas), start=1):
        counts.setdefault(_letters(render(text)), count)
    return counts | {_letters(render("".join(deltas))): len(deltas)}
