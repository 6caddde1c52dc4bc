"""Empty tables of its own for an evaluation, in a schema beside the operator's.

A server on the same database looks only in its own schema. So its worker takes none of our runs, its pages
count none of our answers, and whatever Confirm enqueues is dropped with the schema. Uploads and signals,
which are outside the database, are kept in too.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from django.conf import settings
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.test import override_settings

from chat.conversations import Refusal
from chat.interview.signals import interview_completed

PREFIX = "journey_evaluation_"
# Each schema is named after a connection that lasts as long as its evaluation.
_ABANDONED = f"""SELECT nspname FROM pg_namespace
    WHERE nspname ~ '^{PREFIX}[0-9]+$' AND pg_has_role(nspowner, 'USAGE')
    AND nspname NOT IN (SELECT '{PREFIX}' || pid FROM pg_stat_activity WHERE pid <> pg_backend_pid())"""


@contextmanager
def scratch_tables() -> Iterator[None]:
    """Has every thread of this process use empty tables in a new schema, until the block ends."""
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as keeper:
        schema = _create_schema(keeper)
        try:
            with _searching_only(schema), _uploads_in_memory(), _without_receivers():
                _migrate()
                yield
        finally:
            keeper.execute(f"DROP SCHEMA {schema} CASCADE")


def _create_schema(keeper: psycopg.Connection[Any]) -> str:
    for (abandoned,) in keeper.execute(_ABANDONED).fetchall():
        keeper.execute(f"DROP SCHEMA IF EXISTS {abandoned} CASCADE")
    schema = f"{PREFIX}{keeper.execute('SELECT pg_backend_pid()').fetchall()[0][0]}"
    try:
        keeper.execute(f"CREATE SCHEMA {schema}")
    except psycopg.Error as error:
        raise Refusal(f"An evaluation needs to create a temporary schema: {error}") from error
    return schema


@contextmanager
def _searching_only(schema: str) -> Iterator[None]:
    options = connection.settings_dict["OPTIONS"]
    before = options.get("options", "")
    _reconnect(f"{before} -c search_path={schema}")
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT current_schemas(false)::text[]")
            if cursor.fetchone()[0] != [schema]:
                raise Refusal("The connection ignores search_path. Connect to Postgres without a pooler.")
        yield
    finally:
        _reconnect(before)


def _uploads_in_memory() -> override_settings:
    in_memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    return override_settings(STORAGES={**settings.STORAGES, "default": in_memory})


@contextmanager
def _without_receivers() -> Iterator[None]:
    """Keeps a project's own code from acting on made-up answers to its real journey."""
    receivers, interview_completed.receivers = interview_completed.receivers, []
    try:
        yield
    finally:
        interview_completed.receivers = receivers


def _reconnect(options: str) -> None:
    connections.close_all()
    connection.close_pool()  # type: ignore[attr-defined]
    connection.settings_dict["OPTIONS"]["options"] = options


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    leaves = executor.loader.graph.leaf_nodes()
    executor.migrate([leaf for leaf in leaves if leaf[0] in ("chat", "interview", "procrastinate")])
