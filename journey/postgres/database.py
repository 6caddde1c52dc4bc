"""Gets the database ready for a command, whether it is ours or DATABASE_URL's."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from journey.errors import SetupError
from journey.postgres.cluster import Cluster

SETUP_LOCK = int.from_bytes(b"journey")
IDLE_TRANSACTION_SECONDS = 10


def private_cluster(*, room_for: int = 0) -> Cluster | None:
    if not settings.JOURNEY_PRIVATE_POSTGRES:
        return None
    return Cluster(settings.JOURNEY_DATA_DIR, connections=room_for)


@contextmanager
def available(*, room_for: int = 0) -> Iterator[None]:
    cluster = private_cluster(room_for=room_for)
    with cluster.running() if cluster else nullcontext():
        # The pool would retry in silence and then report a timeout. A plain connection gives the cause.
        connect().close()
        try:
            yield
        finally:
            disconnect()


def disconnect() -> None:
    connections.close_all()
    connection.close_pool()  # type: ignore[attr-defined]


@contextmanager
def setup_lock() -> Iterator[None]:
    """Holds a lock, so that processes that start together take turns at migrating and loading data."""
    with connect() as holder:
        holder.execute("SELECT pg_advisory_lock(%s)", [SETUP_LOCK])
        yield


def is_up_to_date() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate() -> None:
    """Applies any pending migrations. It writes to stderr, leaving stdout to the command's own result."""
    try:
        if not is_up_to_date():
            print("Bringing the database up to date", file=sys.stderr)
            call_command("migrate", interactive=False, verbosity=0, stdout=sys.stderr)
    except DatabaseError as error:
        raise SetupError(f"Cannot migrate the database: {_first_line(error)}") from error


def end_idle_transactions() -> None:
    """Has Postgres roll back this process's transactions if it freezes, so that their locks are freed."""
    options = connection.settings_dict["OPTIONS"]
    ours = f"-c idle_in_transaction_session_timeout={IDLE_TRANSACTION_SECONDS}s"
    options["options"] = f"{ours} {options.get('options', '')}"  # Options in DATABASE_URL override ours.
    disconnect()


def identity() -> str:
    """Returns an id for this database.

    It is the same for all who use the database, however they reach it, and different for a restored dump.
    """
    with connect() as database:
        facts = database.execute("SELECT oid FROM pg_database WHERE datname = current_database()").fetchall()
        with suppress(psycopg.Error):  # Some hosts withhold it.
            facts += database.execute("SELECT system_identifier FROM pg_control_system()").fetchall()
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def connect() -> psycopg.Connection[Any]:
    try:
        return psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.Error as error:
        source = "the private Postgres" if settings.JOURNEY_PRIVATE_POSTGRES else "DATABASE_URL"
        raise SetupError(f"Cannot connect to {source}: {_first_line(error)}") from error


def _first_line(error: Exception) -> str:
    return " ".join(str(error).partition("\n")[0].split()).removeprefix("connection failed: ")
