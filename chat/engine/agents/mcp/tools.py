"""The tools that a conversation has been given by its agent's servers."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

from pydantic import RootModel

from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.mcp.server import MCPServer
from chat.engine.core.model import ToolSpec
from chat.engine.core.tools import Tool, ToolSource

_Arguments = RootModel[dict[str, Any]]  # The server checks them.


@dataclass(kw_only=True)
class RemoteTool(Tool):
    listed: ToolSpec

    @cached_property
    def spec(self) -> ToolSpec:
        return self.listed


def tools_with_listed(agent: Agent, specs: Sequence[ToolSpec]) -> list[Tool | ToolSource]:
    """Returns the agent's own tools, and one for each of these specs that came from a server of its."""
    servers = {tool.id: tool for tool in agent.tools if isinstance(tool, MCPServer)}
    own = [tool for tool in agent.tools if not isinstance(tool, RemoteTool)]
    return [*own, *(_remote_tool(servers[spec.server], spec) for spec in specs if spec.server in servers)]


async def import_client() -> Any:
    """Returns the `client` module. The SDK takes a second to import, which must not hold up the loop."""
    return await asyncio.to_thread(import_module, "chat.engine.agents.mcp.client")


def _remote_tool(server: MCPServer, spec: ToolSpec) -> RemoteTool:
    async def call(context: Context, arguments: _Arguments) -> Any:
        return await (await import_client()).call_tool(server, spec, context, arguments.root)

    return RemoteTool(
        name=spec.name,
        description=spec.description,
        input_model=_Arguments,
        function=call,
        timeout=server.timeout,
        needs_approval=server.asks_before(spec.remote_name),
        target=lambda context, arguments: spec,  # A yes is for this definition of the tool.
        listed=spec,
    )
