"""One round: some people each ask a server for a reply, and what that cost."""

import asyncio
import socket
import struct
import time
import uuid
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property

from benchmarks.streaming.answers import USUAL_DELTAS, deltas_of
from benchmarks.streaming.processes import cpu_seconds, resident_bytes
from benchmarks.streaming.servers import USERNAME
from tests.support.client import Client

LATE_SECONDS = 4
GRACE_SECONDS = 25  # After which a reply that is still on its way counts as not intact.


@dataclass
class Round:
    deltas: list[str]
    people: list  # Each is a reader, when they asked, and the mock's record.
    cpu: float
    streaming_cpu: float | None  # In the last seconds in which every reply should be streaming.
    helpers_cpu: dict[str, float]
    wire_bytes: float  # For each reply.
    memory: int

    @cached_property
    def intact(self):
        return sum(reader.is_intact(self.deltas) for reader, _, _ in self.people)

    @cached_property
    def lags(self):
        """For each person and each delta, the time from the mock's write until it could be read."""
        lags = []
        for reader, _, record in self.people:
            lags.append([])
            for at, count in reader.progress(self.deltas):
                lags[-1] += [at - written for written in record["written"][len(lags[-1]) : count]]
        return lags

    @property
    def request_delays(self):
        return [record["arrived"] - asked for _, asked, record in self.people if record]

    def microseconds_a_delta(self, seconds=None):
        return 1e6 * (self.cpu if seconds is None else seconds) / len(self.people) / len(self.deltas)


@asynccontextmanager
async def connected(target, count, paths=None):
    """Yields the readers, and a function that counts the bytes received by all their connections."""
    sockets = []

    def open_socket(address):
        sockets.append(socket.socket(*address[:3]))
        return sockets[-1]

    async with Client(target.url, socket_factory=open_socket) as client:
        if target.server:
            if target.reader.signs_in:
                await client.sign_in(USERNAME)
            readers = [target.reader(client, path) for path in paths or [None] * count]
        else:
            readers = [target.reader(client.http, target.url) for _ in range(count)]
        for reader in readers:
            await reader.connect()
        yield readers, lambda: sum(map(_bytes_received, sockets))
        await asyncio.gather(*(reader.close() for reader in readers))


async def play(
    target,
    mock_url,
    count,
    *,
    shape="prose",
    length=USUAL_DELTAS,
    gap=20,
    spread=1,
    paths=None,
    together=False,
):
    """The people ask at even intervals over `spread` seconds. `gap` is the milliseconds between deltas."""
    seconds, script = length * gap / 1000, f"{shape} {length} {gap} {count if together else 0}"
    names, asked = [uuid.uuid4().hex[:8] for _ in range(count)], {}

    async def ask(number, reader):
        await asyncio.sleep(spread * number / count)
        asked[number] = time.monotonic()
        await reader.ask(f"We moved house. [play {names[number]} {script}]")

    async with connected(target, count, paths) as (readers, bytes_received):
        await asyncio.sleep(0.5)
        before, bytes_before = _cpu_of(target), bytes_received()
        asking = [asyncio.create_task(ask(*pair)) for pair in enumerate(readers)]
        streaming_cpu = await _late_cpu(target, seconds) if seconds > spread + LATE_SECONDS else None
        done, late = await asyncio.wait(asking, timeout=spread + GRACE_SECONDS)
        cpu = {name: seconds - before[name] for name, seconds in _cpu_of(target).items()}
        wire_bytes, memory = (bytes_received() - bytes_before) / count, sum(map(resident_bytes, target.pids))
        for task in late:
            task.cancel()
        for task in done:
            task.result()
        async with readers[0].http.get(f"{mock_url}/log") as response:
            log = await response.json(content_type=None)
    people = [(reader, asked[number], log.get(names[number])) for number, reader in enumerate(readers)]
    return Round(deltas_of(shape, length), people, cpu.pop("own"), streaming_cpu, cpu, wire_bytes, memory)


async def _late_cpu(target, seconds):
    await asyncio.sleep(seconds - LATE_SECONDS)
    before = sum(map(cpu_seconds, target.pids))
    await asyncio.sleep(LATE_SECONDS)
    return sum(map(cpu_seconds, target.pids)) - before


def _cpu_of(target):
    helpers = {name: cpu_seconds(pid) for name, pid in target.helpers.items()}
    return {"own": sum(map(cpu_seconds, target.pids)), **helpers}


def _bytes_received(connection):
    """`tcpi_bytes_received`, which takes in headers, framing and compression. A closed socket gives 0."""
    if connection.fileno() < 0:
        return 0
    return struct.unpack_from("Q", connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 136), 128)[0]
