"""Reads the site's figures from Postgres.

What has happened is given for the last five minutes, as gauges. Counters made from these tables would fall
whenever a conversation was erased, which Prometheus takes for a restart, and would read every row.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, get_args

import psycopg
from django.db import connection
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from chat.conf import setting
from chat.engine.access.visitors import digest
from chat.engine.core.model import FailureKind
from chat.engine.core.steps import Ending
from chat.engine.queue import HANDED_BACK, QUEUE, own_tasks
from chat.engine.runs.recovery import STALLED_SECONDS
from chat.engine.spending.caps import Scope, today
from chat.interview.models import Delivery
from journey.metrics import server_errors

logger = logging.getLogger(__name__)

RECENT = timedelta(minutes=5)
TIMEOUT_SECONDS = 3

_JOBS = "FROM procrastinate_jobs WHERE queue_name = ANY(%(queues)s) AND NOT abort_requested"
_DUE = "status = 'todo' AND (scheduled_at IS NULL OR scheduled_at <= now())"
_SITE = "FROM chat_account WHERE scope = 'site' AND key = '' AND day = %(today)s"


@dataclass(frozen=True)
class Gauge:
    name: str
    help: str
    sql: str  # It gives a number, or rows of a label and a number.
    label: str = ""
    always: Sequence[str] = ()  # These labels read 0 when they have no row, so that a rule has a series.


def gauges() -> list[Gauge]:
    tasks = sorted(own_tasks())
    return [
        Gauge(
            "workers",
            "Workers that are alive.",
            "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - %(stalled)s",
        ),
        *(
            Gauge(name, meaning, f"SELECT task_name, count(*) {_JOBS} AND {test} GROUP BY 1", "task", tasks)
            for name, meaning, test in [
                ("jobs_waiting", "Jobs that are due and have no worker yet.", _DUE),
                ("jobs_running", "Jobs that a worker has.", "status = 'doing'"),
                (
                    "jobs_scheduled",
                    "Jobs for later, such as retries.",
                    "status = 'todo' AND scheduled_at > now()",
                ),
            ]
        ),
        Gauge(
            "oldest_waiting_job_seconds",
            "How long the oldest waiting job has been due.",
            f"""SELECT extract(epoch FROM now() - min(greatest(scheduled_at, (
                SELECT max(at) FROM procrastinate_events WHERE job_id = procrastinate_jobs.id AND at <= now()
            )))) {_JOBS} AND {_DUE}""",
        ),
        Gauge(
            "runs_active",
            "Runs that are waiting or under way.",
            "SELECT count(*) FROM chat_run WHERE ending = ''",
        ),
        Gauge(
            "oldest_active_run_seconds",
            "The age of the oldest active run.",
            "SELECT extract(epoch FROM now() - min(created_at)) FROM chat_run WHERE ending = ''",
        ),
        Gauge(
            "recent_runs",
            "Runs that ended in the last 5 minutes.",
            "SELECT ending, count(*) FROM chat_run WHERE ended_at > now() - %(recent)s GROUP BY 1",
            "ending",
            list(Ending),
        ),
        Gauge(
            "recent_run_seconds",
            "How long those runs took, with their wait for a worker.",
            """SELECT unnest(ARRAY['50', '95', '99', '100']), unnest(
                percentile_cont(ARRAY[0.5, 0.95, 0.99, 1])
                WITHIN GROUP (ORDER BY extract(epoch FROM ended_at - created_at))
            ) FROM chat_run WHERE ended_at > now() - %(recent)s HAVING count(*) > 0""",
            "percentile",
        ),
        Gauge(
            "recent_conversations",
            "Conversations that changed in the last 5 minutes, with a model or in guided mode.",
            "SELECT agent, count(*) FROM chat_conversation WHERE updated_at > now() - %(recent)s GROUP BY 1",
            "agent",
        ),
        Gauge(
            "recent_incidents",
            "What went wrong in runs in the last 5 minutes, including calls that were tried again.",
            "SELECT kind, count(*) FROM chat_incident WHERE created_at > now() - %(recent)s GROUP BY 1",
            "kind",
            [*get_args(FailureKind), "crash"],
        ),
        Gauge(
            "webhook_deliveries",
            "Deliveries to webhooks that are pending, or were given up.",
            "SELECT status, count(*) FROM interview_delivery WHERE status <> 'delivered' GROUP BY 1",
            "status",
            [Delivery.Status.PENDING, Delivery.Status.FAILED],
        ),
        Gauge("spend_today_dollars", "What models have cost today, in US dollars.", f"SELECT cost {_SITE}"),
        Gauge("spend_today_tokens", "The tokens used today.", f"SELECT tokens {_SITE}"),
        Gauge(
            "spend_today_unpriced_tokens",
            "Those of today's tokens that have no price, and so are not in the dollars.",
            f"SELECT unpriced_tokens {_SITE}",
        ),
        Gauge(
            "caps_reached_today",
            "Spending caps that staff were told of today.",
            "SELECT scope, count(*) FROM chat_capalert WHERE day = %(today)s GROUP BY 1",
            "scope",
            get_args(Scope),
        ),
    ]


class Site(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            read = list(_read())
        except psycopg.Error as error:
            logger.warning("Cannot read the metrics: %s", str(error).partition("\n")[0])
            read = []
        yield GaugeMetricFamily("journey_database_up", "Whether Postgres gave the figures.", bool(read))
        for unit, cap in [
            ("dollars", setting("JOURNEY_SITE_USD")),
            ("tokens", setting("JOURNEY_SITE_TOKENS")),
        ]:
            yield GaugeMetricFamily(
                f"journey_spend_cap_{unit}", "The site's cap for a day, or 0.", float(cap)
            )
        yield from read


def exposition() -> bytes:
    """Returns every figure in Prometheus's text format."""
    return generate_latest(Site())


def _read() -> Iterator[Metric]:
    values = {
        "queues": [QUEUE, HANDED_BACK],
        "recent": RECENT,
        "stalled": timedelta(seconds=STALLED_SECONDS),
        "today": today(),
    }
    # A connection of its own, since the figures matter most when the pool has none to spare.
    parameters = {**connection.get_connection_params(), "connect_timeout": TIMEOUT_SECONDS}
    with psycopg.connect(**parameters) as database:
        database.execute(f"SET LOCAL statement_timeout = '{TIMEOUT_SECONDS}s'")
        for gauge in gauges():
            yield _family(gauge, database.execute(gauge.sql, values).fetchall())
        errors = database.execute(
            "SELECT count FROM chat_tally WHERE key = %s", [digest(server_errors.TALLY)]
        )
        yield CounterMetricFamily(
            "journey_server_errors", "Requests that ended in an exception.", _number(errors.fetchall())
        )


def _family(gauge: Gauge, rows: list[Any]) -> Metric:
    name = f"journey_{gauge.name}"
    if not gauge.label:
        return GaugeMetricFamily(name, gauge.help, _number(rows))
    family = GaugeMetricFamily(name, gauge.help, labels=[gauge.label])
    for label, value in (dict.fromkeys(map(str, gauge.always), 0) | dict(rows)).items():
        family.add_metric([label], float(value))
    return family


def _number(rows: list[Any]) -> float:
    return float(rows[0][0] or 0) if rows else 0
