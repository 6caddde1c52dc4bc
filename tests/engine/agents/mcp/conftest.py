import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from chat.agents import Agent, MCPServer
from chat.engine.agents.registry import agents
from tests.support.redis import free_port, is_listening
from tests.support.server import wait_for

COMMAND = [sys.executable, str(Path(__file__).with_name("courier.py"))]


class Dispatcher(Agent):
    name = "dispatcher"


@contextmanager
def serving(log, port):
    with subprocess.Popen([*COMMAND, str(port)], env={**os.environ, "LOG": str(log)}) as process:
        try:
            wait_for(lambda: is_listening(port), "the MCP server")
            yield
        finally:
            process.kill()


@pytest.fixture(scope="package")
def _courier(tmp_path_factory):
    log, port = tmp_path_factory.mktemp("mcp") / "log", free_port()
    with serving(log, port):
        yield log, f"http://127.0.0.1:{port}/mcp"


@pytest.fixture
def log(_courier):
    _courier[0].write_text("")
    return _courier[0]


@pytest.fixture
def connect(_courier, log, settings, talk_to, member):
    """Starts a talk with an agent that has one server."""
    settings.JOURNEY_AGENTS = [f"{__name__}.Dispatcher"]

    def connect(transport="http", user=member, **options):
        where = (
            {"url": _courier[1]} if transport == "http" else {"command": COMMAND, "env": {"LOG": str(log)}}
        )
        agents()["dispatcher"].tools = [MCPServer(**{**where, "needs_approval": False, **options})]
        return talk_to("dispatcher", user)

    return connect
