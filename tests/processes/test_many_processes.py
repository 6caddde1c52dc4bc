import asyncio
import signal
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import pytest_asyncio
from redis import Redis as RedisClient

from chat.testing import Turn
from tests.processes.scenes import HALF, WHOLE, Pause, begin, health, mid_reply, mid_tool, signed_in
from tests.support.client import until
from tests.support.database import administer, database_url
from tests.support.redis import Redis
from tests.support.server import Server, Worker

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module")
def site(django_db_setup, model):
    """Two web processes and a worker, started all at once on an empty database. The spare is not started."""
    name = f"empty_{uuid.uuid4().hex}"
    administer(f"CREATE DATABASE {name}")
    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        redis = stack.enter_context(Redis()).start()
        env = {**model.env, "DATABASE_URL": database_url(name), "REDIS_URL": redis.url}
        processes = [Server("--no-worker", **env), Server("--no-worker", **env), Worker(**env), Worker(**env)]
        web, other_web, worker, spare = map(stack.enter_context, processes)
        list(threads.map(lambda process: process.start(), [web, other_web, worker]))
        env = {**env, "ANTHROPIC_API_KEY": None}  # For bystanders, who need not load the SDK.
        yield SimpleNamespace(redis=redis, web=web, other_web=other_web, worker=worker, spare=spare, env=env)
        assert not any("Traceback" in process.output for process in processes)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(site):
    async with signed_in(site.web) as client:
        yield client


@pytest_asyncio.fixture(scope="module", loop_scope="module", autouse=True)
async def idle(client):
    """Opened before the first test, and left alone until the last."""
    path = await client.start_chat("courier")
    return SimpleNamespace(path=path, tab=await client.open(path), since=time.monotonic())


async def start_spare(site):
    """It becomes `site.worker`, and the one before it is returned."""
    site.worker, site.spare = await asyncio.to_thread(site.spare.start), site.worker
    return site.spare


async def test_of_processes_that_start_together_one_migrates(site):
    outputs = [process.output for process in (site.web, site.other_web, site.worker)]
    assert sum("Bringing the database up to date" in output for output in outputs) == 1
    assert not any("WARNING" in output for output in outputs)


async def test_a_page_that_joins_halfway_on_another_process_gets_the_reply_so_far(site, client, model):
    scene = await mid_reply(client, model)
    late = await client.at(site.other_web.url).open(scene.path)
    await late.shows(HALF, working=True)
    scene.pause.release()
    await late.shows(WHOLE)
    await scene.ends_with(WHOLE)


async def test_three_steady_tabs_and_one_that_keeps_reconnecting_miss_nothing(site, client, model):
    words, pauses = [f"word{number}" for number in range(10)], [Pause() for _ in range(11)]
    pieces = [piece for word, pause in zip(words, pauses, strict=False) for piece in (pause, f" {word}")]
    scene = await begin(client, model, Turn(*pieces, pauses[-1]))
    tabs = [scene.tab, await client.open(scene.path), await client.open(scene.path)]
    restless = await client.at(site.other_web.url).open(scene.path)
    for count, pause in enumerate(pauses[:-1], start=1):
        await restless.socket.close()
        pause.release()
        for tab in [*tabs, restless]:
            await tab.shows(" ".join(words[:count]), working=True)
    pauses[-1].release()
    for tab in [*tabs, restless]:
        await tab.shows(" ".join(words))
    assert [tab.connections for tab in [*tabs, restless]] == [1, 1, 1, 11]


async def test_stop_closes_a_stream_that_another_process_holds(client, model):
    scene = await mid_reply(client, model)
    await client.stop(scene.path)
    await until(lambda: scene.pause.is_abandoned, "the stream to close")
    await scene.ends_with(HALF)


async def test_a_reply_survives_the_loss_of_the_web_process(site, client, model):
    roaming = client.at(site.other_web.url)
    scene = await mid_reply(roaming, model)
    site.other_web.kill()
    scene.pause.release()
    roaming.url = site.web.url
    await scene.ends_with(WHOLE)
    assert scene.runs(site.web) == [(1, "done")]


