"""The workspace's pages and exports with 100 interviews and with 100,000, and its builder at 500 questions.

    .venv/bin/python -m benchmarks.operator_pages

It starts its own Postgres and server on loopback, and exits with 1 if a page takes a second or an
export adds 100 MB.
"""

import argparse
import asyncio
import os
import re
import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import count as counter
from pathlib import Path
from urllib.parse import urlencode

import psycopg

from journey.postgres.cluster import Cluster
from tests.support.client import Client, add_user
from tests.support.server import ROOT, Server

BASE = "/manage/clinic/"
PAGES = {
    "Home": "/manage/",
    "Inbox": f"{BASE}inbox/",
    "Inbox, last page": f"{BASE}inbox/?page=999999",
    "Inbox, search": f"{BASE}inbox/?q=zoe+77",
    "Inbox, two answers and a mark": f"{BASE}inbox/?where=hurts:is:Knee&where=weight:gt:80&mark=new",
    "Inbox, by an answer's words": f"{BASE}inbox/?where=story:has:stairs",
    "Inbox, sorted by an answer": f"{BASE}inbox/?sort=name&page=999",
    "Inbox, sorted by a score": f"{BASE}inbox/?sort=-risk",
    "One interview": f"{BASE}inbox/{{id}}/",
    "Next, sorted by an answer": f"{BASE}inbox/{{id}}/step/?sort=weight",
    "Findings": f"{BASE}findings/?days=90",
    "Findings, filtered": f"{BASE}findings/?q=garden&where=before:is:Yes",
    "Findings, of the completed": f"{BASE}findings/?status=completed",
    "Settings": f"{BASE}settings/",
    "Versions": f"{BASE}build/versions/",
}
# Copies of the real interviews, over 90 days. Their dates and numbers are spread out, and half are read.
COPY = """
CREATE TEMP TABLE people AS SELECT gen_random_uuid() AS id, n, conversation_id AS copied,
    random() * interval '90 days' AS ago FROM interview_interview, generate_series(1, {copies}) n
    ORDER BY ago DESC;
INSERT INTO chat_conversation SELECT clone.* FROM people
    JOIN chat_conversation model ON model.id = copied,
    jsonb_populate_record(model, jsonb_build_object('id', people.id, 'last_run_id', null)) clone;
INSERT INTO interview_interview ({interview}) SELECT {interview} FROM (
    SELECT clone.* FROM people JOIN interview_interview original ON conversation_id = copied,
    jsonb_populate_record(original, jsonb_build_object('conversation_id', id, 'started_at', started_at - ago,
        'completed_at', completed_at - ago + random() * interval '6 minutes')) clone
    ORDER BY ago DESC) clones;
INSERT INTO interview_answer ({answer}) SELECT {answer} FROM (
    SELECT clone.* FROM people JOIN interview_answer original ON interview_id = copied,
    jsonb_populate_record(original, jsonb_build_object('interview_id', people.id, 'source', 'typed',
        'recorded_at', recorded_at - ago,
        'number', number + CASE key WHEN 'born' THEN n % 365 * 1440 WHEN 'budget' THEN n ELSE 0 END
    )) clone ORDER BY ago DESC) clones;
INSERT INTO interview_triage (interview_id, mark) SELECT id, 'read' FROM people WHERE n % 2 = 0;
INSERT INTO chat_account
    (scope, key, day, conversation_id, tokens, cost, unpriced_tokens, reserved_tokens, reserved_cost)
    SELECT 'interview', id, '0001-01-01', id, 30000, 0.08, 0, 0, 0 FROM people;
"""
WRITABLE_COLUMNS = """SELECT string_agg(column_name, ', ') FROM information_schema.columns
    WHERE table_name = %s AND is_generated = 'NEVER' AND is_identity = 'NO'"""


def copy_interviews(url, copies):
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("SET session_replication_role = replica")  # No checks of foreign keys: far quicker.
        names = ("interview", "answer")
        columns = {
            name: database.execute(WRITABLE_COLUMNS, [f"interview_{name}"]).fetchone()[0] for name in names
        }
        database.execute(COPY.format(copies=copies, **columns))
        database.execute("VACUUM ANALYZE")  # As autovacuum would have, over those 90 days.


