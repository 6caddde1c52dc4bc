"""The rules of the Messages API. They are written apart from the provider's code, so as to test it."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from chat.testing.content import THINKING, Json, blocks_of
from chat.testing.media import check_media
from chat.testing.output_format import check_output_format
from chat.testing.rejection import Rejected, require
from chat.testing.shapes import check_shape
from chat.testing.signatures import check_thinking

_MAX_CACHE_MARKERS = 4
_ONLY_FROM = {
    "tool_result": "user",
    "image": "user",
    "document": "user",
    "tool_use": "assistant",
    "server_tool_use": "assistant",
    "thinking": "assistant",
    "redacted_thinking": "assistant",
}
_SUBSCHEMAS = {
    *("items", "prefixItems", "contains", "additionalProperties", "propertyNames"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
}
_NAMED_SUBSCHEMAS = {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
_OTHER_KEYWORDS = {
    *("$schema", "$ref", "type", "title", "description", "enum", "const", "default", "examples"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength"),
    *("pattern", "format", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
    *("required", "dependentRequired"),
}


def check_request(body: Json) -> None:
    """Raises `Rejected`, naming the place and the rule, unless the API would take this request body."""
    try:
        json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, TypeError) as error:
        raise Rejected(f"The request body is not valid JSON: {error}") from None
    check_shape(body)
    _check_tools(body.get("tools", []))
    if output_format := body.get("output_config", {}).get("format"):
        check_output_format(output_format)
    for block in blocks_of(body.get("system", [])):
        _check_block(block, "system", "system")
    for index, message in enumerate(body["messages"]):
        _check_message(message, f"messages.{index}")
    _check_order(body["messages"])
    check_media(body["messages"])
    markers = sum(bool(item.get("cache_control")) for item in _markable(body))
    require(markers <= _MAX_CACHE_MARKERS, "cache_control", f"at most {_MAX_CACHE_MARKERS} markers allowed")
    check_thinking(body)


def _check_tools(tools: list[Json]) -> None:
    require(len({tool["name"] for tool in tools}) == len(tools), "tools", "tool names must be unique")
    for index, tool in enumerate(tools):
        if (schema := tool.get("input_schema")) is not None:
            path = f"tools.{index}.input_schema"
            require(schema.get("type") == "object", path, "type must be 'object'")
            require(not schema.keys() & {"anyOf", "oneOf", "allOf"}, path, "no union at the top level")
            _check_keywords(schema, path)


def _check_keywords(schema: Any, path: str) -> None:
    if isinstance(schema, list):
        for index, item in enumerate(schema):
            _check_keywords(item, f"{path}.{index}")
    for keyword, value in schema.items() if isinstance(schema, dict) else ():
        if keyword in _SUBSCHEMAS:
            _check_keywords(value, f"{path}.{keyword}")
        elif keyword in _NAMED_SUBSCHEMAS:
            require(isinstance(value, dict), f"{path}.{keyword}", "must be an object")
            for name, item in value.items():
                _check_keywords(item, f"{path}.{keyword}.{name}")
        else:
            require(keyword in _OTHER_KEYWORDS, path, f"unknown keyword {keyword!r}")


def _check_message(message: Json, path: str) -> None:
    blocks = blocks_of(message["content"])
    require(blocks, path, "content must be non-empty")
    require(blocks[-1]["type"] not in THINKING, path, "the final block of a message cannot be `thinking`")
    for index, block in enumerate(blocks):
        _check_block(block, message["role"], f"{path}.content.{index}")


def _check_block(block: Json, role: str, path: str) -> None:
    kind = block["type"]
    require(_ONLY_FROM.get(kind, role) == role, path, f"`{kind}` blocks cannot be in a {role} message")
    if kind == "text":
        require(block["text"].strip(), path, "text content blocks must contain non-whitespace text")
        require(role == "assistant" or not block.get("citations"), path, "only the assistant has citations")
    elif kind == "tool_result":
        content = blocks_of(block.get("content", []))
        if block.get("is_error"):
            is_text = content and all(item["type"] == "text" for item in content)
            require(is_text, path, "content must be non-empty text if `is_error` is true")
        for item in content:
            _check_block(item, role, f"{path}.content")


def _check_order(messages: list[Json]) -> None:
    seen: set[str] = set()
    open_calls: list[str] = []
    open_server_calls: set[str] = set()
    previous_role = ""
    # The API merges adjacent messages of one role.
    for role, group in groupby(enumerate(messages), key=lambda item: item[1]["role"]):
        indexes, merged = zip(*group, strict=True)
        path = f"messages.{indexes[0]}"
        blocks = [block for message in merged for block in blocks_of(message["content"])]
        require(previous_role or role == "user", path, "the first message must use the `user` role")
        require(role != "system" or previous_role == "user", path, "`system` must follow a user turn")
        require(previous_role != "system" or role == "assistant", path, "only `assistant` follows `system`")
        _check_results(blocks, open_calls, path)
        if role == "user" and open_server_calls:
            only_results = len(blocks) == len(open_calls)
            require(only_results, path, "only `tool_result` blocks may follow an open `server_tool_use`")
        for block in blocks:
            if block["type"] in ("tool_use", "server_tool_use"):
                require(block["id"] not in seen, path, f"`tool_use` ids must be unique: {block['id']}")
                seen.add(block["id"])
            if block["type"] == "server_tool_use":
                open_server_calls.add(block["id"])
            open_server_calls.discard(block.get("tool_use_id", ""))
        open_calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        previous_role = role

    _check_results([], open_calls, path)
    is_paused = any(block["type"] == "server_tool_use" for block in blocks)
    require(role != "assistant" or is_paused, path, "prefill is not supported; end with a user message")


def _check_results(blocks: list[Json], open_calls: list[str], path: str) -> None:
    answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
    orphans = [call_id for call_id in answered if call_id not in open_calls]
    require(not orphans, path, f"`tool_result` without a `tool_use` in the previous message: {orphans}")
    require(len(set(answered)) == len(answered), path, "each `tool_use` must have a single result")
    missing = [call_id for call_id in open_calls if call_id not in answered]
    require(not missing, path, f"`tool_use` ids without `tool_result` blocks immediately after: {missing}")
    come_first = all(block["type"] == "tool_result" for block in blocks[: len(answered)])
    require(come_first, path, "`tool_result` blocks must come first")


def _markable(body: Json) -> Iterator[Json]:
    yield body
    yield from body.get("tools", [])
    yield from blocks_of(body.get("system", []))
    for message in body["messages"]:
        yield from blocks_of(message["content"])
