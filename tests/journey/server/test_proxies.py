import pytest

from journey.server.proxies import ForwardedHeaders


@pytest.fixture
def arrive(settings):
    settings.JOURNEY_TRUSTED_PROXIES = ["127.0.0.1", "10.0.0.0/8"]
    seen = []

    async def application(scope, receive, send):
        seen.append((scope["client"][0], scope["scheme"]))

    middleware = ForwardedHeaders(application)

    async def arrive(peer, *forwarded_for):
        headers = [(b"x-forwarded-proto", b"https"), *((b"x-forwarded-for", line) for line in forwarded_for)]
        await middleware(
            {"type": "http", "scheme": "http", "client": [peer, 1], "headers": headers}, None, None
        )
        return seen.pop()

    return arrive


@pytest.mark.parametrize(
    ("lines", "client"),
    [
        ([b"203.0.113.7"], "203.0.113.7"),
        ([b"198.51.100.1, 203.0.113.7"], "203.0.113.7"),
        ([b"10.0.0.9, 203.0.113.7, 10.1.1.1"], "203.0.113.7"),
        ([b"198.51.100.1", b"203.0.113.7"], "203.0.113.7"),
        ([b"203.0.113.7:5050"], "203.0.113.7"),
        ([b"[2001:db8::1]:5050"], "2001:db8::1"),
        ([b"2001:db8::1"], "2001:db8::1"),
        ([b"203.0.113.7, \xff unknown"], "127.0.0.1"),
        ([], "127.0.0.1"),
    ],
)
async def test_the_client_is_the_last_address_that_is_not_a_trusted_proxy(arrive, lines, client):
    assert await arrive("127.0.0.1", *lines) == (client, "https")


async def test_a_proxy_is_recognised_on_a_dual_stack_socket(arrive):
    assert await arrive("::ffff:10.0.0.1", b"203.0.113.7") == ("203.0.113.7", "https")


async def test_headers_from_anyone_else_are_ignored_with_one_warning(arrive, caplog):
    for _ in range(2):
        assert await arrive("198.51.100.1", b"203.0.113.7") == ("198.51.100.1", "http")
    [warning] = caplog.messages
    assert "198.51.100.1" in warning and "JOURNEY_TRUSTED_PROXIES" in warning
