"""Lists and calls a server's tools, each time over a new connection.

So a user's headers serve nobody else, and a server that has restarted needs no recovery.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import (
    CONNECTION_CLOSED,
    INTERNAL_ERROR,
    REQUEST_TIMEOUT,
    CallToolResult,
    ElicitationCapability,
    FormElicitationCapability,
)

from chat.engine.agents.agent import Context
from chat.engine.agents.mcp.elicitation import Asker
from chat.engine.agents.mcp.journal import journal_of
from chat.engine.agents.mcp.listing import read_listing
from chat.engine.agents.mcp.results import hide_headers, read_result
from chat.engine.agents.mcp.server import MCPServer
from chat.engine.core.model import ToolSpec
from chat.engine.core.running import Suspended
from chat.engine.core.tools import OutcomeUnknown, Output, ToolError
from chat.engine.threads import in_database

logger = logging.getLogger(__name__)

LISTING_SECONDS = 15
_MAY_HAVE_ACTED = (CONNECTION_CLOSED, REQUEST_TIMEOUT, INTERNAL_ERROR)


async def list_tools(server: MCPServer, context: Context) -> list[ToolSpec]:
    """Returns the server's tools, or raises `ToolError`."""
    try:
        headers = await in_database(server.headers_for, context)
        async with asyncio.timeout(min(LISTING_SECONDS, server.timeout)), _connect(server, headers) as client:
            specs = await read_listing(client, server)
    except Exception as error:
        raise _unreachable(_first(error)) from None
    hide = partial(hide_headers, headers)
    return [replace(spec, description=hide(spec.description), schema=hide(spec.schema)) for spec in specs]


async def call_tool(server: MCPServer, spec: ToolSpec, context: Context, arguments: dict[str, Any]) -> Output:
    assert context.running
    headers, journal = await in_database(server.headers_for, context), journal_of(context.running)
    hide = partial(hide_headers, headers)
    asker = Asker(context.running, hide, can_suspend=bool(server.url))

    async def show_progress(progress: float, total: float | None, message: str | None) -> None:
        context.report_progress(hide(message or ""), progress, total)

    is_sent, result = False, None
    try:
        async with _connect(server, headers, asker) as client:
            listing = await read_listing(client, server)
            if not any(_is_the_same(spec, listed) for listed in listing):
                await journal.commit(partial(journal.replace_tools, server.id, listing))
                raise ToolError(
                    "Not run: the server has changed this tool or removed it. Look at yours again."
                )
            is_sent = True
            while not isinstance(result, CallToolResult):
                result = await client.session.call_tool(
                    spec.remote_name,
                    arguments,
                    progress_callback=show_progress,
                    allow_input_required=True,
                    **await asker.answers_to(result),
                )
    except Exception as error:
        if not isinstance(result, CallToolResult):  # With a result in hand, a failure to close is harmless.
            raise _failure(_first(error), is_sent, headers) from None
    return await read_result(result, spec, context, hide)


@asynccontextmanager
async def _connect(
    server: MCPServer, headers: Mapping[str, str], asker: Asker | None = None
) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        target: Any
        if server.url:
            # Reading has no limit of its own: the tool's timeout covers it, and allows for the person.
            timeout = httpx2.Timeout(LISTING_SECONDS, read=None)
            http = await asyncio.to_thread(httpx2.AsyncClient, headers=headers, timeout=timeout)
            target = streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
        else:
            program, *arguments = map(str, server.command)
            target = StdioServerParameters(command=program, args=arguments, env=dict(server.env or {}))
        client = Client(
            target,
            elicitation_callback=asker,
            elicitation_capabilities=ElicitationCapability(form=FormElicitationCapability()),
            cache=None,
        )
        yield await stack.enter_async_context(client)


def _is_the_same(known: ToolSpec, listed: ToolSpec) -> bool:
    return (known.remote_name, known.schema) == (listed.remote_name, listed.schema)


def _first(error: BaseException) -> BaseException:
    """Returns the error inside the groups that the SDK's tasks wrap it in."""
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _failure(error: BaseException, is_sent: bool, headers: Mapping[str, str]) -> BaseException:
    if isinstance(error, ToolError | Suspended):
        return error
    if not is_sent:
        return _unreachable(error)
    if isinstance(error, MCPError) and error.code not in _MAY_HAVE_ACTED:
        return ToolError(f"The server refused the call: {hide_headers(headers, error.message)[:1000]}")
    logger.warning("A call to an MCP server broke off (%s).", type(error).__name__)
    return OutcomeUnknown("The server gave no usable answer.")


def _unreachable(error: BaseException) -> ToolError:
    # An error's own words can hold the address or a header.
    logger.warning("An MCP server could not be reached (%s).", type(error).__name__)
    return ToolError(f"The tool's server could not be reached ({type(error).__name__}).")
