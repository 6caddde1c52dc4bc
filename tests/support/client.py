"""A person without a browser: HTTP and websockets against a real server, as a guest or signed in.

async with Client(server.url) as client:
    path = await client.start_interview()
    tab = await client.open(path)
    await client.send(path, "Acme")
    await tab.until(lambda: len(tab.replies) == 2)
"""

import asyncio
import copy
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import aiohttp
from django.contrib.auth.hashers import PBKDF2PasswordHasher

from tests.support.dom import parse

PASSWORD = "a long way round"
PATIENCE_SECONDS = 60


def add_user(server, username):
    """Puts a user with `PASSWORD` in the server's database."""
    server.query(
        """INSERT INTO auth_user (username, password, first_name, last_name, email, is_superuser, is_staff,
        is_active, date_joined) VALUES (%s, %s, '', '', '', false, false, true, now())""",
        username,
        PBKDF2PasswordHasher().encode(PASSWORD, "salt", iterations=1),
    )
    return username


async def until(condition, what="the condition", seconds=PATIENCE_SECONDS):
    """Polls until `condition()` gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what() if callable(what) else what}"
        await asyncio.sleep(0.02)
    return result


@dataclass
class Response:
    status: int
    headers: dict
    text: str


class Client:
    """One browser's cookies. Keyword arguments go to aiohttp's connector. Redirects are not followed."""

    def __init__(self, url, **options):
        self.url = url
        self.http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, **options),
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=10, sock_read=PATIENCE_SECONDS),
        )
        self._tabs = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        await asyncio.gather(*(tab.close() for tab in self._tabs))
        await self.http.close()

    def at(self, url):
        """The same person, reaching another server."""
        other = copy.copy(self)
        other.url = url
        return other

    async def request(self, method, path, **options):
        async with self.http.request(method, self.url + path, allow_redirects=False, **options) as response:
            return Response(response.status, response.headers, await response.text())

    async def get(self, path, **options):
        return await self.request("GET", path, **options)

    async def post(self, path, data=None, *, htmx=True, headers=None):
        """Sends the CSRF token that an earlier page has set."""
        token = next((cookie.value for cookie in self.http.cookie_jar if cookie.key == "csrftoken"), "")
        usual = {"X-CSRFToken": token, "Origin": self.url, **({"HX-Request": "true"} if htmx else {})}
        return await self.request("POST", path, data=data or {}, headers={**usual, **(headers or {})})

    async def sign_in(self, username, password=PASSWORD):
        await self.get("/accounts/login/")
        await self._redirected("/accounts/login/", {"username": username, "password": password})

    async def start_interview(self, slug="onboarding"):
        """The conversation's path."""
        await self.get(f"/j/{slug}/")
        return await self._redirected(f"/j/{slug}/")

    async def start_chat(self, agent="assistant"):
        return await self._redirected(f"/new/{agent}/")

    async def send(self, path, text, key=None):
        response = await self.post(f"{path}messages/", {"text": text, "key": key or uuid.uuid4().hex})
        assert response.status == 204, response

    async def stop(self, path):
        response = await self.post(f"{path}stop/")
        assert response.status == 204, response

    async def load(self, path):
        """The conversation's page, with no socket."""
        response = await self.get(path)
        assert response.status == 200, response
        return Tab(self, response.text)

    async def open(self, path, **options):
        """The conversation's page, kept live. Keyword arguments go to aiohttp's `ws_connect`."""
        tab = await self.load(path)
        self._tabs.append(tab)
        await tab.connect(**options)
        return tab

    async def _redirected(self, path, data=None):
        response = await self.post(path, data, htmx=False)
        assert response.status == 302, response
        return response.headers["Location"]


class Tab:
    """A page that applies its socket's frames, and reconnects (to `client.url`) when the socket closes."""

    def __init__(self, client, html):
        self.client, self.page = client, parse(html)
        self.socket = None
        self.connections = 0
        self.frames = []
        self.seen = []  # The last reply, after each frame.
        self._following = None

    @cached_property
    def replies(self):
        """The prose of each of the agent's messages that has any."""
        messages = self.page.find("#messages").all(".assistant")
        prose = [" ".join(p.text for p in message.children if p._matches(".prose")) for message in messages]
        return [text for text in prose if text]

    @property
    def said(self):
        return [bubble.text for bubble in self.page.all(".bubble")]

    @cached_property
    def is_working(self):
        return self.page.find(".working") is not None

    @property
    def socket_path(self):
        paths = (element.attributes.get("hx-ws:connect") for element in self.page.all("div"))
        return next(filter(None, paths))

    async def until(self, condition, seconds=PATIENCE_SECONDS):
        def check():
            if self._following.done():
                self._following.result()
            return condition()

        return await until(check, lambda: f"a page that now reads {self.page.find('main').text!r}", seconds)

    async def shows(self, *replies, working=False, seconds=PATIENCE_SECONDS):
        await self.until(lambda: (self.replies, self.is_working) == (list(replies), working), seconds)

    async def connect(self, **options):
        self._following = asyncio.create_task(self._follow(options))
        await self.until(lambda: self.connections)

    async def close(self):
        self._following.cancel()
        with suppress(asyncio.CancelledError):
            await self._following

    async def _follow(self, options):
        while True:
            with suppress(aiohttp.ClientError, OSError):
                url = self.client.url + self.socket_path
                async with self.client.http.ws_connect(url, origin=self.client.url, **options) as self.socket:
                    self.connections += 1
                    async for message in self.socket:
                        if message.type is aiohttp.WSMsgType.TEXT:
                            self.receive(message.data)
            await asyncio.sleep(0.2)

    def receive(self, frame):
        self.frames.append(frame)
        self.page.apply(frame)
        for name in ["replies", "is_working"]:  # Kept between frames, as many tabs poll them.
            vars(self).pop(name, None)
        self.seen += self.replies[-1:]
