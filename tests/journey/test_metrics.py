"""What `/metrics` says, and to whom."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from chat.models import Account, Run
from chat.testing import HttpError
from journey.metrics import readings
from journey.metrics.endpoint import with_metrics
from journey.uploads.removal import remove_upload
from tests.support.server import ROOT

TOKEN = "a-token-for-the-monitor"


def figures():
    families = text_string_to_metric_families(readings.exposition().decode())
    return {
        " ".join([sample.name.removeprefix("journey_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }


def test_the_queue_gives_its_depth_and_its_longest_wait(transactional_db):
    remove_upload.defer(name="waits")
    remove_upload.configure(schedule_in={"hours": 1}).defer(name="later")
    with connection.cursor() as cursor:
        cursor.execute("UPDATE procrastinate_events SET at = at - interval '90 s'")

    now = figures()

    assert [now[f"jobs_{state} {remove_upload.name}"] for state in ["waiting", "running", "scheduled"]] == [
        1,
        0,
        1,
    ]
    assert 90 <= now["oldest_waiting_job_seconds"] < 150
    assert (now["workers"], now["database_up"]) == (0, 1)


def test_runs_errors_and_spend_are_those_of_the_database(start_chat, claude):
    talk = start_chat()
    claude.add("Long ago.", HttpError(529), "Hello.", HttpError(401))
    for words in ["One", "Two", "Three"]:
        talk.say(words)
    talk.send("Four")
    for run, (ago, took) in zip(Run.objects.order_by("pk"), [(600, 99), (0, 2), (0, 4)], strict=False):
        run.ended_at = timezone.now() - timedelta(seconds=ago)
        run.created_at = run.ended_at - timedelta(seconds=took)
        run.save()
    site = Account.objects.get(scope="site")

    assert site.cost > 0
    assert (
        figures().items()
        >= {
            "runs_active": 1,
            "recent_runs done": 1,
            "recent_runs failed": 1,
            "recent_runs stopped": 0,
            "recent_run_seconds 50": 3,
            "recent_run_seconds 100": 4,
            "recent_incidents busy": 1,
            "recent_incidents auth": 1,
            "recent_conversations assistant": 1,
            "spend_today_dollars": float(site.cost),
            "spend_today_tokens": site.tokens,
            "spend_cap_dollars": 200,
        }.items()
    )


def test_a_guided_interview_shows_whether_or_not_it_has_runs(start_journey):
    talk = start_journey({"key": "name", "question": "Your name?"})
    Run.objects.all().delete()

    assert figures()[f"recent_conversations {talk.conversation.agent}"] == 1


def test_a_request_that_ends_in_an_exception_is_counted(transactional_db, settings, monkeypatch):
    settings.JOURNEY_METRICS_TOKEN = TOKEN
    monkeypatch.setattr("chat.web.views.health._probe", lambda: 1 / 0)
    client = Client(raise_request_exception=False)

    assert [client.get(path).status_code for path in ["/healthz", "/missing", "/healthz"]] == [500, 404, 500]
    assert figures()["server_errors_total"] == 2


def test_without_the_database_it_says_so_and_gives_no_zeros(db, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(connection.settings_dict, "NAME", "missing")
        now = figures()

    assert now["database_up"] == 0 and "workers" not in now


def test_it_is_off_by_default():
    assert with_metrics(application := object()) is application


@pytest.mark.parametrize(
    ("method", "authorization", "status"),
    [
        ("GET", f"Bearer {TOKEN}", 200),
        ("GET", "", 401),
        ("GET", "Bearer ", 401),
        ("GET", f"Bearer {TOKEN}é", 401),
        ("GET", f"Basic {TOKEN}", 401),
        ("POST", f"Bearer {TOKEN}", 405),
    ],
)
async def test_only_the_token_reads_it(db, settings, method, authorization, status):
    settings.JOURNEY_METRICS_TOKEN, sent = TOKEN, []

    async def send(message):
        sent.append(message)

    scope = {"path": "/metrics", "method": method, "headers": [(b"authorization", authorization.encode())]}
    await with_metrics(None)(scope, None, send)

    assert (sent[0]["status"], b"journey_workers" in sent[1]["body"]) == (status, status == 200)


def test_the_manual_names_every_figure_and_no_other(db):
    in_code = set(re.findall(r"^# TYPE (\w+)", readings.exposition().decode(), re.M))

    assert set(re.findall(r"\bjourney_\w+", (ROOT / "docs/hosting/monitoring.md").read_text())) == in_code
