"""Finds the themes of 500 answers, of 5,000, and of 5,000 with the server killed halfway.

    .venv/bin/python -m benchmarks.themes

It starts its own Postgres, Journey and stand-in for the model, all on loopback. It exits with 1 if a count or
a quote is wrong, if the calls grow faster than the answers, or if the server's memory grows by a tenth.
"""

import argparse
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

from benchmarks.operator_pages import copy_interviews
from chat.testing import StandIn
from journey.postgres.cluster import Cluster
from tests.support.analyst import THEMES, analyst, sent_in
from tests.support.server import Server, wait_for

PATIENCE_SECONDS = 900
JOURNEY = {"slug": "visit", "title": "Your visit", "questions": [{"key": "story", "question": "How was it?"}]}
ANSWER_ONCE = """
from chat.interview import journeys
from chat.interview.respondent.commands import correct_as_staff
correct_as_staff(journeys.start("visit").id, key="story", text="Fine")"""
FIND_THEMES = """
from chat.interview.analysis import control
from chat.interview.models import Journey
control.start(control.analysis_of(Journey.objects.get(slug="visit"), "story"))"""
SENTENCES = [
    "I had to wait {} minutes before anybody saw me",
    "The nurse in room {} was very kind to my mother",
    "We drove around for {} minutes and could not park",
    "The price has gone up by {} dollars since last year",
    "I have been coming here for {} months",
]
COUNTS = """SELECT name, count(*) FROM interview_evidence
    JOIN interview_label label ON label.id = label_id GROUP BY name"""
FALSE_QUOTES = """SELECT count(*) FROM interview_evidence evidence
    JOIN interview_finding finding ON finding.id = finding_id JOIN interview_answer USING (interview_id)
    WHERE strpos(value #>> '{}', evidence.quote) = 0"""


def fill(worker, size):
    """Copies one interview, gives each copy words of its own, and returns how many have each theme."""
    url, pick = worker.env["DATABASE_URL"], random.Random(size)
    (worker.folder / "visit.json").write_text(json.dumps(JOURNEY))
    worker.run("migrate")
    worker.run("import_journey", "visit.json")
    worker.run("shell", "--command", ANSWER_ONCE)
    copy_interviews(url, size - 1)
    stories = {
        pk: ". ".join(
            one.format(pick.randrange(2, 9999)) for one in pick.sample(SENTENCES, pick.randint(1, 3))
        )
        for (pk,) in worker.query("SELECT id FROM interview_answer ORDER BY id")
    }
    with psycopg.connect(url) as database:
        database.cursor().executemany(
            "UPDATE interview_answer SET value = to_jsonb(%s::text) WHERE id = %s",
            [(story, pk) for pk, story in stories.items()],
        )
    return Counter(name for story in stories.values() for word, name in THEMES.items() if word in story)


def peak_mb(worker):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{worker.process.pid}/status").read_text())[1]) / 1000


def start_everything(stack, model):
    cluster = Cluster(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="journey-themes-"))))
    stack.enter_context(cluster.running())
    env = {
        "PYTHON_DOTENV_DISABLED": 1,
        "DATABASE_URL": "postgresql://?" + urlencode(cluster.connection_parameters),
        "JOURNEY_SECRET_KEY": secrets.token_hex(32),
        "ANTHROPIC_API_KEY": model.api_key,
        "ANTHROPIC_BASE_URL": model.url,
        **dict.fromkeys(["JOURNEY_MODEL", "JOURNEY_PROVIDERS", "REDIS_URL"]),
    }
    return stack.enter_context(Server(**env))  # `journey serve` is its own worker.


def run(stack, size, fatal_call=0):
    """Returns the figures, and the faults."""
    model, peaks, sent = stack.enter_context(StandIn()), [], []
    worker = start_everything(stack, model)

    def script(prompt):
        peaks.append(peak_mb(worker))
        sent.append(len(sent_in(prompt)["answers"]))
        if len(model.requests) == fatal_call:
            os.kill(worker.process.pid, signal.SIGKILL)
        return analyst(prompt)

    def is_done():
        time.sleep(0.25)
        return worker.query("SELECT count(*) FROM interview_finding WHERE outcome = 'read'") == [(size,)]

    model.add(script)
    expected = fill(worker, size)
    worker.run("shell", "--command", FIND_THEMES)
    worker.start()
    began = time.monotonic()
    if fatal_call:
        worker.process.wait(PATIENCE_SECONDS)
        worker.start()
    wait_for(is_done, "the themes", PATIENCE_SECONDS)
    figures = {
        "answers": size,
        "calls": len(model.requests),
        "answers sent": sum(sent),
        "tokens": model.usage.total,
        "largest request, bytes": max(len(json.dumps(body)) for body in model.requests),
        "peak memory at the first call, MB": peaks[0],
        "peak memory, MB": max([*peaks, peak_mb(worker)]),
        "seconds": time.monotonic() - began,
    }
    counted = Counter(dict(worker.query(COUNTS)))
    faults = {
        "miscounted": (counted - expected).total() + (expected - counted).total(),
        "false quotes": worker.query(FALSE_QUOTES)[0][0],
        "requests refused": len(model.rejections),
        "tracebacks": worker.output.count("Traceback"),
    }
    return figures, Counter(faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--answers", type=int, default=5000)
    size = parser.parse_args().answers
    faults = Counter()

    def measure(answers, fatal_call=0):
        with redirect_stdout(sys.stderr), ExitStack() as stack:
            figures, found = run(stack, answers, fatal_call)
        faults.update(found)
        return figures

    few, many = measure(size // 10), measure(size)
    killed = measure(size, fatal_call=many["calls"] // 2 + 1)
    faults["calls beyond the answers' growth"] = max(many["calls"] - 10 * few["calls"], 0)
    faults["calls repeated, other than the one in flight"] = max(killed["calls"] - many["calls"] - 1, 0)
    faults["runs whose memory grew"] = sum(
        one["peak memory, MB"] > 1.1 * few["peak memory, MB"] for one in (many, killed)
    )
    print(f"{'few':>10} {'many':>10} {'ratio':>7} {'killed':>10}")
    for name in few:
        ratio = many[name] / few[name]
        print(f"{few[name]:>10,.0f} {many[name]:>10,.0f} {ratio:>6.2f}x {killed[name]:>10,.0f} {name}")
    for name, number in faults.items():
        print(f"{number:>10,} {name}")
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
