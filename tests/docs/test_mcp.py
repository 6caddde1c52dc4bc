"""Runs the example in docs/developers/mcp.md. Only the courier's address differs."""

import asyncio
import os
import socket
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

from chat.testing import ToolUse
from tests.support.docs import run, snippet

STOCK_SERVER = """
import os, pathlib
from mcp.server.mcpserver import MCPServer
server = MCPServer("stock")
server.add_tool(lambda: pathlib.Path(os.environ["STOCK_FILE"]).read_text(), "stock", description="Lists it.")
server.run()
"""


@contextmanager
def courier_on(loop):
    """Serves three tools, which each repeat their caller's token, and gives the address."""

    def answer(ctx: Context) -> str:
        return ctx.request_context.request.headers["authorization"].split()[1]

    courier = MCPServer("courier", log_level="WARNING")
    for name in ["track", "rebook", "cancel"]:
        courier.add_tool(answer, name, description="Repeats the token.")
    server = uvicorn.Server(uvicorn.Config(courier.streamable_http_app(), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.run_coroutine_threadsafe(server.serve([listener]), loop)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            serving.result(30)


def test_support_tracks_at_once_and_asks_before_it_rebooks_or_reads_the_stock(
    add_agent, talk_to, member, model, worker_loop, tmp_path, monkeypatch
):
    (tmp_path / "stock_server.py").write_text(STOCK_SERVER)
    (tmp_path / "stock.csv").write_text("tea,4")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr(type(member), "profile", SimpleNamespace(courier_token="t-1"), raising=False)
    code, theirs = snippet("developers/mcp.md", "MCPServer("), "https://courier.example/mcp"
    assert theirs in code
    model.add(ToolUse("courier_track"), ToolUse("courier_rebook"), ToolUse("stock"), "Done.")

    with courier_on(worker_loop) as ours:
        add_agent(run(code.replace(theirs, ours)).Support)
        talk = talk_to("support", member)
        talk.say("Where is my tea?")
        assert [call.state for call in talk.calls] == ["output-available", "approval-requested"]
        talk.approve()
        talk.approve()

    assert {spec.name for spec in talk.conversation.setup.specs} == {
        "courier_track",
        "courier_rebook",
        "stock",
    }
    tracked, rebooked, stock = (request.results[0].text for request in model.requests[1:])
    assert "t-1" in tracked and "t-1" in rebooked and "tea,4" in stock
