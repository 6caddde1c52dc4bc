"""The servers that are compared. Each is a context manager that takes the mock's URL."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.streaming import readers
from benchmarks.streaming.processes import listening
from journey.postgres import conda
from journey.postgres.cluster import Cluster
from tests.support.client import add_user
from tests.support.redis import Redis
from tests.support.server import Server, Worker

PEERS = Path(__file__).parent / "peers"
INSTALLED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "journey" / "peers"
NPM_PACKAGES = ["ai@7.1.5", "@ai-sdk/anthropic@4.0.119"]
PYTHON_PACKAGES = ["chainlit==2.12.0", "anthropic==2.25.0"]
USERNAME = "reader"


@dataclass
class Target:
    url: str
    pids: list[int]
    reader: Callable
    helpers: dict[str, int] = field(default_factory=dict)  # Postgres and Redis, which are counted apart.
    server: Server | None = None


@contextmanager
def journey(model_url, *, split=False, **env):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="journey-benchmark-")))
        cluster = Cluster(folder)
        stack.enter_context(cluster.running())
        env = {
            "PYTHON_DOTENV_DISABLED": 1,
            "DATABASE_URL": "postgresql://?" + urlencode(cluster.connection_parameters),
            "REDIS_URL": None,
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": "none",
            "JOURNEY_MODEL": None,
            "JOURNEY_TITLE_MODEL": "none",  # The peers write no titles.
            "JOURNEY_URL": None,
            "JOURNEY_SECRET_KEY": secrets.token_hex(32),
            "JOURNEY_STARTS_PER_HOUR": 0,
            **env,
        }
        helpers = {"Postgres": int(next(folder.rglob("postmaster.pid")).read_text().split()[0])}
        if split:
            redis = stack.enter_context(Redis()).start()
            env["REDIS_URL"], helpers["Redis"] = redis.url, redis.process.pid
        processes = [Server("--no-worker", **env), Worker(**env)] if split else [Server(**env)]
        pids = [stack.enter_context(process).start().process.pid for process in processes]
        add_user(processes[0], USERNAME)
        yield Target(processes[0].url, pids, readers.JourneyReader, helpers, processes[0])


@contextmanager
def vercel(model_url):
    node, folder = conda.fetch("nodejs", "24"), INSTALLED / "-".join(NPM_PACKAGES).replace("/", "-")
    if not (folder / "node_modules").exists():
        subprocess.run(
            [node / "npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *NPM_PACKAGES],
            env={**os.environ, "PATH": f"{node}{os.pathsep}{os.environ['PATH']}"},
            check=True,
        )
    script = shutil.copy(PEERS / "vercel.mjs", folder)
    with listening(node / "node", script, MODEL_URL=model_url, NODE_ENV="production") as (pid, url):
        yield Target(url, [pid], readers.VercelReader)


@contextmanager
def chainlit(model_url):
    programs = INSTALLED / "-".join(PYTHON_PACKAGES) / "bin"
    if not (programs / "chainlit").exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
        subprocess.run([programs / "pip", "install", "--quiet", *PYTHON_PACKAGES], check=True)
    command = [programs / "chainlit", "run", PEERS / "chainlit_chat.py", "--headless"]
    with listening(
        *command, "--host", "127.0.0.1", "--port", "{port}", MODEL_URL=model_url, OTEL_SDK_DISABLED="true"
    ) as (pid, url):
        yield Target(url, [pid], readers.ChainlitReader)


@contextmanager
def bare_relay(model_url):
    with listening(sys.executable, PEERS / "bare_relay.py", MODEL_URL=model_url) as (pid, url):
        yield Target(url, [pid], readers.PlainReader)
