"""A Redis for the children, when REDIS_URL names none. It has a Unix socket, no port, and stores nothing."""

import asyncio
import logging
import os
import shutil
import socket
import tempfile
from asyncio import subprocess
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from urllib.parse import quote

from chat.engine.supervision import alongside, keep_trying
from journey.errors import SetupError
from journey.postgres import conda
from journey.postgres.address import LONGEST_SOCKET_PATH

logger = logging.getLogger(__name__)

DOWNLOADED = "8"
START_SECONDS = 30
SUPERVISION_SECONDS = 0.5
# The shell becomes Redis, and leaves a watcher that kills it at the end of stdin, a pipe that only we hold.
_DIES_WITH_US = 'exec 3<&0; (read -r line <&3; kill -9 0) & exec "$@"'


def find() -> Path:
    """Returns the `redis-server` on PATH, or else conda-forge's, downloading it if need be."""
    try:
        return Path(shutil.which("redis-server") or conda.fetch("redis-server", DOWNLOADED) / "redis-server")
    except SetupError as error:
        raise SetupError(
            f"--workers needs Redis, to stream replies between processes, and REDIS_URL is not set. {error}"
        ) from None


@asynccontextmanager
async def running(program: Path, data_folder: Path, deployment: str) -> AsyncIterator[str]:
    """Yields its URL, and starts it again whenever it dies, while the block lasts."""
    with _socket_path(data_folder / f"redis-{deployment[:8]}.sock") as path:
        redis = _Redis(program, path, data_folder / "redis.log")
        try:
            await redis.start()
            async with alongside(keep_trying(redis.revive, "Restarting Redis", SUPERVISION_SECONDS)):
                yield f"unix://{quote(str(path))}"
        finally:
            await redis.stop()


@contextmanager
def _socket_path(wanted: Path) -> Iterator[Path]:
    if len(bytes(wanted)) <= LONGEST_SOCKET_PATH:
        yield wanted
    else:
        with tempfile.TemporaryDirectory(prefix="journey-", dir="/tmp") as folder:
            yield Path(folder, wanted.name)


class _Redis:
    def __init__(self, program: Path, path: Path, log: Path) -> None:
        self.program, self.path, self.log = program, path, log
        self.process: subprocess.Process | None = None

    async def start(self) -> None:
        self.path.unlink(missing_ok=True)
        self.path.parent.mkdir(mode=0o700, exist_ok=True)  # Some systems delete old files from /tmp.
        options = ["--port", "0", "--unixsocket", str(self.path), "--unixsocketperm", "600", "--save", ""]
        with self.log.open("wb") as log:
            self.process = await subprocess.create_subprocess_exec(
                *["/bin/sh", "-c", _DIES_WITH_US, "sh", str(self.program.absolute()), *options],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=self.path.parent,
                env={"PATH": os.defpath, "LC_ALL": "C"},
                start_new_session=True,  # It must outlast Ctrl-C, and `kill 0` must reach nothing else.
            )
        for _ in range(START_SECONDS * 50):
            if self._is_listening():
                return
            if self.process.returncode is not None:
                break
            await asyncio.sleep(0.02)
        cause = (self.log.read_text(errors="replace").strip().splitlines() or ["no output"])[-1]
        raise SetupError(f"The private Redis could not start: {cause} (see {self.log})")

    async def revive(self) -> None:
        if self.process is None or self.process.returncode is not None or not self.path.exists():
            if self.process:
                logger.warning("Redis has stopped. Starting it again.")
            await self.stop()
            try:
                await self.start()
            except SetupError:
                await self.stop()
                raise

    async def stop(self) -> None:
        if self.process and self.process.stdin:
            self.process.stdin.close()
            await self.process.wait()
        self.process = None
        self.path.unlink(missing_ok=True)

    def _is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            return probe.connect_ex(str(self.path)) == 0
