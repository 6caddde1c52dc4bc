"""What one visitor does, a second does not notice."""

import asyncio
import socket
from contextlib import AsyncExitStack, ExitStack

import psycopg

from tests.processes.scenes import health
from tests.support.client import Client, until

BUSY = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


def open_slowly(server, client, path):
    """Asks for the page, reads its first byte, and leaves the rest waiting."""
    cookies = "; ".join(f"{cookie.key}={cookie.value}" for cookie in client.http.cookie_jar)
    reader = socket.socket()
    reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    reader.settimeout(30)
    reader.connect(("127.0.0.1", server.port))
    reader.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\n\r\n".encode())
    assert reader.recv(12) == b"HTTP/1.1 200"
    return reader


async def test_slow_readers_of_a_long_conversation_hold_no_connection(shared_server):
    async with Client(shared_server.url) as guest, Client(shared_server.url) as other:
        path = await guest.start_interview()
        await guest.post(f"{path}messages/", {"text": "Hello"}, htmx=False)
        # One message that is too large for the buffers on the way to take it all.
        grow = "replace(content, 'Hello', repeat('a ', 1500000))"
        shared_server.query(f"UPDATE chat_message SET content = {grow} WHERE role = 'user'")
        with ExitStack() as readers:
            for _ in range(12):
                reader = await asyncio.to_thread(open_slowly, shared_server, guest, f"{path}?before=2")
                readers.enter_context(reader)
            assert "company" in (await other.get(await other.start_interview())).text
            assert (await health(other))[0] == 200


async def test_readiness_fails_while_every_connection_is_taken(shared_server):
    async with Client(shared_server.url) as client:
        with psycopg.connect(shared_server.env["DATABASE_URL"]) as database:
            database.execute("LOCK interview_journey")
            stuck = asyncio.gather(*(client.get("/j/onboarding/") for _ in range(11)))
            await until(lambda: shared_server.query(BUSY) == [(10,)], "every connection to be taken")
            status, report = await health(client)
        await stuck

        assert (status, report["database"]) == (503, "busy")
        assert (await health(client))[0] == 200


async def test_a_room_of_a_hundred_at_one_address_all_start(shared_server):
    async with AsyncExitStack() as stack:
        room = [await stack.enter_async_context(Client(shared_server.url)) for _ in range(100)]

        assert len(set(await asyncio.gather(*(person.start_interview() for person in room)))) == 100