def memory_mb(server):
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


async def median_seconds(request):
    seconds = []
    for _ in range(5):
        began = time.monotonic()
        response = await request()
        assert response.status in (200, 302), response.status
        assert "No interview passes" not in response.text
        seconds.append(time.monotonic() - began)
    return statistics.median(seconds)


async def time_pages(client, interview):
    return {
        name: await median_seconds(partial(client.get, path.format(id=interview)))
        for name, path in PAGES.items()
    }


async def time_builder(client, size):
    base, item, edits = f"/manage/long-{size}/build/", f"q{size - 3}", counter()
    seen = re.search(r"question:\w+:\w+", (await client.get(f"{base}?item={item}")).text)[0]

    def save():
        return client.post(
            base, {"item": item, "seen": seen, "do": "overwrite", "s-question": f"{next(edits)}?"}
        )

    requests = {
        "Open a question": partial(client.get, f"{base}?item={item}"),
        "Save a change": save,
        "Move a question": partial(client.post, f"{base}outline/", {"item": item, "do": "up"}, htmx=False),
        "Routes": partial(client.get, f"{base}routes/"),
        "What changed": partial(client.get, f"{base}publish/"),
    }
    return {name: await median_seconds(request) for name, request in requests.items()}


def report(headings, few, many):
    """Prints the two beside each other, and returns whether all took under a second."""
    print(f"\n| {' | '.join(headings)} | Ratio |\n| --- | --- | --- | --- |")
    for name, before in few.items():
        cells = [name, f"{before * 1000:.0f} ms", f"{many[name] * 1000:.0f} ms", f"{many[name] / before:.1f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    return max(many.values()) < 1


async def download(client, server, path):
    """Returns its size, time and the memory that it added. The reader pauses first, as a slow one would."""
    before, size, readings = memory_mb(server), 0, []

    async def watch():
        while True:
            readings.append(memory_mb(server))
            await asyncio.sleep(0.05)

    watching, began = asyncio.create_task(watch()), time.monotonic()
    async with client.http.get(server.url + path, timeout=None) as response:
        await asyncio.sleep(10)
        async for chunk in response.content.iter_any():
            size += len(chunk)
    watching.cancel()
    return size / 1e6, time.monotonic() - began, max(readings) - before


async def measure(server, url, count, formats):
    add_user(server, "staff")
    server.query("UPDATE auth_user SET is_staff = true, is_superuser = true")
    server.run("shell", "-c", f"import runpy; runpy.run_path('{ROOT}/benchmarks/clinic.py')['fill']()")
    [(interview,)] = server.query(
        "SELECT conversation_id FROM interview_interview WHERE status = 'completed' LIMIT 1"
    )
    async with Client(server.url) as client:
        await client.sign_in("staff")
        sizes = [await time_builder(client, size) for size in (10, 500)]
        is_met = report(["The builder, median of 5", "10 questions", "500"], *sizes)
        few = await time_pages(client, interview)
        await asyncio.to_thread(copy_interviews, url, count // 100 - 1)
        is_met &= report(
            ["Page, median of 5", "100 interviews", f"{count:,}"], few, await time_pages(client, interview)
        )
        print("\n| Export | Size | Time | Memory added |\n| --- | --- | --- | --- |")
        for kind in formats:
            size, seconds, added = await download(client, server, f"{BASE}answers.{kind}")
            assert size * 1e6 > 50 * count, f"Only {size} MB arrived"
            print(f"| {kind.upper()} | {size:.0f} MB | {seconds:.0f} s | {added:.0f} MB |", flush=True)
            is_met &= added < 100
    return is_met


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--interviews", type=int, default=100_000)
    parser.add_argument("--exports", nargs="*", default=["csv", "json", "xlsx"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, (cluster := Cluster(Path(folder))).running():
        url = "postgresql://?" + urlencode(cluster.connection_parameters)
        with Server(DATABASE_URL=url, ANTHROPIC_API_KEY=None, REDIS_URL=None) as server:
            is_met = asyncio.run(measure(server.start(), url, given.interviews, given.exports))
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
