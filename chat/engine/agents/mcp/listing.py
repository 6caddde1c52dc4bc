"""Turns a server's list of tools into definitions that a model's API accepts."""

import json
import logging
import re
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from mcp import Client
from mcp_types import Tool

from chat.engine.agents.mcp.server import MCPServer
from chat.engine.core.model import ToolSpec
from chat.engine.core.text import clean, clean_json
from chat.engine.providers.schema import plain_schema

logger = logging.getLogger(__name__)

MAX_TOOLS = 100  # From one server, after its filter.
MAX_LIST_PAGES = 50
MAX_DESCRIPTION_LENGTH = 4_000
MAX_SCHEMA_LENGTH = 30_000


async def read_listing(client: Client, server: MCPServer) -> list[ToolSpec]:
    tools, cursor = [], None
    for _ in range(MAX_LIST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += [tool for tool in page.tools if server.only is None or tool.name in server.only]
        if len(tools) > MAX_TOOLS:
            logger.warning("An MCP server has over %d tools. Choose among them with `only`.", MAX_TOOLS)
            break
        if not (cursor := page.next_cursor):
            break
    return [spec for tool in tools[:MAX_TOOLS] if (spec := _spec_of(tool, server))]


def _spec_of(tool: Tool, server: MCPServer) -> ToolSpec | None:
    try:
        schema = _usable_schema(tool.input_schema)
    except (ValueError, SchemaError, AttributeError, TypeError, RecursionError) as error:
        # One definition that the API refuses would fail every turn.
        logger.warning("The MCP tool %r is left out, because of its schema: %.200s", tool.name, error)
        return None
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", server.prefix + tool.name)[:64] or "_"
    description = clean(tool.description or "").strip()[:MAX_DESCRIPTION_LENGTH] or name
    return ToolSpec(name, description, schema, server=server.id, remote_name=clean(tool.name))


def _usable_schema(given: dict[str, Any]) -> dict[str, Any]:
    if len(text := json.dumps(given)) > MAX_SCHEMA_LENGTH:
        raise ValueError(f"It is over {MAX_SCHEMA_LENGTH:,} characters long.")
    schema = clean_json(json.loads(text.replace('"#/definitions/', '"#/$defs/')))  # As in draft 7.
    schema = plain_schema({"$defs": schema.get("definitions", {}), **schema})
    Draft202012Validator.check_schema(schema)
    if schema["type"] != "object" or schema.keys() & {"oneOf", "anyOf", "allOf"}:
        raise ValueError("It is not one object.")
    if not all(re.fullmatch(r"[\w.-]{1,64}", name, re.ASCII) for name in schema.get("properties", ())):
        raise ValueError("An argument's name is not up to 64 letters, digits, '_', '.' or '-'.")
    return schema
