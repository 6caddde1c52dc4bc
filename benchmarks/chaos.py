"""Interviews over two servers whose processes are killed at random, with a model that often fails.

    .venv/bin/python -m benchmarks.chaos

It starts its own Postgres, Redis, servers and stand-in model, all on loopback. It exits with 1 if any answer
was lost or doubled, or any conversation is stuck.
"""

import argparse
import asyncio
import io
import json
import os
import random
import re
import secrets
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from urllib.parse import urlencode

import psycopg

from benchmarks import chaos_form
from benchmarks.chaos_audit import SABOTAGE, audit
from benchmarks.chaos_respondent import Respondent
from chat.conf import CAPS
from chat.testing import Drop, ErrorEvent, HttpError, StandIn, Truncate, Turn
from journey.postgres.cluster import Cluster
from tests.support.interviewer import interviewer
from tests.support.redis import Redis
from tests.support.server import Server

FAILURE_RATE = 0.1
AT_ONCE = 20
CONNECTIONS_A_PROCESS = 20
# Not seconds: on a slow machine, servers would then be killed faster than they can start.
ANSWERS_BETWEEN_KILLS = (10, 400)
# What every start and kill prints. Each guided turn also warns of the model that was left out on purpose.
EXPECTED = re.compile(r"^(Journey is running|Model:|Processes:|Data:|Create the first)|signal 9|has no model")
RUNS = """SELECT slug, count(*) FROM chat_run JOIN interview_interview USING (conversation_id)
    JOIN interview_journey ON interview_journey.id = journey_id GROUP BY slug"""


def unreliable_model(luck, tally):
    def answer(prompt):
        reply = interviewer(prompt)
        pieces = reply.pieces if isinstance(reply, Turn) else [reply]
        tally["model calls"] += 1
        if luck.random() >= FAILURE_RATE:
            return Turn(*pieces, pace=0.005)
        tally["failed model calls"] += 1
        fault = luck.choice(
            [HttpError(429), HttpError(500), HttpError(529), ErrorEvent(), Drop(), Truncate()]
        )
        return Turn(fault) if isinstance(fault, HttpError) else Turn(*pieces, fault, pace=0.005)

    return answer


async def kill_at_random(servers, luck, tally, finished):
    while True:
        due = tally["acknowledged answers"] + luck.randint(*ANSWERS_BETWEEN_KILLS)
        while tally["acknowledged answers"] < due or not await asyncio.to_thread(all_are_up, servers):
            if finished.is_set():
                return
            await asyncio.sleep(luck.uniform(0, 0.2))
        server, fate = luck.choice(servers), luck.random()
        if fate < 0.6 and (workers := server.workers()):
            os.kill(luck.choice(workers), signal.SIGKILL)  # Its parent is to start it again.
            tally["kills of one process"] += 1
            continue
        victims = servers if fate > 0.9 else [server]
        for server in victims:
            server.kill()
            tally["kills of a server"] += 1
        await asyncio.gather(*(asyncio.to_thread(server.start) for server in victims))


def all_are_up(servers):
    """A process that is killed as it starts, time after time, would rightly make its parent give up."""
    expected = sum(int(server.arguments[-1]) for server in servers)
    [(listening,)] = servers[0].query(
        "SELECT count(*) FROM pg_stat_activity WHERE application_name ~ '^journey.worker [0-9]'"
    )
    return listening >= expected


def publish_forms(env):
    with Server(
        **env, JOURNEY_MODELS=json.dumps({chaos_form.ABSENT_MODEL: "anthropic:claude-sonnet-5-6"})
    ) as site:
        for mode in chaos_form.MODES:
            (site.folder / "form.json").write_text(json.dumps(chaos_form.journey(mode)))
            site.run("import_journey", "form.json")


async def interview_everyone(servers, options, tally):
    urls = [server.url for server in servers]
    people = [Respondent(number, urls, options, tally) for number in range(options.interviews)]
    seats, finished = asyncio.Semaphore(AT_ONCE), asyncio.Event()

    async def take_turn(person):
        async with seats:
            await person.take_interview()

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(kill_at_random(servers, random.Random(options.seed), tally, finished))
        interviews = [tasks.create_task(take_turn(person)) for person in people]
        await asyncio.wait(interviews, timeout=options.minutes * 60)
        for interview in interviews:
            interview.cancel()  # The audit counts it as stuck.
        finished.set()
    return people


def run(options):
    tally = Counter()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="journey-chaos-")))
        cluster = Cluster(folder, connections=2 * options.workers * CONNECTIONS_A_PROCESS)
        stack.enter_context(cluster.running())
        model = stack.enter_context(StandIn(unreliable_model(random.Random(options.seed), tally)))
        env = {
            "PYTHON_DOTENV_DISABLED": 1,
            "DATABASE_URL": "postgresql://?" + urlencode(cluster.connection_parameters),
            "REDIS_URL": stack.enter_context(Redis()).start().url,
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": model.api_key,
            "JOURNEY_MODEL": None,
            "JOURNEY_URL": None,
            "JOURNEY_SECRET_KEY": secrets.token_hex(32),
            "JOURNEY_STARTS_PER_HOUR": 0,
            **dict.fromkeys(CAPS, 0),  # At a cap, the interviews that the model leads would turn guided.
        }
        servers = [stack.enter_context(Server("--workers", options.workers, **env)).start() for _ in range(2)]
        publish_forms(env)
        if options.sabotage:
            servers[0].query(SABOTAGE[options.sabotage])
        began = time.monotonic()
        people = asyncio.run(interview_everyone(servers, options, tally))
        tally["seconds"] = round(time.monotonic() - began)
        tally["runs taken over"] = servers[0].query("SELECT count(*) FROM chat_run WHERE attempt > 1")[0][0]
        tally["requests that the stand-in refused"] = len(model.rejections)
        tally["tracebacks"] = sum(server.output.count("Traceback") for server in servers)
        with psycopg.connect(env["DATABASE_URL"]) as database:
            tally.update({f"runs in {mode} interviews": count for mode, count in database.execute(RUNS)})
            return tally, audit(people, lambda sql, *values: database.execute(sql, values).fetchall())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--interviews", type=int, default=200)
    parser.add_argument("--workers", type=int, default=2, help="The processes of each server.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=60, help="The limit on the whole run.")
    parser.add_argument(
        "--patience", type=float, default=120, help="Seconds that a person waits for a reply."
    )
    parser.add_argument("--sabotage", choices=SABOTAGE, help="Break Journey, to see that check fail.")
    options = parser.parse_args()
    try:
        with redirect_stdout(io.StringIO()) as logs:  # Each server prints its log as it stops.
            tally, findings = run(options)
    finally:
        sys.stderr.writelines(line for line in logs.getvalue().splitlines(True) if not EXPECTED.search(line))
    for kind, details in findings.items():
        for detail in details[:10]:
            print(f"{kind}: {detail}")
    print(", ".join(f"{name}: {count}" for name, count in sorted(tally.items())))
    print(
        f"{options.interviews} interviews: " + ", ".join(f"{len(d)} {kind}" for kind, d in findings.items())
    )
    return int(any(findings.values()))


if __name__ == "__main__":
    sys.exit(main())
