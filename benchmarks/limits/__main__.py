"""Each input at its limit and at ten times that: what it adds to the server, and what another visitor waits.

    .venv/bin/python -m benchmarks.limits [WORDS]

With WORDS, it tries only the inputs that have them in their name. It starts its own Postgres and server on
loopback, under a cap on memory and on time, and needs Linux. It exits with 1 if an input adds over 200 MB,
holds the other visitor up for half a second, is not taken at its limit, or is not refused beyond it.
"""

import asyncio
import re
import resource
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.limits.inputs import INPUTS, QUESTIONS, Scene
from journey.postgres.cluster import Cluster
from tests.support.client import Client, add_user
from tests.support.server import Server

MOST_MEGABYTES, LONGEST_WAIT = 200, 0.5
MEMORY_CAP, TIME_CAP = 3 * 1024**3, 120


def megabytes(server, figure):
    return (
        int(re.search(rf"{figure}:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1])
        / 1000
    )


def forget_peak(server):
    Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")


async def longest_wait(other, stylesheet, is_over):
    """Asks for a stylesheet over and over. The event loop serves it, so this shows when that is held up."""
    waits = []
    while not waits or not is_over.is_set():
        began = time.monotonic()
        assert (await other.get(stylesheet)).status == 200
        waits.append(time.monotonic() - began)
        await asyncio.sleep(0.01)
    assert (await other.get("/j/limits/")).status == 200
    return max(waits)


async def attempt(server, token, prepare, size):
    async with Client(server.url) as client, Client(server.url) as other:
        stylesheet = re.search(r'/static/[^"]+\.css', (await other.get("/j/limits/")).text)[0]
        send = await prepare(Scene(server, client, token), size)
        forget_peak(server)
        before, is_over = megabytes(server, "VmRSS"), asyncio.Event()
        waiting = asyncio.create_task(longest_wait(other, stylesheet, is_over))
        status = await asyncio.wait_for(send(), TIME_CAP)
        is_over.set()
        return status, megabytes(server, "VmHWM") - before, await waiting


async def measure(server, words):
    add_user(server, "staff")
    server.query("UPDATE auth_user SET is_staff = true, is_superuser = true")
    (server.folder / "limits.json").write_text(QUESTIONS)
    server.run("import_journey", "limits.json")
    token = re.search(r"jny_\S+", server.run("create_token", "staff"))[0]
    print("| Input | Limit | At it | Added | Other's wait | At ten times | Added | Other's wait |")
    print(f"|{' --- |' * 8}")
    is_met, at_rest = True, 0
    for name, (limit, prepare) in INPUTS.items():
        if words.lower() not in name.lower():
            continue
        cells = []
        for size in (limit, 10 * limit):
            # Memory that an earlier input left behind would be used again, and hide what this one needs.
            if megabytes(server, "VmRSS") > at_rest + 30:
                await asyncio.to_thread(server.restart)
                resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
                await attempt(server, token, INPUTS["Message length"][1], 10)
                at_rest = megabytes(server, "VmRSS")
            status, added, wait = await attempt(server, token, prepare, size)
            is_right = status < 400 if size == limit else 400 <= status < 500
            is_met &= is_right and added <= MOST_MEGABYTES and wait < LONGEST_WAIT
            outcome = "taken" if status < 400 else "refused" if status < 500 else "error"
            cells += [outcome, f"{added:.0f} MB", f"{wait * 1000:.0f} ms"]
        print(f"| {name} | {limit:,} | {' | '.join(cells)} |", flush=True)
    return is_met


def main():
    with tempfile.TemporaryDirectory() as folder, (cluster := Cluster(Path(folder))).running():
        url = "postgresql://?" + urlencode(cluster.connection_parameters)
        with Server(DATABASE_URL=url, ANTHROPIC_API_KEY=None, REDIS_URL=None) as server:
            is_met = asyncio.run(measure(server.start(), " ".join(sys.argv[1:])))
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