async def test_a_reply_survives_the_loss_of_the_worker_and_stop_still_ends_a_run(site, client, model):
    reply, stopped = await mid_reply(client, model), await mid_reply(client, model)
    site.worker.kill()
    await client.stop(stopped.path)
    async with asyncio.timeout(30):
        while await health(client) != (503, {"database": "ok", "worker": "down", "redis": "ok"}):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    await start_spare(site)
    await reply.ends_with(WHOLE)
    await stopped.ends_with()
    assert stopped.runs(site.web) == [(2, "stopped")]


async def test_a_frozen_worker_loses_its_runs_and_can_change_nothing_when_it_wakes(
    site, client, model, tmp_path
):
    second_pause = Pause()
    reply = await mid_reply(client, model, Turn("Another", second_pause, " reply."))
    in_transaction = await mid_tool(client, model, "stamp", tmp_path)  # Which freezes the worker.
    try:
        frozen = await start_spare(site)
        reply.pause.release()  # The rest of the first reply waits in its socket.
        await reply.tab.shows("Another", working=True)
        await in_transaction.ends_with(WHOLE)
        shown = len(reply.tab.seen)
    finally:
        for worker in (site.worker, site.spare):
            worker.process.send_signal(signal.SIGCONT)
    assert await asyncio.to_thread(frozen.stop) == 0  # So it has done all that it will.

    second_pause.release()
    await reply.ends_with("Another reply.")
    assert all(text.startswith("Another") for text in reply.tab.seen[shown:])
    assert reply.runs(site.web) == in_transaction.runs(site.web) == [(2, "done")]
    assert (await client.load(in_transaction.path)).page.find("#title").text == in_transaction.id + "!"


async def test_a_draining_worker_still_hears_stop_and_streams(site, client, model):
    stopped, finishing = await mid_reply(client, model), await mid_reply(client, model)
    leaving = await start_spare(site)
    leaving.process.send_signal(signal.SIGTERM)
    await asyncio.sleep(0.3)
    await client.stop(stopped.path)
    await stopped.ends_with(HALF)
    finishing.pause.release()
    await finishing.ends_with(WHOLE)
    assert finishing.runs(site.web) == [(1, "done")]
    assert await asyncio.to_thread(leaving.process.wait, 30) == 0


async def test_without_redis_replies_arrive_whole_and_stream_again_when_it_is_back(site, client, model):
    first, second = Pause(), Pause()
    streaming = await begin(client, model, Turn("One", first, " two", second, " three four."))
    await streaming.tab.shows("One", working=True)
    site.redis.kill()
    first.release()
    await asyncio.to_thread(site.other_web.start)
    started_without = client.at(site.other_web.url)
    await (await begin(started_without, model, WHOLE)).ends_with(WHOLE)
    assert await health(started_without) == (200, {"database": "ok", "worker": "ok", "redis": "down"})
    late = await started_without.open(streaming.path)

    site.redis.start()
    await streaming.tab.shows(HALF, working=True)
    await late.shows(HALF, working=True)
    second.release()
    await streaming.ends_with(WHOLE)
    assert streaming.runs(site.web) == [(1, "done")]
    assert site.web.output.count("Redis") == 2


async def test_another_deployment_on_the_same_redis_has_a_channel_of_its_own(site, own_database):
    with (
        Worker(**{**site.env, "DATABASE_URL": own_database}) as stranger,
        RedisClient.from_url(site.redis.url) as redis,
    ):
        await asyncio.to_thread(stranger.start)

        def deployments():
            return {channel.split(b".")[1] for channel in redis.pubsub_channels()}

        await until(lambda: len(deployments()) == 2, "a second deployment's channel", 15)


async def test_a_process_with_another_secret_key_warns(site):
    with Worker(**{**site.env, "JOURNEY_SECRET_KEY": None}) as worker:
        assert "JOURNEY_SECRET_KEY" in (await asyncio.to_thread(worker.start)).output


async def test_a_socket_that_has_been_idle_for_20_seconds_is_open_and_streams(client, model, idle):
    await asyncio.sleep(idle.since + 20 - time.monotonic())
    model.turns["Still there?"] = [Turn(HALF, pause := Pause())]
    await client.send(idle.path, "Still there?")
    await idle.tab.shows(HALF, working=True)
    pause.release()
    await idle.tab.shows(HALF)
    assert idle.tab.connections == 1
