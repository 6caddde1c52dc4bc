"""Makes a backup, while Journey runs or not. The dump and the list of uploads come from one snapshot."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any

import psycopg
from django.apps import apps
from django.conf import settings
from django.utils import timezone
from psycopg import sql

from chat.models import Attachment
from journey.backups import archive, dumps
from journey.errors import SetupError
from journey.postgres import database

_NO_TIME_LIMITS = "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0"
_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"


@dataclass
class Uploads:
    saved: int = 0
    erased: int = 0  # Since the snapshot.
    lost: int = 0
    first_lost: str = ""


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """Yields a file that only its owner can read. It gets its name once it is whole and on the disk."""
    if path.is_dir():
        raise SetupError(f"{path} is a folder. Give a file’s name, such as {path / 'journey.tar.gz'}.")
    if os.path.lexists(path):
        raise SetupError(f"{path} exists already. Choose another name, or delete it first.")
    with NamedTemporaryFile(
        dir=path.parent, prefix=f".{path.name}.", suffix=".partial", delete=False
    ) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            Path(draft.name).rename(path)
        finally:
            Path(draft.name).unlink(missing_ok=True)


def save(file: IO[bytes], scratch: Path) -> Uploads:
    """Writes a backup to the file. The dump waits in the folder `scratch`, since tar needs its size first."""
    cluster = database.private_cluster()
    if cluster and not cluster.folder.exists():
        raise SetupError(
            f"There is no database in {settings.JOURNEY_DATA_DIR}. "
            "Give this command the server's JOURNEY_DATA_DIR or DATABASE_URL."
        )
    with database.available(), database.connect() as snapshot, TemporaryFile(dir=scratch) as dumped:
        pg_dump = dumps.find("pg_dump", dumps.major_version(snapshot))
        snapshot_id = _begin(snapshot)
        with archive.writing(file, _manifest(snapshot), settings.SECRET_KEY) as writer:
            # Uploads go first, because they can be erased meanwhile and the snapshot's rows cannot.
            uploads = _add_uploads(writer, snapshot)
            dumps.dump(pg_dump, snapshot_id, dumped)
            dumped.seek(0)
            writer.add(archive.DATABASE, dumped, os.fstat(dumped.fileno()).st_size)
    return uploads


def _begin(snapshot: psycopg.Connection[Any]) -> str:
    """Begins the transaction, and returns the name by which pg_dump can see what it sees.

    Its locks hold up only a migration. The set-up lock is soon let go, so that a server can restart.
    """
    snapshot.execute(_NO_TIME_LIMITS)
    with database.setup_lock():
        tables = [name for (name,) in snapshot.execute(_TABLES)]
        if Attachment._meta.db_table not in tables:
            raise SetupError("The database has none of Journey's tables.")
        snapshot.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        names = sql.SQL(", ").join(map(sql.Identifier, tables))
        snapshot.execute(sql.SQL("LOCK TABLE {} IN ACCESS SHARE MODE").format(names))
        return str(snapshot.execute("SELECT pg_export_snapshot()").fetchall()[0][0])


def _manifest(snapshot: psycopg.Connection[Any]) -> archive.Manifest:
    # An app that has been removed leaves its rows behind, and they would pass for a newer release's.
    applied = snapshot.execute(
        "SELECT app, name FROM django_migrations WHERE app = ANY(%s) ORDER BY id", [list(apps.app_configs)]
    )
    return archive.Manifest(
        format=archive.FORMAT,
        made_at=timezone.now(),
        postgres=dumps.major_version(snapshot),
        migrations=applied.fetchall(),
    )


def _add_uploads(writer: archive.Writer, snapshot: psycopg.Connection[Any]) -> Uploads:
    uploads = Uploads()
    with snapshot.cursor("uploads") as rows:  # A named cursor fetches a few rows at a time.
        rows.execute(f"SELECT DISTINCT path, size FROM {Attachment._meta.db_table}")
        for path, size in rows:
            try:
                data = Attachment(path=path, size=size).read()
            except OSError as error:
                if error.errno and not isinstance(error, FileNotFoundError):  # It is there, but unreadable.
                    raise
                if Attachment.objects.filter(path=path).exists():
                    uploads.lost += 1
                    uploads.first_lost = uploads.first_lost or path
                else:
                    uploads.erased += 1
            else:
                writer.add_bytes(archive.UPLOADS + path, data)
                uploads.saved += 1
    return uploads
