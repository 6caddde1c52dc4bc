"""Turns a server's result into a tool's output, within limits."""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mcp_types import CallToolResult, EmbeddedResource, ImageContent, ResourceLink, TextContent

from chat.engine.agents.agent import Context
from chat.engine.agents.mcp.journal import journal_of
from chat.engine.core.model import ToolSpec
from chat.engine.core.parts import File
from chat.engine.core.tools import Output, ToolError

MAX_RESULT_LENGTH = 50_000
MAX_IMAGES = 4
_SHORTEST_SECRET = 8


async def read_result(
    result: CallToolResult, spec: ToolSpec, context: Context, hide: Callable[[Any], Any]
) -> Output:
    images = [block for block in result.content if isinstance(block, ImageContent)]
    lines = hide([_in_words(block) for block in result.content if not isinstance(block, ImageContent)])
    if result.is_error:
        raise ToolError(_shortened("\n\n".join(lines)))
    structured = hide(result.structured_content)
    as_json = "" if structured is None else json.dumps(structured, ensure_ascii=False)
    if as_json and not any(_restates(line, structured) for line in lines):
        lines.append(as_json)
    files, problems = await _store_images(images, spec, context)
    text = "\n\n".join([_shortened("\n\n".join(lines)), *problems]).strip() or "Done."
    return Output(structured if 0 < len(as_json) <= MAX_RESULT_LENGTH else text, text, files=files)


def hide_headers(headers: Mapping[str, str], value: Any) -> Any:
    """Returns text or JSON without the headers' values, which a server may repeat."""
    match value:
        case str():
            # The last word too, for a token without its "Bearer".
            for secret in (part for whole in headers.values() for part in (whole, whole.rpartition(" ")[2])):
                value = value.replace(secret, "[hidden]") if len(secret) >= _SHORTEST_SECRET else value
        case list():
            return [hide_headers(headers, item) for item in value]
        case dict():
            return {hide_headers(headers, key): hide_headers(headers, item) for key, item in value.items()}
    return value


def _in_words(block: Any) -> str:
    match block:
        case TextContent():
            return block.text
        case ResourceLink():
            return f"{block.name}: {block.uri}"
        case EmbeddedResource() if text := getattr(block.resource, "text", ""):
            return str(text)
    return f"[Content of the type {block.type!r} was left out.]"


def _restates(line: str, structured: Any) -> bool:
    """Returns whether the line is the structured result as text, which servers send for older clients."""
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        value = line
    return structured in (value, {"result": value}, {"result": line})


def _shortened(text: str) -> str:
    if (excess := len(text) - MAX_RESULT_LENGTH) > 0:
        return f"{text[:MAX_RESULT_LENGTH]}\n\n[The last {excess:,} characters were left out.]"
    return text


async def _store_images(
    images: Sequence[ImageContent], spec: ToolSpec, context: Context
) -> tuple[list[File], list[str]]:
    files, problems = [], []
    for number, image in enumerate(images[:MAX_IMAGES], 1):
        try:
            data = base64.b64decode(image.data)
            files.append(await journal_of(context.running).store_file(f"{spec.name} {number}", data))
        except (ValueError, ToolError) as error:
            problems.append(f"[An image was left out. {error}]")
    if len(images) > MAX_IMAGES:
        problems.append(f"[Only the first {MAX_IMAGES} of {len(images)} images were kept.]")
    return files, problems
