"""How many connections to Postgres the processes need, and whether it has room for them."""

from django.conf import settings

from journey.errors import SetupError
from journey.postgres import database

_FOR_A_WORKER = 5  # Its pool, and the one on which it listens.
_FOR_HEALTH = _FOR_THE_PARENT = 1
_ROOM = """SELECT least(
    current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
        - coalesce(current_setting('reserved_connections', true)::int, 0),
    (SELECT nullif(rolconnlimit, -1) FROM pg_roles WHERE rolname = session_user AND NOT rolsuper),
    (SELECT nullif(datconnlimit, -1) FROM pg_database
        WHERE datname = current_database() AND current_setting('is_superuser') = 'off'))"""


def needed(count: int, *, with_worker: bool) -> int:
    pool: int = settings.DATABASES["default"]["OPTIONS"]["pool"]["max_size"]
    return count * (pool + _FOR_HEALTH + (_FOR_A_WORKER if with_worker else 0)) + _FOR_THE_PARENT


def check_room(count: int, *, with_worker: bool) -> None:
    """Refuses to start processes that would run out of connections just when they are busiest."""
    with database.connect() as connection:
        [(room,)] = connection.execute(_ROOM).fetchall()
    if (need := needed(count, with_worker=with_worker)) > room:
        advice = (
            "It was already running with that limit. Stop whatever else is using it, and start again."
            if settings.JOURNEY_PRIVATE_POSTGRES
            else "Raise max_connections, or the role's or database's limit, or use fewer workers."
        )
        raise SetupError(
            f"--workers {count} needs up to {need} connections, and Postgres allows {room}. {advice}"
        )
