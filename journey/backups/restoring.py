"""Restores a backup into an empty database, whole or not at all.

The database's one transaction comes last. Until it commits the target counts as empty, so a restore that
was killed can simply be run again.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any

import psycopg
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.migrations.loader import MigrationLoader

from chat.engine.transcript.uploads import MAX_ENCODED_BYTES
from journey import data_folder
from journey.backups import archive, dumps
from journey.errors import SetupError
from journey.postgres import database
from journey.server.process_lock import PROCESS_LOCK
from journey.uploads.removal import remove_now

# An extension's own do not count.
_TABLES = """SELECT FROM pg_class WHERE relnamespace = current_schema()::regnamespace
    AND relkind IN ('r', 'p') AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')"""


def restore(file: IO[bytes], name: str) -> tuple[archive.Manifest, str, int]:
    """Returns the backup's manifest, its secret key, and how many uploads it has."""
    manifest, key = archive.verify(file, name)
    if unknown := set(manifest.migrations) - set(MigrationLoader(None).disk_migrations):
        raise SetupError(
            f"{name} was made by a newer release of Journey or of a package that it uses: this one lacks "
            f"the migration {'.'.join(min(unknown))}. Upgrade, and then restore it."
        )
    with database.available(), database.connect() as target, ExitStack() as stack:
        _claim(target)
        psql = dumps.find("psql", dumps.major_version(target), or_older=True)
        added = stack.enter_context(_undone_unless_loaded(target))
        count = 0
        for member, content in archive.members(file):
            if member.name.startswith(archive.UPLOADS):
                _put_upload(member.name.removeprefix(archive.UPLOADS), content, member.size, added)
                count += 1
            elif member.name == archive.DATABASE:
                data_folder.replace_secret_key(settings.JOURNEY_DATA_DIR, key)
                dumps.load(psql, content)
        with suppress(psycopg.Error):  # Without statistics the first pages are slow, and no worse.
            target.execute("ANALYZE")
    return manifest, key, count


def _claim(target: psycopg.Connection[Any]) -> None:
    """Checks that the database is empty, and keeps servers and other commands off it until it is closed."""
    locks = "SELECT pg_try_advisory_lock(%s) AND pg_try_advisory_lock(%s)"
    [(is_ours,)] = target.execute(locks, [PROCESS_LOCK, database.SETUP_LOCK]).fetchall()
    if not _is_empty(target):
        raise SetupError(
            f"{settings.JOURNEY_DATA_DIR} has a database already. Set JOURNEY_DATA_DIR to a new folder."
            if settings.JOURNEY_PRIVATE_POSTGRES
            else "The database at DATABASE_URL is not empty. Create a new one, and point DATABASE_URL at it."
        )
    if not is_ours:
        raise SetupError("Another Journey process is using this database. Stop it, and then restore.")


def _is_empty(target: psycopg.Connection[Any]) -> bool:
    return not target.execute(_TABLES).rowcount


@contextmanager
def _undone_unless_loaded(target: psycopg.Connection[Any]) -> Iterator[IO[str]]:
    """Yields a file for the names of the uploads that are added. A failure removes those, and the key."""
    folder = settings.JOURNEY_DATA_DIR
    old_key = data_folder.stored_secret_key(folder)
    with TemporaryFile("w+", dir=folder) as added:
        try:
            yield added
        except BaseException:
            # If Postgres cannot say whether it committed, all stays: files without rows do no harm.
            with suppress(Exception):
                if _is_empty(target):
                    data_folder.put_back_secret_key(folder, old_key)
                    added.seek(0)
                    for line in added:
                        remove_now(line.removesuffix("\n"))
            raise


def _put_upload(path: str, content: IO[bytes], size: int, added: IO[str]) -> None:
    if size > MAX_ENCODED_BYTES:
        raise SetupError(f"The backup's upload {path} is larger than any that Journey takes.")
    # A name is random and its bytes never change, so a bucket that outlived its database has the right ones.
    with suppress(FileNotFoundError):
        if default_storage.size(path) == size:
            return
        remove_now(path)  # A restore was killed as it wrote this one.
    added.write(f"{path}\n")
    if (saved := default_storage.save(path, ContentFile(content.read()))) != path:
        added.write(f"{saved}\n")
        raise SetupError(f"The storage would not keep the name of the upload {path}.")
