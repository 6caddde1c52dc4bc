from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.db import DatabaseError

from chat.engine.errors import StoreDown
from journey.errors import SetupError


@contextmanager
def explained(outcome: str) -> Iterator[None]:
    """Turns a failure of the disk, the database or the store into one line that ends with the outcome."""
    try:
        yield
    except (SetupError, OSError, StoreDown, psycopg.Error, DatabaseError) as error:
        if isinstance(error, StoreDown):
            cause = error.cause
        elif isinstance(error, OSError) and error.strerror:
            cause = f"{error.strerror}: {error.filename}" if error.filename else error.strerror
        else:
            cause = str(error).partition("\n")[0]
        raise SetupError(f"{cause.removesuffix('.')}. {outcome}") from error
