from collections.abc import Mapping, Sequence
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections


def execute(sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[Any]:
    """Runs SQL that is run often, on Django's connection, and returns any rows.

    Postgres binds the parameters. Where the database's options have a `prepare_threshold`, it also plans
    the statement only once.
    """
    database = connections[DEFAULT_DB_ALIAS]
    if database.connection is None:
        database.ensure_connection()
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    with database.wrap_database_errors:
        cursor = psycopg.Cursor(database.connection)
    wrap(cursor).execute(sql, parameters)  # type: ignore[arg-type]
    return cursor.fetchall() if cursor.rownumber is not None else []
