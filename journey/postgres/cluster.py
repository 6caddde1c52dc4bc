"""The private cluster. The first process that needs it starts it, and the last to leave stops it.

Three locks say what is going on, and none can go stale:
- `postgres-users.lock` is shared by every process that is using the cluster.
- `postgres-control.lock` is held by whoever is starting or stopping it.
- The cluster's folder is held by Postgres's own processes, which inherit the lock.
"""

import logging
import os
import shutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import Popen

from journey import locks
from journey.errors import SetupError
from journey.postgres import address, binaries
from journey.postgres.account import Account

logger = logging.getLogger(__name__)

USER = "journey"
# Byte order keeps indexes valid across system upgrades. The character type lets a search for é find É.
LOCALE = ["--locale", "C", "--lc-ctype", "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"]
SUPERVISION_SECONDS = 0.5
TIMEOUT_SECONDS = 120
USUAL_CONNECTIONS, SPARE_CONNECTIONS = 100, 20


class Cluster:
    def __init__(self, data_folder: Path, *, connections: int = 0) -> None:
        """Describes the cluster in the data folder, without starting it.

        If this process starts Postgres, it makes room for that many connections, and some to spare.
        """
        self._max_connections = connections + SPARE_CONNECTIONS
        self.folder = data_folder / "postgres"
        self.log = data_folder / "postgres.log"
        self._users_lock = data_folder / "postgres-users.lock"
        self._control_lock = data_folder / "postgres-control.lock"
        self._postmaster: Popen[bytes] | None = None

    @property
    def connection_parameters(self) -> dict[str, str]:
        host = str(address.socket_folder(self.folder))
        return {"host": host, "port": str(address.PORT), "user": USER, "dbname": "postgres"}

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with locks.hold(self._users_lock, shared=True):
                self._ensure_started()
                yield
        finally:
            with locks.hold(self._control_lock):
                if not locks.is_held(self._users_lock):
                    self._stop()

    @contextmanager
    def supervised(self) -> Iterator[None]:
        """Restarts Postgres whenever it dies, while the block lasts. Use it inside `running()`."""
        done = threading.Event()
        supervisor = threading.Thread(target=self._supervise, args=[done], name="postgres-supervisor")
        supervisor.start()
        try:
            yield
        finally:
            done.set()
            supervisor.join()

    def _supervise(self, done: threading.Event) -> None:
        pause = SUPERVISION_SECONDS
        while not done.wait(pause):
            try:
                with locks.hold(self._control_lock):
                    address.make_link(self.folder)  # Some systems delete old files from /tmp.
                    if not self._is_alive():
                        logger.warning("Postgres has stopped. Starting it again.")
                        self._start()
                pause = SUPERVISION_SECONDS
            except (SetupError, OSError) as error:
                logger.error("%s", error)
                pause = min(pause * 2, 30)

    def _ensure_started(self) -> None:
        with locks.hold(self._control_lock):
            address.make_link(self.folder)
            # It may be recovering or stopping, or a killed postmaster's children may be on their way out.
            self._wait_until(lambda: self._is_ready() or not self._is_alive(), "start or stop")
            if not self.folder.exists():
                self._create()
            if not self._is_ready():
                self._start()

    def _create(self) -> None:
        account = Account.for_cluster(self.folder)
        initdb = binaries.find(account) / "initdb"
        print(f"Creating a database in {self.folder}", file=sys.stderr)
        # Built aside and then renamed, so that an interrupted start leaves no half-made cluster.
        draft = self.folder.with_suffix(".new")
        if draft.exists():
            with locks.hold(draft):
                shutil.rmtree(draft)
        draft.mkdir()
        options = ["--username", USER, "--auth", "trust", "--encoding", "UTF8"]
        if self._spawn(account, initdb, draft, [*options, *LOCALE]).wait():
            raise self._failure("be created")
        draft.rename(self.folder)

    def _start(self) -> None:
        account = Account.for_cluster(self.folder)
        postgres = binaries.find(account, self.major_version()) / "postgres"
        # Postgres is not running, but would trust these files if their pid were a zombie's or reused.
        for name in ["postmaster.pid", f"{address.SOCKET}.lock"]:
            (self.folder / name).unlink(missing_ok=True)
        options = ["-h", "", "-k", ".", "-p", str(address.PORT)]
        if self._max_connections > USUAL_CONNECTIONS:
            options += ["-N", str(self._max_connections)]
        postmaster = self._postmaster = self._spawn(account, postgres, self.folder, options)
        self._wait_until(lambda: self._is_ready() or postmaster.poll() is not None, "start")
        if postmaster.returncode is not None:
            raise self._failure("start")

    def _stop(self) -> None:
        self._wait_until(lambda: self._is_listening() or not self._is_alive(), "stop")
        if self._is_alive():
            with suppress(ProcessLookupError, IndexError):
                os.kill(int(self._pid_file()[0]), signal.SIGINT)
            self._wait_until(lambda: not self._is_alive(), "stop")
        if self._postmaster:
            self._postmaster.wait()
        address.remove_link(self.folder)

    def _spawn(self, account: Account, program: Path, folder: Path, options: list[str]) -> Popen[bytes]:
        account.take_over(folder)
        if self.log.exists():
            self.log.replace(self.log.with_suffix(".previous.log"))
        self.log.touch(mode=0o600)  # It quotes the statements that fail.
        account.take(self.log)
        with locks.hold(folder) as descriptor, self.log.open("ab") as log:
            command = [program, "-D", account.path_to(folder, descriptor), *options]
            return account.spawn(list(map(str, command)), output=log.fileno(), pass_fds=[descriptor])

    def _is_alive(self) -> bool:
        return self.folder.is_dir() and locks.is_held(self.folder)

    def _is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            return probe.connect_ex(str(address.socket_folder(self.folder) / address.SOCKET)) == 0

    def _is_ready(self) -> bool:
        return self._pid_file()[7:8] == ["ready"] and self._is_listening()

    def _pid_file(self) -> list[str]:
        """Returns the lines of `postmaster.pid`, if any. The first is the pid, and the eighth the status."""
        try:
            content = (self.folder / "postmaster.pid").read_text(errors="replace")
        except FileNotFoundError:
            return []
        return [line.strip() for line in content.splitlines()]

    def major_version(self) -> int:
        try:
            return int((self.folder / "PG_VERSION").read_text())
        except (FileNotFoundError, ValueError):
            raise SetupError(
                f"{self.folder} is not a Postgres cluster. Restore it, or move it away."
            ) from None

    def _wait_until(self, condition: Callable[[], bool], goal: str) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise SetupError(f"Postgres did not {goal} within {TIMEOUT_SECONDS} s. See {self.log}")
            time.sleep(0.02)

    def _failure(self, goal: str) -> SetupError:
        lines = self.log.read_text(errors="replace").splitlines()
        causes = [line for line in lines if "FATAL" in line or "error" in line] or lines or ["no output"]
        return SetupError(f"Postgres could not {goal}: {causes[-1].strip()} (see {self.log})")
