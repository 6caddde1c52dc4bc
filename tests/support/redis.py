"""A real Redis on a loopback port: the one on PATH, or else conda-forge's."""

import shutil
import socket
import subprocess

from journey.postgres import conda
from tests.support.server import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis:
    """Keeps its port over restarts. Leaving a `with` block stops it."""

    def __init__(self):
        self.program = shutil.which("redis-server") or conda.fetch("redis-server", "8") / "redis-server"
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--loglevel", "warning"]
        self.process = subprocess.Popen([self.program, *options], stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port), "Redis to start")
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
