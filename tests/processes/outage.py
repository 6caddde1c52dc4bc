"""A long Postgres outage, under a server that owns the cluster and one that reaches it by DATABASE_URL."""

import asyncio
import os
import signal
import time
from contextlib import ExitStack
from urllib.parse import urlencode

import psycopg

from journey import locks
from journey.postgres.cluster import Cluster
from tests.journey.processes import postgres_is_running, postmaster_pid
from tests.processes.scenes import HALF, WHOLE, Model, begin, health, mid_reply, signed_in
from tests.support.client import until
from tests.support.server import Server

SECONDS = 60


def survive_an_outage():
    with ExitStack() as stack:
        model = stack.enter_context(Model())
        owner = stack.enter_context(Server(**model.env)).start()
        data = owner.folder / "data"
        urls = [
            "postgresql://?" + urlencode({**Cluster(data).connection_parameters, "dbname": name})
            for name in ["postgres", "tenant"]
        ]
        with psycopg.connect(urls[0], autocommit=True) as admin:
            admin.execute("CREATE DATABASE tenant")
        tenant = stack.enter_context(Server(**model.env, DATABASE_URL=urls[1])).start()
        owner.env["DATABASE_URL"] = urls[0]  # For `query`.

        async def play():
            step = asyncio.Barrier(3)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_take_down(data, step))
                tasks.create_task(_sit_it_out(owner, model, step))
                tasks.create_task(_sit_it_out(tenant, model, step))

        asyncio.run(play())
        assert model.rejections == []


async def _take_down(data, step):
    await step.wait()
    with locks.hold(data / "postgres-control.lock"):  # Keeps the owner from starting it again.
        os.kill(postmaster_pid(data), signal.SIGQUIT)
        await until(lambda: not postgres_is_running(data), "Postgres to stop")
        await step.wait()
        await asyncio.sleep(SECONDS)
    await step.wait()


async def _sit_it_out(server, model, step):
    async with signed_in(server) as client:
        outlasting, ending = await mid_reply(client, model), await mid_reply(client, model)
        printed = len(server.output)
        await step.wait()
        await step.wait()  # Postgres is down.

        ending.pause.release()
        assert await health(client) == (503, {"database": "down", "worker": "unknown"})
        attempts = [client.post(f"{outlasting.path}messages/", {"text": "Lost?"}) for _ in range(3)]
        for response in await asyncio.gather(*attempts, *(client.get(ending.path) for _ in range(3))):
            assert response.status >= 500
        await step.wait()

        back_at = time.monotonic()
        await ending.ends_with(WHOLE, seconds=20)
        await (await begin(client, model, WHOLE)).ends_with(WHOLE, seconds=20)
        print(f"Replies were flowing again {time.monotonic() - back_at:.1f} s after the outage")
        assert outlasting.tab.replies == [HALF]
        outlasting.pause.release()
        await outlasting.ends_with(WHOLE)
        assert outlasting.runs(server) == [(1, "done")]
        assert await health(client) == (200, {"database": "ok", "worker": "ok"})

    second = await asyncio.to_thread(server.attempt, "serve", "--port", 0)
    assert "Another Journey server" in second.stderr
    log = server.output[printed:]
    assert "Traceback" not in log and len(log.splitlines()) < 20
