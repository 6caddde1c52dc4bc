"""The `journey` command, which is also `manage.py`: it gets the database ready and runs Django's commands."""

import gc
import os
import signal
import sys
from contextlib import nullcontext
from importlib import metadata
from types import FrameType

import django
from django.core.management import execute_from_command_line, get_commands

from journey.errors import SetupError
from journey.postgres import database
from journey.usage import usage

# `serve`, `worker`, `backup` and `restore` set up the database themselves.
NEED_NO_DATABASE = {
    "backup",
    "collectstatic",
    "compilemessages",
    "diffsettings",
    "doctor",
    "findstatic",
    "makemessages",
    "restore",
    "serve",
    "startapp",
    "worker",
}
# These work on the schema, so no migrations are applied before they run.
NEED_NO_TABLES = {
    "check",
    "dbshell",
    "makemigrations",
    "migrate",
    "optimizemigration",
    "showmigrations",
    "sqlmigrate",
    "squashmigrations",
}


def main() -> None:
    gc.set_threshold(20_000, 10, 10)  # The default costs a tenth of start-up, and pauses a server's streams.
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "journey.settings")
    for number in [signal.SIGTERM, signal.SIGHUP]:
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup has SIGHUP ignored
            signal.signal(number, _unwind)
    try:
        _run(sys.argv)
    except SetupError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run(argv: list[str]) -> None:
    django.setup()
    command = argv[1] if len(argv) > 1 else "help"
    if argv[1:] in ([], ["help"], ["-h"], ["--help"]):
        print(usage())
        return
    if argv[1:] == ["--version"]:
        print(f"Journey {metadata.version('journey')}, on Django {django.get_version()}")
        return
    if command == "runserver":
        raise SetupError("Use `serve`: Django's runserver has no websockets and no worker.")
    if command in NEED_NO_DATABASE or command not in get_commands() or {"-h", "--help"} & set(argv):
        execute_from_command_line(argv)
        return
    with database.available():
        if command not in NEED_NO_TABLES:
            _require_tables()
        with database.setup_lock() if command == "migrate" else nullcontext():
            execute_from_command_line(argv)


def _require_tables() -> None:
    if database.private_cluster():
        with database.setup_lock():
            database.migrate()
    elif not database.is_up_to_date():
        # Others may be using that database, so it is not migrated as a side effect.
        raise SetupError("The database at DATABASE_URL has migrations pending. Run `journey migrate` first.")


def _unwind(number: int, frame: FrameType | None) -> None:
    """Exits on a signal by raising SystemExit, so that `finally` blocks run. One of them stops Postgres."""
    sys.exit(128 + number)
