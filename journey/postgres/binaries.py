"""Finds Postgres's programs: those installed, else conda-forge's."""

import os
import re
import subprocess
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from journey.postgres import conda
from journey.postgres.account import Account

OLDEST = 15
DOWNLOADED = 18
# Where packages put the server's programs without putting them on PATH.
USUAL_FOLDERS = [
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    "/Applications/Postgres.app/Contents/Versions/*/bin",
]


def find(account: Account, major: int | None = None) -> Path:
    """Returns the folder with `postgres` and `initdb`, downloading them if need be.

    An existing cluster needs the major version that made it.
    """
    return installed(account, major) or conda.fetch("postgresql", str(major or DOWNLOADED))


def installed(account: Account, major: int | None = None) -> Path | None:
    for folder in _candidates():
        version = _major_version(folder, account)
        if version == major or (major is None and version >= OLDEST):
            return folder
    return None


def clients(name: str) -> list[Path]:
    """Returns every copy of a client program such as `pg_dump`, including those that Journey downloaded."""
    complete = glob(f"{conda.cache_folder()}/postgresql-*/.complete")  # noqa: PTH207
    downloaded = [done.with_name("bin") for done in map(Path, complete)]
    programs = [Path(folder, name) for folder in _folders()] + [folder / name for folder in downloaded]
    return [program for program in programs if os.access(program, os.X_OK)]


def _folders() -> list[str]:
    usual = [folder for pattern in USUAL_FOLDERS for folder in sorted(glob(pattern), reverse=True)]  # noqa: PTH207
    return [*os.get_exec_path(), *usual]


def _candidates() -> Iterator[Path]:
    for folder in _folders():
        initdb = Path(folder, "initdb")
        if os.access(initdb, os.X_OK):
            yield initdb.resolve().parent


def _major_version(folder: Path, account: Account) -> int:
    """Returns the major version of the Postgres in this folder, or 0 if the account cannot run it."""
    try:
        process = account.spawn([folder / "postgres", "--version"], output=subprocess.PIPE)
    except OSError:
        return 0
    match = re.search(rb"\(PostgreSQL\) (\d+)", process.communicate()[0])
    return int(match[1]) if match else 0
