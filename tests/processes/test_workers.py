"""`journey serve --workers N`, as real processes."""

import asyncio
import os
import signal
import socket
import sys
from collections import Counter
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from select import select

import pytest

from journey.errors import SetupError
from journey.postgres import conda
from journey.server.workers import private_redis
from tests.processes.scenes import WHOLE, health, mid_reply, signed_in
from tests.support.client import until
from tests.support.redis import Redis, is_listening
from tests.support.server import Server, is_running, wait_for

# Journey, with a page that says which process answered, and children that fail while a file exists.
PROGRAM = """
import os, sys
if os.path.exists("broken") and "_JOURNEY_CHILD" in os.environ:
    sys.exit("No good")
from journey.server import middleware
middleware.POLICY += f"; report-to {os.getpid()}"
from journey.cli import main
main()
"""
COMMAND = [sys.executable, "-c", PROGRAM]


@pytest.fixture(scope="module")
def site(new_database, model):
    with Server("--workers", 2, command=COMMAND, DATABASE_URL=new_database(), **model.env) as server:
        yield server.start()


def ask(server):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request("GET", "/accounts/login/")
    return connection


def answerer(connection):
    response = connection.getresponse()
    assert response.status == 200 and response.read()
    return int(response.headers["Content-Security-Policy"].split()[-1])


def answerers(server, count):
    """Opens that many connections together, and counts them by the process that answers."""
    with ExitStack() as stack:
        connections = [stack.enter_context(closing(ask(server))) for _ in range(count)]
        return Counter(map(answerer, connections))


def test_what_is_done_once_is_said_once(site):
    said = ["Journey is running at", "Create the first admin", "Processes: 2"]
    assert [site.output.count(words) for words in said] == [1, 1, 1]
    assert site.query("SELECT count(*) FROM journey_firstadminlink") == [(1,)]


def test_connections_are_shared_between_the_processes(site):
    shares = sum((answerers(site, 1) for _ in range(20)), Counter())

    assert set(shares) == set(site.workers()) and min(shares.values()) >= 8


def test_another_process_is_refused_since_it_could_not_reach_the_private_redis(site):
    result = site.attempt("serve", "--port", 0)

    assert result.returncode == 1 and "Another Journey server" in result.stderr


async def test_a_reply_streams_to_both_processes_and_again_after_redis_is_killed(site, model):
    async with signed_in(site) as client:
        [redis] = site.children("redis-server")
        os.kill(redis, signal.SIGKILL)
        await until(lambda: site.output.count("The connection to Redis has resumed") == 2)

        scene = await mid_reply(client, model)
        tabs = [await client.open(scene.path) for _ in range(4)]
        for tab in tabs:
            await tab.shows(*scene.tab.replies, working=True)
        scene.pause.release()

        await scene.ends_with(WHOLE)
        assert await health(client) == (200, {"database": "ok", "worker": "ok", "redis": "ok"})


def test_a_stuck_process_is_passed_over_and_its_connections_outlive_it(site):
    stuck, other = site.workers()
    os.kill(stuck, signal.SIGSTOP)
    try:
        connections = [ask(site), ask(site)]  # One of these is now on its way to the stuck process.
        # Until the other process has taken its own, it looks just as far behind.
        assert select([connection.sock for connection in connections], [], [], 30)[0]
        assert sum((answerers(site, 1) for _ in range(4)), Counter()) == {other: 4}
    finally:
        os.kill(stuck, signal.SIGKILL)

    assert [answerer(connection) for connection in connections] == [other, other]
    site.wait_for_output(r"Process \d of 2 was ended by signal 9. Starting it again")
    wait_for(lambda: len(answerers(site, 2)) == 2, "a new process to serve")
    assert site.output.count("Journey is running") == 1


async def test_a_signal_lets_a_reply_finish_and_leaves_no_process(site, model):
    async with signed_in(site) as client:
        scene, children = await mid_reply(client, model), site.children()
        stopping = asyncio.create_task(asyncio.to_thread(site.stop, signal.SIGINT))
        await until(lambda: not is_listening(site.port))
        scene.pause.release()

        assert await stopping == 0
    assert scene.runs(site) == [(1, "done")]
    assert len(children) == 3 and not any(map(is_running, children))
    assert "Traceback" not in site.output and not list(site.folder.glob("data/*.sock"))


def test_nothing_outlives_a_killed_parent_even_from_a_data_folder_with_a_long_name(own_database, tmp_path):
    with Server(
        "--workers", 2, DATABASE_URL=own_database, JOURNEY_DATA_DIR=tmp_path / ("long " * 25)
    ) as server:
        children = server.start().children()

        server.kill()

        wait_for(lambda: not any(map(is_running, children)), "the children to exit", 10)
        assert len(children) == 3
        socket.create_server(("127.0.0.1", server.port)).close()


def test_processes_that_cannot_start_are_tried_with_pauses_and_then_all_stops(own_database):
    with Server(command=COMMAND, DATABASE_URL=own_database) as server:
        (server.folder / "broken").touch()

        result = server.attempt("serve", "--port", 0, "--workers", 2)

        assert result.returncode == 1 and result.stdout == ""
        assert all(words in result.stderr for words in ["No good", "again in 0.5 s", "again in 1 s"])
        assert result.stderr.endswith("3 times in a row. The last time, it exited with status 1.\n")


def test_with_redis_url_there_is_no_private_redis(own_database):
    with Redis() as redis, Server("--workers", 2, DATABASE_URL=own_database, REDIS_URL=redis.url) as server:
        assert len(server.start().children()) == len(server.workers()) == 2
        assert server.stop() == 0


@pytest.mark.parametrize(
    ("count", "reason"),
    [
        (0, "--workers must be between 1 and 32, not 0."),
        (33, "--workers must be between 1 and 32, not 33."),
        (32, "connections, and Postgres allows"),
    ],
)
def test_a_count_that_cannot_be_served_is_refused_in_one_line(own_database, count, reason):
    with Server(DATABASE_URL=own_database) as server:
        result = server.attempt("serve", "--port", 0, "--workers", count)

    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and reason in line


def test_with_no_redis_to_be_had_it_says_what_is_missing(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(conda, "cache_folder", lambda: tmp_path)
    monkeypatch.setitem(sys.modules, "rattler", None)

    with pytest.raises(
        SetupError, match=r"needs Redis.*REDIS_URL is not set.*redis-server 8 is not installed"
    ):
        private_redis.find()


async def test_a_redis_that_cannot_start_is_quoted(tmp_path):
    (program := tmp_path / "redis-server").write_text("#!/bin/sh\necho Out of order; exit 1")
    program.chmod(0o700)

    with pytest.raises(SetupError, match="could not start: Out of order"):
        async with private_redis.running(program, tmp_path, "deployment"):
            pass
