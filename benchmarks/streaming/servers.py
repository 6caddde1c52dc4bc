"""The servers that are compared. Each is a context manager that takes the mock's URL."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.streaming import readers
from benchmarks.streaming.processes import listening
from journey.postgres import conda
from journey.postgres.cluster import Cluster
from tests.support.client import add_user
from tests.support.redis import Redis
from tests.support.server import ROOT, Server, Worker

PEERS = Path(__file__).parent / "peers"
INSTALLED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "journey" / "peers"
NPM_PACKAGES = ["ai@7.1.5", "@ai-sdk/anthropic@4.0.119"]
PYTHON_PACKAGES = ["chainlit==2.12.0", "anthropic==2.25.0"]
USERNAME = "reader"
FIRST_RELEASE = "3f63311"


@dataclass
class Target:
    url: str
    pids: list[int]
    reader: Callable
    helpers: dict[str, int] = field(default_factory=dict)  # Postgres and Redis, which are counted apart.
    server: Server | None = None


@contextmanager
def journey(model_url, *arguments, split=False, commit=None, with_plain_form=False, **env):
    """With no `model_url` it is in guided mode. With `commit`, it runs the code as it was then."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="journey-benchmark-")))
        cluster = Cluster(folder)
        stack.enter_context(cluster.running())
        root = _checkout(commit, folder) if commit else ROOT
        env = {
            "command": [sys.executable, str(root / "manage.py")],
            "PYTHONPATH": f"{root}{os.pathsep}{PEERS}",
            "DJANGO_SETTINGS_MODULE": "plain_form" if with_plain_form else None,
            "PYTHON_DOTENV_DISABLED": 1,
            "DATABASE_URL": "postgresql://?" + urlencode(cluster.connection_parameters),
            "REDIS_URL": None,
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": model_url and "none",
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
        processes = [Server("--no-worker", **env), Worker(**env)] if split else [Server(*arguments, **env)]
        pids = [stack.enter_context(process).start().process.pid for process in processes]
        add_user(processes[0], USERNAME)
        yield Target(processes[0].url, pids, readers.JourneyReader, helpers, processes[0])


@contextmanager
def journey_interviewing(model_url):
    with journey(model_url) as target:
        publish(
            target, "story", [{"key": f"q{n}", "question": f"What happened on day {n}?"} for n in range(10)]
        )
        yield replace(target, reader=readers.InterviewReader)


def publish(target, slug, questions, **settings):
    file = target.server.folder / "journey.json"
    file.write_text(json.dumps({"slug": slug, "title": "A benchmark", "questions": questions, **settings}))
    target.server.run("import_journey", file)


def _checkout(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    (root := folder / "source").mkdir()
    subprocess.run(["tar", "--extract"], cwd=root, input=archive, check=True)
    return root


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
