import asyncio
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from chat.engine.runs.recovery import STALLED_SECONDS
from chat.testing import Turn
from tests.processes import outage
from tests.processes.scenes import HALF, WHOLE, Pause, begin, health, mid_reply, mid_tool, signed_in
from tests.support.client import until


@pytest.fixture(scope="module", autouse=True)
def long_outage(request):
    """It is mostly waiting, so it runs beside the other tests, on servers of its own."""
    is_wanted = any("long_outage" in item.name for item in request.session.items)
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(outage.survive_an_outage) if is_wanted else None


@pytest.fixture(scope="module")
def site(start_shared_server, model):
    site = start_shared_server(**model.env)
    yield site
    assert "Traceback" not in site.output


@pytest.fixture
async def client(site):
    async with signed_in(site) as client:
        yield client


async def test_after_a_kill_every_run_goes_on_and_nothing_happens_twice(site, client, model, tmp_path):
    reply, stopped = await mid_reply(client, model), await mid_reply(client, model)
    unsafe = await mid_tool(client, model, "deliver", tmp_path)
    safe = await mid_tool(client, model, "look_up", tmp_path)
    await client.send(reply.path, "And then?")
    reply.turns.append("Five.")

    site.kill()
    site.query("UPDATE chat_run SET stop_requested = true WHERE conversation_id = %s", stopped.id)
    safe.errand.release()
    unsafe.errand.release()
    await asyncio.to_thread(site.start)

    up_at = time.monotonic()
    # What follows the takeover depends on how busy the machine is, so it is shown and not asserted.
    await until(lambda: reply.runs(site)[0][0] == 2, "the run to be taken over", seconds=15)
    await reply.tab.until(lambda: reply.tab.replies and not reply.tab.is_working)
    print(f"The reply was whole {time.monotonic() - up_at:.1f} s after the server was up")
    await unsafe.ends_with(WHOLE)
    await safe.ends_with(WHOLE)
    await stopped.ends_with()
    # The step had no reply yet, so the message that was waiting is answered along with the first.
    await reply.ends_with(WHOLE)
    assert reply.tab.said == [reply.id, "And then?"]
    assert all(WHOLE.startswith(text) for text in reply.tab.seen)
    assert (unsafe.errand.starts, unsafe.outcomes(site)) == (1, ["outcome-unknown"])
    assert (safe.errand.starts, safe.outcomes(site)) == (2, ["done"])
    assert stopped.runs(site) == [(2, "stopped")]


async def test_sigterm_lets_short_replies_finish_hears_stop_and_hands_over_the_rest(site, client, model):
    short, long, stopped = [await mid_reply(client, model) for _ in range(3)]
    await client.stop(stopped.path)
    site.process.send_signal(signal.SIGTERM)
    await asyncio.sleep(0.5)
    short.pause.release()
    await short.tab.shows(WHOLE)
    assert await asyncio.to_thread(site.stop) == 0
    assert [scene.runs(site) for scene in (short, long, stopped)] == [
        [(1, "done")],
        [(1, "")],
        [(1, "stopped")],
    ]

    await asyncio.to_thread(site.start)
    await long.ends_with(WHOLE)
    await stopped.ends_with(HALF)


async def test_a_tool_that_outlasts_the_heartbeat_window_and_its_connections_starts_once(
    site, client, model, tmp_path
):
    scene = await mid_tool(client, model, "deliver", tmp_path)
    site.query(
        """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid()"""
    )
    await asyncio.sleep(STALLED_SECONDS + 2)
    scene.errand.release()
    await scene.ends_with(WHOLE)
    assert (scene.errand.starts, scene.outcomes(site), scene.runs(site)) == (1, ["done"], [(1, "done")])


async def test_a_job_that_was_fetched_but_never_arrived_is_replaced(site, client, model):
    scene = await begin(client, model, "First.", WHOLE)
    await scene.ends_with("First.")
    site.query(
        """WITH job AS (
            INSERT INTO procrastinate_jobs (queue_name, task_name, status, worker_id)
            SELECT 'default', 'chat.run', 'doing', max(id) FROM procrastinate_workers RETURNING id
        ) UPDATE chat_run SET ending = '', job_id = job.id FROM job WHERE conversation_id = %s""",
        scene.id,
    )
    await until(lambda: scene.runs(site) == [(2, "done")], "the run to be taken again")


