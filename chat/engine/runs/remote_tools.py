"""Gives a conversation its MCP servers' tools, in its first run that can reach them."""

import asyncio
from functools import partial

from chat.engine.agents.mcp.server import MCPServer
from chat.engine.agents.mcp.tools import import_client
from chat.engine.core.tools import ToolError
from chat.engine.runs.journal import PostgresJournal
from chat.engine.threads import in_database
from chat.models import Setup


async def list_missing_tools(journal: PostgresJournal) -> None:
    """Fetches the tools of each MCP server that has given the conversation none.

    The run goes on without a server that fails.
    """
    if not any(isinstance(tool, MCPServer) for tool in journal.agent.tools):
        return
    if not (servers := await in_database(_unlisted, journal)):
        return
    client = await import_client()
    listings = (client.list_tools(server, journal.context) for server in servers)
    for server, found in zip(servers, await asyncio.gather(*listings, return_exceptions=True), strict=True):
        if isinstance(found, ToolError):
            await journal.commit(partial(journal.note, "no-tools", str(found)))
        elif isinstance(found, BaseException):
            raise found
        else:
            await journal.commit(partial(journal.replace_tools, server.id, found))


def _unlisted(journal: PostgresJournal) -> list[MCPServer]:
    listed = {spec.server for spec in Setup.load(journal.conversation.setup_id).specs}
    tools = journal.agent.get_tools(journal.context.options)
    return [tool for tool in tools if isinstance(tool, MCPServer) and tool.id not in listed]
