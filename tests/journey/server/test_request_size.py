import http.client
from urllib.parse import urlencode

import pytest
from django.conf import settings

from journey.server.middleware import POLICY

MEGABYTE = 1024 * 1024
FORM, FORM_LIMIT = "application/x-www-form-urlencoded", settings.DATA_UPLOAD_MAX_MEMORY_SIZE
UPLOAD, UPLOAD_LIMIT = "multipart/form-data; boundary=edge", FORM_LIMIT + 50 * MEGABYTE
TOKEN = "a" * 32
CSRF = {"Cookie": f"csrftoken={TOKEN}", "X-CSRFToken": TOKEN}


@pytest.fixture
def connection(shared_server):
    connection = http.client.HTTPConnection("127.0.0.1", shared_server.port, timeout=30)
    yield connection
    connection.close()
    assert "Traceback" not in shared_server.output


def announce(connection, headers):
    """Sends the head of a Start, and none of its body."""
    connection.putrequest("POST", "/j/onboarding/")
    for name, value in {**CSRF, **headers}.items():
        connection.putheader(name, value)
    connection.endheaders()


def post(connection, body, content_type):
    connection.request("POST", "/j/onboarding/", body, {**CSRF, "Content-Type": content_type})
    response = connection.getresponse()
    response.read()
    return response.status


@pytest.mark.parametrize(
    ("content_type", "limit", "words"),
    [
        (FORM, FORM_LIMIT, "2.5 MB"),
        ("application/json", FORM_LIMIT, "2.5 MB"),
        (UPLOAD, UPLOAD_LIMIT, "52.5 MB"),
    ],
)
def test_a_length_over_the_limit_is_refused_before_any_of_the_body(content_type, limit, words, connection):
    announce(connection, {"Content-Type": content_type, "Content-Length": limit + 1})
    response = connection.getresponse()
    assert (response.status, response.headers["Content-Security-Policy"]) == (413, POLICY)
    assert f"the limit is {words}. Please go back" in response.read().decode()


def test_htmx_gets_a_fragment_that_it_can_show(connection):
    announce(connection, {"Content-Length": 10**15, "HX-Request": "true"})
    response = connection.getresponse()
    assert (response.status, response.headers["X-Refusal"]) == (413, "1")
    assert response.read().startswith(b'<hx-partial hx-target="#problem"')


def test_a_chunked_body_is_refused_while_it_is_still_arriving(connection):
    announce(connection, {"Content-Type": FORM, "Transfer-Encoding": "chunked"})
    for _ in range(3):
        connection.send(b"100000\r\n" + b"a" * MEGABYTE + b"\r\n")
    assert connection.getresponse().status == 413


def test_a_client_that_asks_first_is_not_invited_to_send(connection):
    announce(connection, {"Content-Length": FORM_LIMIT + 1, "Expect": "100-continue"})
    connection.send(b"a" * (FORM_LIMIT + 1))  # So that the server hangs up without lingering.
    received = connection.sock.makefile("rb").read()
    assert received.startswith(b"HTTP/1.1 413")
    assert b"100 Continue" not in received


@pytest.mark.parametrize("as_body", [bytes, lambda body: iter([body])], ids=["with a length", "chunked"])
def test_a_client_that_sends_it_all_before_reading_gets_the_refusal_and_nothing_happens(
    as_body, connection, shared_server
):
    before = shared_server.query("SELECT count(*) FROM chat_conversation")
    assert post(connection, as_body(b"a" * 20 * MEGABYTE), FORM) == 413
    assert shared_server.query("SELECT count(*) FROM chat_conversation") == before


def test_each_request_on_a_connection_may_reach_the_limit(connection):
    body = urlencode({"text": "🙂" * 20_000}).encode().ljust(FORM_LIMIT, b"a")
    assert [post(connection, each, FORM) for each in [body, iter([body]), body]] == [302, 302, 302]


def test_five_files_of_ten_megabytes_get_through(connection):
    head = b'--edge\r\nContent-Disposition: form-data; name="files"; filename="a.pdf"\r\n\r\n'
    assert post(connection, (head + b"a" * 10 * MEGABYTE + b"\r\n") * 5 + b"--edge--\r\n", UPLOAD) == 302