async def test_closing_the_tab_stops_nothing_and_stop_closes_the_stream(site, client, model):
    closed, stopped = await mid_reply(client, model), await mid_reply(client, model)
    await closed.tab.close()
    await client.stop(stopped.path)
    await until(lambda: stopped.pause.is_abandoned, "the stream to close")
    await stopped.ends_with(HALF)
    closed.pause.release()
    await (await client.open(closed.path)).shows(WHOLE)
    assert closed.runs(site) == [(1, "done")]


async def test_a_change_whose_event_was_lost_is_found_in_the_database(site, client, model):
    scene = await begin(client, model, WHOLE)
    await scene.ends_with(WHOLE)
    site.query(
        """UPDATE chat_conversation SET title = 'Moved', revision = revision + 1, updated_at = now()
        WHERE id = %s""",
        scene.id,
    )
    await scene.tab.until(lambda: scene.tab.page.find("#title").text == "Moved")


async def test_a_slow_reader_skips_ahead_instead_of_being_buffered_for(client, model):
    words = [f" {number:04}" + "x" * 2000 for number in range(1000)]
    pauses = [Pause() for _ in range(40)]
    pieces = [piece for n, pause in enumerate(pauses) for piece in (pause, "".join(words[n * 25 :][:25]))]
    scene = await begin(client, model, Turn(*pieces))
    fast, slow = scene.tab, await client.load(scene.path)

    async with client.http.ws_connect(client.url + slow.socket_path, max_msg_size=0) as socket:
        for number, pause in enumerate(pauses):
            pause.release()
            await fast.until(lambda end=words[number * 25 + 24]: fast.seen and fast.seen[-1].endswith(end))
        await fast.until(lambda: not fast.is_working)
        async with asyncio.timeout(30):
            while not slow.replies or slow.is_working:
                slow.receive(await socket.receive_str())

    assert slow.replies == fast.replies == ["".join(words).strip()]
    assert sum(map(len, slow.frames)) < sum(map(len, fast.frames)) / 2


async def read_until_closed(socket):
    async for _ in socket:
        pass


async def test_200_idle_sockets_and_20_runs_share_a_pool_of_10(site, client, model):
    idle = []
    for _ in range(10):
        url = client.url + (await client.load(await client.start_chat("courier"))).socket_path
        idle += await asyncio.gather(*(client.http.ws_connect(url) for _ in range(20)))
    await asyncio.gather(*(socket.receive_str() for socket in idle))
    readers = [asyncio.create_task(read_until_closed(socket)) for socket in idle]
    scenes = await asyncio.gather(*(mid_reply(client, model) for _ in range(20)))
    [(connections,)] = site.query("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")
    assert connections <= 10 + 4 + 3  # Django's pool, the worker's, and the listener, the lock and this.
    for scene in scenes:
        scene.pause.release()
    await asyncio.gather(*(scene.ends_with(WHOLE) for scene in scenes))
    assert not any(reader.done() for reader in readers)
    await asyncio.gather(*(socket.close() for socket in idle))
    assert await health(client) == (200, {"database": "ok", "worker": "ok"})


@pytest.mark.parametrize(
    ("command", "redis_url", "reason"),
    [
        ("serve --port 0", None, "Another Journey server or worker is already running"),
        ("serve --port 0 --no-worker", None, "needs REDIS_URL"),
        ("worker", None, "needs REDIS_URL"),
        ("worker", "unix:///no/such/redis.sock", "A Journey server without REDIS_URL"),
    ],
)
def test_without_redis_a_second_process_is_refused_with_the_reason(
    site, command, redis_url, reason, monkeypatch
):
    link = site.query("SELECT secret_hash FROM journey_firstadminlink")
    monkeypatch.setitem(site.env, "REDIS_URL", redis_url)
    result = site.attempt(*command.split())
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert reason in line and "REDIS_URL" in line
    assert site.query("SELECT secret_hash FROM journey_firstadminlink") == link


def test_after_a_long_outage_of_postgres_everything_resumes_with_no_restart(long_outage):
    long_outage.result()
