"""Starts processes, and reads what they cost from /proc."""

import os
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.redis import free_port, is_listening
from tests.support.server import ROOT, wait_for

TICKS = os.sysconf("SC_CLK_TCK")


@contextmanager
def listening(*command, **env):
    """Yields its id and URL. "{port}" in the command is its port. It inherits no key and no proxy."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="journey-peer-") as home, tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(
            [str(word).format(port=port) for word in command],
            cwd=home,
            env={"HOME": home, "PATH": os.defpath, "PORT": str(port), "PYTHONPATH": str(ROOT), **env},
            stdout=output,
            stderr=output,
        )
        try:
            wait_for(lambda: is_listening(port) or process.poll() is not None, f"{command} to listen")
            output.seek(0)
            assert process.poll() is None, output.read()
            yield process.pid, f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()


def cpu_seconds(pid):
    """Of all its threads and descendants, those that have ended too."""
    own = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15])) / TICKS
    for child in _children(pid):
        with suppress(FileNotFoundError, ProcessLookupError):
            own += cpu_seconds(child)
    return own


def resident_bytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def _children(pid):
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(FileNotFoundError, ProcessLookupError):
            if int(status.read_text().rpartition(")")[2].split()[1]) == pid:
                yield int(status.parent.name)
