import asyncio
import signal
import sys
import zlib
from urllib.parse import urlsplit

import aiohttp
import pytest

from journey.server.address import url
from tests.support.server import Server

STREAMER = [sys.executable, "-m", "tests.journey.server.streamer"]
MEGABYTE = 1024 * 1024


@pytest.fixture(scope="module")
def streamer():
    with Server(command=STREAMER) as server:
        yield server.start()
        assert "Traceback" not in server.output


@pytest.fixture
async def http(streamer):
    async with asyncio.timeout(60), aiohttp.ClientSession(streamer.url) as session:
        yield session


async def state(http):
    async with http.get("/") as response:
        return await response.json(content_type=None)


async def sent_once_stalled(http):
    before = None
    while (now := (await state(http))["sent"]) != before:
        before = now
        await asyncio.sleep(0.2)
    return now


async def test_it_runs_on_uvloop(http):
    assert (await state(http))["loop"] == "uvloop"


@pytest.mark.parametrize("window_bits", [0, 9, 15])
async def test_a_message_of_several_megabytes_arrives_with_or_without_deflate(http, window_bits):
    async with http.ws_connect(f"/{3 * MEGABYTE}/1", compress=window_bits) as socket:
        assert bool(socket.compress) == bool(window_bits)
        assert len(await socket.receive_str()) == 3 * MEGABYTE


@pytest.mark.parametrize("window_bits", [0, 15])
async def test_a_large_incoming_message_closes_the_socket_even_if_it_deflates_well(http, window_bits):
    async with http.ws_connect("/0/0", compress=window_bits) as socket:
        await socket.send_str("small")
        assert await socket.receive_str() == "small"
        await socket.send_str("x" * 5000)
        assert (await socket.receive()).type in {aiohttp.WSMsgType.CLOSE, aiohttp.WSMsgType.CLOSED}


async def test_sending_waits_for_a_slow_reader_and_loses_nothing(http):
    async with http.ws_connect(f"/{MEGABYTE}/64") as socket:
        assert await sent_once_stalled(http) < 32 * MEGABYTE
        assert [len(await socket.receive_str()) for _ in range(64)] == [MEGABYTE] * 64


async def test_a_waiting_sender_is_released_when_the_reader_vanishes(streamer, http):
    async with aiohttp.ClientSession(streamer.url) as reader:
        socket = await reader.ws_connect(f"/{MEGABYTE}/64")
        await sent_once_stalled(http)
        assert not socket.closed
        assert (await state(http))["senders"] == 1
    await sent_once_stalled(http)
    assert (await state(http))["senders"] == 0


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
async def test_a_signal_drains_the_jobs_and_exits_cleanly_with_a_socket_open(signal_number):
    with Server(command=STREAMER) as server:
        async with aiohttp.ClientSession(server.start().url) as http, http.ws_connect("/0/0"):
            assert server.stop(signal_number) == 0
        assert server.output.splitlines()[1:] == ["The job has drained"]


def test_a_job_that_fails_stops_the_server_and_says_why():
    with Server(command=STREAMER) as server:
        result = server.attempt("--fail")
    assert result.returncode == 1
    assert "The job broke" in result.stderr


def test_the_printed_address_is_one_that_a_browser_can_open():
    assert url("0.0.0.0", 80) == "http://127.0.0.1:80"
    assert url("::", 80) == "http://[::1]:80"


async def test_a_socket_that_has_been_idle_goes_on_with_a_new_compressor(http):
    async with http.ws_connect("/0/0", compress=15) as socket:
        for pause in [0, 0.3, 0, 0.3, 0]:
            await socket.send_str("The same words again")
            assert await socket.receive_str() == "The same words again"
            await asyncio.sleep(pause)


async def test_a_failure_after_the_response_began_ends_that_connection_only():
    with Server(command=STREAMER) as server:
        async with asyncio.timeout(60), aiohttp.ClientSession(server.start().url) as http:
            with pytest.raises(aiohttp.ClientConnectionError):
                await http.post("/break")
            assert await state(http)


async def test_a_reader_that_keeps_no_context_can_inflate_each_message_alone(streamer):
    reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(streamer.url).port)
    writer.write(
        b"GET /0/0 HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
        b"Sec-WebSocket-Extensions: permessage-deflate; server_no_context_takeover\r\n\r\n"
    )
    words = b"The same words again"
    async with asyncio.timeout(60):
        await reader.readuntil(b"\r\n\r\n")
        writer.write((bytes([0x81, 0x80 | len(words), 0, 0, 0, 0]) + words) * 2)
        for _ in range(2):
            _, length = await reader.readexactly(2)
            assert zlib.decompressobj(-15).decompress(await reader.readexactly(length)) == words
    writer.close()
