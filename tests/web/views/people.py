"""Browsers without the browser: cookies, CSRF tokens and sockets, against the app in this process."""

import asyncio
import queue
import secrets
import threading
from datetime import timedelta

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.hashers import MD5PasswordHasher
from django.contrib.auth.models import AnonymousUser, Permission, User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client
from django.utils import timezone

from chat.engine import threads
from chat.engine.access.visitors import GUEST_COOKIE, Visitor
from journey.asgi import application

PATIENCE_SECONDS = 15
PASSWORD = "a password"


class Person:
    """CSRF is enforced, and they send a token as a page would."""

    def __init__(self, user=None, *, has_guest_cookie=False, address="127.0.0.1"):
        self.user, self.address = user or AnonymousUser(), address
        self.client = Client(enforce_csrf_checks=True, REMOTE_ADDR=address)
        self.client.cookies["csrftoken"] = secrets.token_hex(16)
        if has_guest_cookie:
            self.client.cookies[GUEST_COOKIE] = secrets.token_urlsafe(32)
        if user:
            self.client.force_login(user)

    @property
    def cookies(self):
        return {name: cookie.value for name, cookie in self.client.cookies.items() if cookie.value}

    @property
    def visitor(self):
        return Visitor.of(self.user, self.cookies, self.address)

    def request(self, method, path, fields=None, *, htmx=False, csrf=True, **options):
        headers = {"HX-Request": "true"} if htmx else {}
        if csrf:
            headers["X-CSRFToken"] = self.cookies["csrftoken"]
        send = getattr(self.client, method.lower())
        return send(path, *([fields] if fields else []), headers=headers, **options)

    def get(self, path, *, htmx=False, **fields):
        return self.request("GET", path, fields, htmx=htmx)

    def post(self, path, *, htmx=False, **fields):
        return self.request("POST", path, fields, htmx=htmx)

    def socket(self, loop, path, **headers):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        return Socket(
            loop, path, {"host": "testserver", "origin": "http://testserver", "cookie": cookie, **headers}
        )


def guest(**options):
    return Person(has_guest_cookie=True, **options)


def signed_in(*permissions, **flags):
    flags.setdefault("password", MD5PasswordHasher().encode(PASSWORD, "a salt that is long enough"))
    user = User.objects.create(username=f"user-{secrets.token_hex(4)}", last_login=timezone.now(), **flags)
    if permissions:
        user.user_permissions.add(*Permission.objects.filter(codename__in=permissions))
    person = Person()
    person.user = user
    person.client.cookies[settings.SESSION_COOKIE_NAME] = _new_session(user).session_key
    return person


def _new_session(user):
    """What `force_login` leaves, in one query where that takes a dozen."""
    contents = {
        SESSION_KEY: str(user.pk),
        BACKEND_SESSION_KEY: settings.AUTHENTICATION_BACKENDS[0],
        HASH_SESSION_KEY: user.get_session_auth_hash(),
    }
    return Session.objects.create(
        session_key=secrets.token_hex(16),
        session_data=SessionStore().encode(contents),
        expire_date=timezone.now() + timedelta(seconds=settings.SESSION_COOKIE_AGE),
    )


def database_state(without=()):
    """A digest of each table, to show that a request changed nothing."""
    digests = (
        f"SELECT '{table}', md5(string_agg(row::text, '' ORDER BY row::text)) FROM {table} row"
        for table in connection.introspection.table_names()
        if table not in without
    )
    with connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(digests))
        return dict(cursor.fetchall())


def _let_queries_finish():
    """A cancelled task's query runs on in its thread, and could deadlock with the flush after a test."""
    all_free = threading.Barrier(threads._threads._max_workers + 1, timeout=PATIENCE_SECONDS)
    for _ in range(all_free.parties - 1):
        threads._threads.submit(all_free.wait)
    all_free.wait()


class Socket:
    """The ASGI application's end of a websocket. `text` is all that has been read from it."""

    def __init__(self, loop, path, headers):
        path, _, query = path.partition("?")
        scope = {
            "type": "websocket",
            "path": path,
            "query_string": query.encode(),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items() if value],
        }
        self.text, self.close_code = "", None
        self._loop, self._incoming, self._outgoing = loop, asyncio.Queue(), queue.Queue()
        self._incoming.put_nowait({"type": "websocket.connect"})
        self._running = asyncio.run_coroutine_threadsafe(
            application(scope, self._incoming.get, self._put), loop
        )
        self.is_accepted = self._next()["type"] == "websocket.accept"

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.send(type="websocket.disconnect", code=1000)
        self._running.result(PATIENCE_SECONDS)
        _let_queries_finish()

    def send(self, **message):
        self._loop.call_soon_threadsafe(self._incoming.put_nowait, message)

    def read_until(self, words):
        while words not in self.text:
            assert self.close_code is None, f"The socket closed with {self.close_code}"
            self._next()

    def read_to_end(self):
        """Returns the close code."""
        while self.close_code is None:
            self._next()
        return self.close_code

    async def _put(self, message):
        self._outgoing.put(message)

    def _next(self):
        message = self._outgoing.get(timeout=PATIENCE_SECONDS)
        self.text += message.get("text", "")
        if message["type"] == "websocket.close":
            self.close_code = message.get("code", 1000)
        return message
