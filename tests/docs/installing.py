"""A folder with a new environment, which has Journey's built wheel and nothing of this checkout."""

import copy
import os
import re
import subprocess
import sys
from contextlib import contextmanager

import psycopg
from hatchling.builders.wheel import WheelBuilder
from uv import find_uv_bin

from tests.support.database import database_url
from tests.support.redis import free_port, is_listening
from tests.support.server import ROOT, wait_for


class Installed:
    def __init__(self, folder, *packages, base_python=sys.executable):
        self.folder, python = folder, folder / "env/bin/python"
        self.env = {
            name: value for name, value in os.environ.items() if not re.match("DJANGO|JOURNEY|PYT", name)
        }
        database = psycopg.conninfo.conninfo_to_dict(database_url("postgres"))
        self.env |= {"PGHOST": database["host"], "PGUSER": database["user"]}
        self.env["PATH"] = f"{python.parent}:{self.env['PATH']}"
        [self._wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder / "dist"), versions=["standard"])
        subprocess.run([base_python, "-m", "venv", "--without-pip", folder / "env"], check=True)
        self._install = [find_uv_bin(), "pip", "install", "--python", python]
        self.install(*packages)

    def install(self, *packages, extras=""):
        pins = ["--constraint", ROOT / "constraints.txt"]
        subprocess.run([*self._install, *pins, self._wheel + extras, *packages], check=True)

    def at(self, folder):
        """The same environment, working in another folder."""
        other = copy.copy(self)
        other.folder, other.env = folder, dict(self.env)
        return other

    def append(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (self.folder / path).open("a") as file:
            file.write(f"\n{text}")

    def run(self, commands, succeeds=True):
        result = subprocess.run(
            ["sh", "-ec", commands], cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
        return result.stdout + result.stderr

    @contextmanager
    def serving(self, runserver, **env):
        """Runs a `runserver` command on a free port, and gives its address."""
        port = free_port()
        command = ["env", *runserver.split(), "--noreload", f"127.0.0.1:{port}"]
        with subprocess.Popen(command, cwd=self.folder, env={**self.env, **env}) as server:
            try:
                wait_for(lambda: is_listening(port), "runserver")
                yield f"http://127.0.0.1:{port}"
            finally:
                server.kill()
