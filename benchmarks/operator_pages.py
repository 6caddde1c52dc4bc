"""The inbox, the dashboard and both exports, with 100 interviews and then with 100,000.

    .venv/bin/python -m benchmarks.operator_pages

It starts its own Postgres and server on loopback, and exits with 1 if a page takes a second or an
export adds 100 MB.
"""

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

import psycopg

from journey.postgres.cluster import Cluster
from tests.support.client import Client, add_user
from tests.support.server import Server

PAGES = {
    "Inbox": "inbox/",
    "Inbox, last page": "inbox/?page=999999",
    "Inbox, search": "inbox/?q=company+77",
    "Inbox, by pick": "inbox/?picked=businessModel:B2B+SaaS",
    "Dashboard": "dashboard/?days=90",
}
# Copies of one real interview, over 90 days. Four in five are complete, and the rest stop at any question.
FILL = """
CREATE TEMP TABLE people AS SELECT gen_random_uuid() AS id, n, now() - random() * interval '90 days' AS at,
    CASE WHEN n % 5 > 0 THEN 12 ELSE n % 12 END AS answered FROM generate_series({first}, {last}) n;
CREATE TEMP TABLE questions AS SELECT n - 1 AS position, item ->> 'key' AS key, item ->> 'type' AS type,
    item ? 'multi' AS multi, coalesce(item -> 'options', '[]') AS options
    FROM interview_questionlist, jsonb_array_elements(items) WITH ORDINALITY AS listed (item, n)
    WHERE version_id = (SELECT version_id FROM interview_interview WHERE conversation_id = '{model}');
CREATE TEMP TABLE given AS SELECT people.id, key, type, multi, options <> '[]' AS tapped,
    CASE WHEN options = '[]' THEN 'Company ' || n || ', and a few more words about ' || key
        ELSE coalesce(pick ->> 'label', pick #>> '{{}}') END AS said
    FROM people JOIN questions ON position < answered, LATERAL (SELECT
        options -> (abs(hashtext(n || key) / 2) % greatest(jsonb_array_length(options), 1)) AS pick) picked
    ORDER BY n;
INSERT INTO chat_conversation SELECT clone.* FROM people, chat_conversation model,
    jsonb_populate_record(model, jsonb_build_object('id', people.id)) clone WHERE model.id = '{model}';
INSERT INTO interview_interview ({columns}) SELECT {columns} FROM (
    SELECT clone.* FROM interview_interview model, people
    LEFT JOIN (SELECT id, lower(string_agg(said, ' ')) AS words FROM given GROUP BY id) joined USING (id),
    jsonb_populate_record(model, jsonb_build_object(
        'conversation_id', people.id, 'started_at', at, 'search_text', coalesce(words, ''),
        'status', CASE WHEN answered = 12 THEN 'completed' ELSE 'in_progress' END,
        'completed_at', CASE WHEN answered = 12 THEN at + random() * interval '6 minutes' END,
        'state', (SELECT jsonb_build_object('open', key) FROM questions WHERE position = least(answered, 11))
    )) clone WHERE model.conversation_id = '{model}') clones;
INSERT INTO interview_answer
    (interview_id, key, state, value, said, source, recorded_at, revision, counted_in_id, picks)
    SELECT id, key, 'answered', CASE
        WHEN type = 'money' THEN '{{"min": "1000", "max": "5000", "currency": "USD"}}'
        WHEN multi THEN jsonb_build_array(said) ELSE to_jsonb(said) END, said, 'typed', now(), 1, 1,
        CASE WHEN tapped THEN json_build_array(said)::text ELSE '' END FROM given;
INSERT INTO chat_account
    (scope, key, day, conversation_id, tokens, cost, unpriced_tokens, reserved_tokens, reserved_cost)
    SELECT 'interview', id, '0001-01-01', id, 3000 * answered, 0.008 * answered, 0, 0, 0 FROM people;
"""
WRITABLE_COLUMNS = """SELECT string_agg(column_name, ', ') FROM information_schema.columns
    WHERE table_name = 'interview_interview' AND is_generated = 'NEVER'"""


def fill(url, model, first, last):
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("SET session_replication_role = replica")  # No checks of foreign keys: far quicker.
        [columns] = database.execute(WRITABLE_COLUMNS).fetchone()
        database.execute(FILL.format(model=model, first=first, last=last, columns=columns))
        database.execute("VACUUM ANALYZE")  # As autovacuum would have, over those 90 days.


def memory_mb(server):
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


async def time_page(client, path):
    seconds = []
    for _ in range(5):
        began = time.monotonic()
        response = await client.get(path)
        assert response.status == 200, response.status
        seconds.append(time.monotonic() - began)
    return statistics.median(seconds)


async def download(client, server, path):
    """The reader pauses for ten seconds first, as a slow one would."""
    before = peak = memory_mb(server)
    size, lines = 0, 0
    async with client.http.get(server.url + path) as response:
        await asyncio.sleep(10)
        began = time.monotonic()
        async for chunk in response.content.iter_any():
            size, lines, peak = size + len(chunk), lines + chunk.count(b"\n"), max(peak, memory_mb(server))
    return lines, size / 1e6, time.monotonic() - began, peak - before


async def measure(server, url, count):
    add_user(server, "staff")
    server.query("UPDATE auth_user SET is_staff = true, is_superuser = true")
    base, is_met = "/admin/interview/journey/1/", True
    async with Client(server.url) as client:
        await client.sign_in("staff")
        model = (await client.start_interview()).split("/")[2]
        fill(url, model, 2, 100)
        few = {name: await time_page(client, base + path) for name, path in PAGES.items()}
        await asyncio.to_thread(fill, url, model, 101, count)
        print(f"| Page, median of 5 | 100 interviews | {count:,} | Ratio |\n| --- | --- | --- | --- |")
        for name, path in PAGES.items():
            many = await time_page(client, base + path)
            print(f"| {name} | {few[name] * 1000:.0f} ms | {many * 1000:.0f} ms | {many / few[name]:.1f} |")
            is_met &= many < 1
        print("\n| Export | Size | Time | Memory added |\n| --- | --- | --- | --- |")
        for kind in ("csv", "json"):
            lines, size, seconds, added = await download(client, server, f"{base}answers.{kind}")
            assert lines > count, f"Only {lines} lines arrived"
            print(f"| {kind.upper()} | {size:.0f} MB | {seconds:.0f} s | {added:.0f} MB |")
            is_met &= added < 100
    return is_met


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--interviews", type=int, default=100_000)
    count = parser.parse_args().interviews
    with tempfile.TemporaryDirectory() as folder, (cluster := Cluster(Path(folder))).running():
        url = "postgresql://?" + urlencode(cluster.connection_parameters)
        with Server(DATABASE_URL=url, ANTHROPIC_API_KEY=None, REDIS_URL=None) as server:
            is_met = asyncio.run(measure(server.start(), url, count))
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
