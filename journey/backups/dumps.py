"""Dumps and loads the database, with Postgres's own `pg_dump` and `psql`.

The dump is plain SQL, which unlike pg_dump's own format does not tie it to one version of those programs.
"""

import gzip
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import psycopg
from django.db import connection
from psycopg.conninfo import make_conninfo

from journey.backups.archive import CHUNK_BYTES
from journey.errors import SetupError
from journey.postgres import binaries

# pg_dump 17 and later begin with this, whatever the server, and earlier servers refuse it.
_NEWER_SETTING = b"\nSET transaction_timeout = 0;\n"


def major_version(database: psycopg.Connection[Any]) -> int:
    return database.info.server_version // 10_000


def find(name: str, major: int, *, or_older: bool = False) -> Path:
    """Returns the client program of that major version, or else the nearest newer one."""
    found = {version: path for path in reversed(binaries.clients(name)) if (version := _version_of(path))}
    if usable := [version for version in found if version >= major]:
        return found[min(usable)]
    if found and or_older:
        return found[max(found)]
    problem = f"{found[max(found)]} is version {max(found)}" if found else f"{name} is not installed"
    raise SetupError(
        f"{problem}, and the database is Postgres {major}. "
        f"Put {name} {major} or newer on PATH. On Debian it is in postgresql-client-{major}."
    )


def dump(pg_dump: Path, snapshot: str, into: IO[bytes]) -> None:
    """Writes the database as the snapshot sees it, as gzipped SQL that any role can load."""
    options = ["--snapshot", snapshot, "--compress=6", "--no-owner", "--no-privileges", "--no-comments"]
    with _running(pg_dump, options, stdin=subprocess.DEVNULL, stdout=into):
        pass


def load(psql: Path, dumped: IO[bytes]) -> None:
    """Loads a dump in one transaction."""
    options = ["--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1"]
    # A session of its own keeps Ctrl-C from psql, which then ends only when Postgres has settled the outcome.
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with _running(psql, options, start_new_session=True, **streams) as process, gzip.open(dumped) as sql:
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin as pipe:  # If psql has stopped, its status says so.
            # Not --single-transaction, which would commit half a dump if this process were killed.
            pipe.write(b"BEGIN;\n" + sql.read(4096).replace(_NEWER_SETTING, b"\n", 1))
            for chunk in iter(partial(sql.read, CHUNK_BYTES), b""):
                pipe.write(chunk)
            pipe.write(b"\nCOMMIT;\n")


@contextmanager
def _running(program: Path, options: list[str], **streams: Any) -> Iterator[subprocess.Popen[bytes]]:
    known = {option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()}
    parameters = {name: value for name, value in connection.get_connection_params().items() if name in known}
    environment = dict(os.environ)
    if password := parameters.pop("password", ""):  # Every user of a machine can read a command line.
        environment["PGPASSWORD"] = password
    command = [str(program), "--no-password", "--dbname", make_conninfo(**parameters), *options]
    with TemporaryFile() as errors:
        process = subprocess.Popen(command, env=environment, stderr=errors, **streams)
        try:
            yield process
            process.wait()
        except BaseException:
            if process.stdin:  # The end of its input makes psql roll back.
                with suppress(BrokenPipeError):
                    process.stdin.close()
            else:
                process.terminate()
            process.wait()
            raise
        if process.returncode:
            errors.seek(0)
            lines = errors.read(CHUNK_BYTES).decode(errors="replace").splitlines()
            causes = [line for line in lines if "error" in line.lower()] or lines
            cause = " ".join(causes[0].split()) if causes else f"it exited with {process.returncode}"
            raise SetupError(f"{program.name} failed: {cause.removeprefix(f'{program.name}: error: ')}")


def _version_of(program: Path) -> int:
    try:
        output = subprocess.run([program, "--version"], capture_output=True).stdout
    except OSError:
        return 0
    match = re.search(rb"\(PostgreSQL\) (\d+)", output)
    return int(match[1]) if match else 0
