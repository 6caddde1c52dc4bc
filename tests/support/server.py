"""The real `journey serve`, as a subprocess.

- `server`, or `start_server(**env)`: for one test, on the test database, so the ORM sees what it sees.
- `shared_server`, or `start_shared_server(**env)`: for a whole module, on a database of its own.
- `Worker` is `journey worker`.
- Pass `DATABASE_URL=own_database` to give one test's server a database of its own.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from django.db import connection

from tests.support.database import cloned_database, database_url

ROOT = Path(__file__).resolve().parents[2]
JOURNEY = [sys.executable, str(ROOT / "manage.py")]
PATIENCE_SECONDS = 60
RUN_COMMANDS = """
import io, json, sys
from django.core.management import call_command
for line in sys.stdin:
    call_command(*json.loads(line), stdout=(output := io.StringIO()))
    print(json.dumps(output.getvalue()), flush=True)
"""


def wait_for(condition, what="the condition", seconds=PATIENCE_SECONDS):
    """Poll until `condition()` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.02)
    return result


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


class Server:
    """Keyword arguments are environment variables, and None unsets one. With no DATABASE_URL, it runs its
    own Postgres. `folder` is its working folder, and holds its data. Leaving a `with` block stops it."""

    def __init__(self, *arguments, command=JOURNEY, **env):
        self._temporary = tempfile.TemporaryDirectory(prefix="journey-server-")
        self.folder = Path(self._temporary.name)
        self.command = command
        self.arguments = arguments
        self.env = {
            "DJANGO_SETTINGS_MODULE": None,
            "DJANGO_ALLOW_ASYNC_UNSAFE": None,
            "PYTHONPATH": ROOT,
            "JOURNEY_DATA_DIR": self.folder / "data",
            **env,
        }
        self.port = 0
        self.url = None
        self.process = None
        self._caller = None
        self._log = self.folder / "output.log"
        self._log.touch()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        try:
            self._stop_caller()
            self.stop()
        finally:
            print(self.output)  # pytest shows it when the test has failed
            self._temporary.cleanup()

    @property
    def output(self):
        """All that it has printed, on stdout and stderr, over every start."""
        return self._log.read_text(errors="replace")

    def start(self):
        """Wait until it serves. The first start picks a free port, and later ones keep it."""
        already_printed = len(self.output)
        with self._log.open("ab") as log:
            self.process = self.spawn("serve", "--port", self.port, *self.arguments, stdout=log, stderr=log)

        def address():
            assert self.process.poll() is None, f"The server exited:\n{self.output}"
            return re.search(r"running at (http://\S+:(\d+))/", self.output[already_printed:])

        match = wait_for(address, "the server to start")
        self.url, self.port = match[1], int(match[2])
        return self

    def stop(self, signal_number=signal.SIGTERM):
        """Its exit status."""
        if self.process is None:
            return None
        self.process.send_signal(signal_number)
        try:
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)

    def children(self, words=""):
        """The ids of its child processes that have those words in their command."""
        listing = subprocess.check_output(["ps", "-Aww", "-o", "ppid=,pid=,args="], text=True)
        rows = re.findall(rf"^ *{self.process.pid} +(\d+) (.*)", listing, re.M)
        return [int(pid) for pid, command in rows if words in command]

    def workers(self):
        """The ids of the processes that serve, for `Server("--workers", 2)`."""
        return self.children("--workers")

    def restart(self):
        self.stop()
        return self.start()

    def wait_for_output(self, pattern):
        return wait_for(lambda: re.search(pattern, self.output), f"the server to print {pattern!r}")

    def spawn(self, *arguments, **options):
        """Start `journey ...` with this server's settings."""
        env = {name: str(value) for name, value in {**os.environ, **self.env}.items() if value is not None}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, env=env, cwd=self.folder, text=True, **{**pipes, **options})

    def attempt(self, *arguments):
        """Run `journey ...` to its end, for its `returncode`, `stdout` and `stderr`."""
        with self.spawn(*arguments) as process:
            try:
                stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
            finally:
                process.terminate()
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run(self, *arguments):
        """The stdout of a `journey ...` that must succeed."""
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def call(self, *arguments):
        """As `run`, in a process that is kept for the next call, since it takes seconds to start one."""
        if self._caller is None:
            self._caller = self.spawn("shell", "-v0", "-c", RUN_COMMANDS, stdin=subprocess.PIPE, stderr=None)
        print(json.dumps([*map(str, arguments)]), file=self._caller.stdin, flush=True)
        if not (reply := self._caller.stdout.readline()):
            self._stop_caller()
            pytest.fail(f"`journey {arguments[0]}` failed. The reason is in the captured stderr.")
        return json.loads(reply)

    def _stop_caller(self):
        if self._caller:
            with self._caller:
                self._caller.terminate()
            self._caller = None

    def query(self, sql, *parameters):
        """Rows from the database that its DATABASE_URL names."""
        with psycopg.connect(self.env["DATABASE_URL"]) as database:
            cursor = database.execute(sql, parameters or None)
            return cursor.fetchall() if cursor.description else []


class Worker(Server):
    def start(self):
        already_printed = len(self.output)
        with self._log.open("ab") as log:
            self.process = self.spawn("worker", stdout=log, stderr=log)

        def is_running():
            assert self.process.poll() is None, f"The worker exited:\n{self.output}"
            return "worker is running" in self.output[already_printed:]

        wait_for(is_running, "the worker to start")
        return self


@pytest.fixture(scope="module")
def new_database(django_db_setup):
    """Each lasts as long as the module, so that none is dropped under a server that has yet to stop."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(cloned_database())


@pytest.fixture
def own_database(new_database):
    return new_database()


@pytest.fixture
def start_server(transactional_db):
    with ExitStack() as stack:

        def start(*arguments, **env):
            env.setdefault("DATABASE_URL", database_url(connection.settings_dict["NAME"]))
            return stack.enter_context(Server(*arguments, **env)).start()

        yield start


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture(scope="module")
def start_shared_server(new_database):
    with ExitStack() as stack:

        def start(*arguments, **env):
            return stack.enter_context(Server(*arguments, DATABASE_URL=new_database(), **env)).start()

        yield start


@pytest.fixture(scope="module")
def shared_server(start_shared_server):
    return start_shared_server()
