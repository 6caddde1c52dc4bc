"""What happens to Journey's costs as a reply, a conversation or the number of open pages grows."""

import asyncio
import re
import resource
import time
from statistics import median

from benchmarks.streaming import servers
from benchmarks.streaming.answers import SHAPES, USUAL_DELTAS
from benchmarks.streaming.processes import cpu_seconds, resident_bytes
from benchmarks.streaming.readers import DEFLATE
from benchmarks.streaming.rounds import play
from tests.support.client import Client

IDLE_SOCKETS, IDLE_SECONDS = 5000, 60


async def long_replies(mock_url, report):
    with servers.journey(mock_url) as target:
        await play(target, mock_url, 20, gap=2)
        for shape in SHAPES:
            usual = await play(target, mock_url, 10, shape=shape)
            long = await play(target, mock_url, 10, shape=shape, length=10 * USUAL_DELTAS)
            assert usual.intact == long.intact == 10, f"A reply was damaged: {shape}"
            whole = long.microseconds_a_delta() / usual.microseconds_a_delta()
            # Storing a reply costs the same at any length, which would hide growth in the rest.
            streaming = long.streaming_cpu / usual.streaming_cpu
            report("Journey", f"{shape}, ten times as long: CPU a delta", f"× {whole:.2f}")
            report("Journey", f"{shape}, ten times as long: CPU a frame, at the end", f"× {streaming:.2f}")


async def long_conversations(mock_url, report):
    with servers.journey(mock_url) as target:
        paths = {length: seed(target, 10, length) for length in (100, 1000)}
        await play(target, mock_url, 20, gap=2)
        loads = {length: [] for length in paths}
        async with Client(target.url) as client:
            await client.sign_in(servers.USERNAME)
            for turn in range(50):
                for length in paths:
                    began = time.monotonic()
                    assert (await client.get(paths[length][turn % 10])).status == 200
                    loads[length].append(time.monotonic() - began)
        short, long = [await play(target, mock_url, 10, spread=3, paths=paths[length]) for length in paths]
        assert short.intact == long.intact == 10, "A reply was damaged"
    for name, before, after in [
        ("page load", median(loads[100]), median(loads[1000])),
        ("send until the model's request", median(short.request_delays), median(long.request_delays)),
    ]:
        figures = f"× {after / before:.2f} ({1000 * before:.0f} to {1000 * after:.0f} ms)"
        report("Journey", f"1,000 messages against 100: {name}", figures)
    report(
        "Journey",
        "1,000 messages against 100: CPU a frame",
        f"× {long.streaming_cpu / short.streaming_cpu:.2f}",
    )


async def idle_sockets(mock_url, report):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with servers.journey(mock_url) as target:
        [pid], paths = target.pids, seed(target, IDLE_SOCKETS)
        await play(target, mock_url, 20, gap=2)
        async with Client(target.url) as client:
            await client.sign_in(servers.USERNAME)
            memory, connections, readers = resident_bytes(pid), _connections(target), []
            for path in paths:
                socket = await client.http.ws_connect(f"{target.url}/ws{path}?after=0", compress=DEFLATE)
                assert "hx-partial" in await socket.receive_str()
                readers.append(asyncio.create_task(_answer_pings(socket)))
            cpu = cpu_seconds(pid)
            await asyncio.sleep(IDLE_SECONDS)
            share, each = (cpu_seconds(pid) - cpu) / IDLE_SECONDS, (resident_bytes(pid) - memory) / len(paths)
            assert not any(reader.done() for reader in readers), "A socket was closed"
            name = f"{IDLE_SOCKETS:,} idle sockets"
            report("Journey", f"{name}: memory for each", f"{each / 1000:.0f} kB")
            report("Journey", f"{name}: share of a core", f"{share:.1%}")
            report(
                "Journey", f"{name}: connections, before and with", f"{connections}, {_connections(target)}"
            )
            for reader in readers:
                reader.cancel()


async def _answer_pings(socket):
    async for _ in socket:
        pass


def seed(target, count, messages=0):
    call = f"print_chats({servers.USERNAME!r}, {count}, {messages})"
    code = f"from benchmarks.streaming.seeding import print_chats; {call}"
    with target.server.spawn("shell", "--command", code) as shell:
        output, errors = shell.communicate()
    assert shell.returncode == 0, errors
    return re.findall(r"/c/\S+", output)


def _connections(target):
    others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
    return target.server.query(f"SELECT count(*) FROM pg_stat_activity WHERE {others}")[0][0]
