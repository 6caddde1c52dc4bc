"""Who goes first in a rush, and what is said to those for whom there is no room."""

import asyncio

import pytest
from asgiref.testing import ApplicationCommunicator
from django.db import OperationalError
from psycopg_pool import PoolTimeout

from journey.server import throttle
from journey.server.busy import server_error
from tests.support.dom import parse

HEADERS = {
    "host": "localhost",
    "origin": "http://localhost",
    "content-type": "application/x-www-form-urlencoded",
}


class Site:
    """An application that holds every request until it is opened."""

    def __init__(self):
        self.requests, self.served, self.opened = [], [], asyncio.Event()
        self.throttle = throttle.Throttle(self.application)

    async def application(self, scope, receive, send):
        self.served.append(f"{scope['method']} {scope['path']}")
        await self.opened.wait()
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def request(self, method, path, body=b"", **headers):
        pairs = [
            (name.replace("_", "-").encode(), value.encode()) for name, value in (HEADERS | headers).items()
        ]
        scope = {"type": "http", "method": method, "path": path, "headers": pairs, "query_string": b""}
        request = ApplicationCommunicator(self.throttle, scope)
        self.requests.append(request)  # Or it would be stopped as garbage.
        await request.send_input({"type": "http.request", "body": body})
        await asyncio.sleep(0)
        return request


@pytest.fixture
async def full(monkeypatch):
    """A site that is serving all that it can, with room for one to wait."""
    for name, value in {"AT_ONCE": 1, "BLOCKED_SECONDS": 60, "MAX_WAITING_REQUESTS": 1}.items():
        monkeypatch.setattr(throttle, name, value)
    site = Site()
    await site.request("GET", "/first/")
    yield site
    site.opened.set()
    await asyncio.sleep(0.01)


async def turned_away(request):
    start, body = await request.receive_output(10), await request.receive_output(10)
    headers = {name.decode(): value.decode() for name, value in start["headers"]}
    assert start["status"] == 503 and 5 <= int(headers["Retry-After"]) <= 15
    return body["body"].decode()


async def test_those_in_a_conversation_go_first_and_find_room_when_others_do_not(full):
    requests = [
        await full.request(*line.split()) for line in ["GET /j/a/", "POST /j/a/", "POST /c/1/calls/x/"]
    ]
    page = await turned_away(await full.request("GET", "/j/b/", accept_language="es"))
    await full.request("GET", "/healthz")
    full.opened.set()

    assert [(await request.receive_output(10))["status"] for request in requests] == [200, 200, 200]
    assert full.served[1:] == ["GET /healthz", "POST /c/1/calls/x/", "POST /j/a/", "GET /j/a/"]
    assert 'http-equiv="refresh"' in page and "El servidor está ocupado" in page


async def test_a_form_that_waited_too_long_is_kept_in_a_page_that_sends_it_again(full, monkeypatch):
    monkeypatch.setattr(throttle, "MAX_WAIT_SECONDS", 0.01)

    page = parse(await turned_away(await full.request("POST", "/c/1/messages/", b"text=%22%3Cb%3E&key=1")))

    fields = {
        field.attributes["name"]: field.attributes["value"] for field in page.find("#again").all("input")
    }
    assert fields == {"text": '"<b>', "key": "1"}
    assert full.served == ["GET /first/"]


@pytest.mark.parametrize(
    ("body", "headers"), [(b"password=secret", {}), (b"text=secret", {"origin": "https://elsewhere.example"})]
)
async def test_a_password_and_another_sites_form_are_not_put_in_the_page(body, headers, full, monkeypatch):
    monkeypatch.setattr(throttle, "MAX_WAIT_SECONDS", 0.01)

    page = await turned_away(await full.request("POST", "/c/1/", body, **headers))

    assert "secret" not in page and "Please go back" in page


async def test_a_client_of_the_api_is_told_in_json(full, monkeypatch):
    monkeypatch.setattr(throttle, "MAX_WAIT_SECONDS", 0.01)

    assert (await turned_away(await full.request("POST", "/api/chat", b"{}"))).startswith('{"error": ')


@pytest.mark.parametrize(("cause", "status"), [(PoolTimeout(), 503), (None, 500)])
def test_only_a_request_that_found_no_connection_may_be_sent_again(cause, status, rf):
    try:
        raise OperationalError from cause
    except OperationalError:
        assert server_error(rf.get("/")).status_code == status
