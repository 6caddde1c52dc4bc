"""A request as the Messages API wants it.

Each message is encoded from itself alone. That is what makes a request extend the one before, which both
the prompt cache and signed thinking depend on.
"""

import re
from typing import Any

from chat.core.model import Request, ToolSpec
from chat.core.parts import File, Message, Note, Opaque, Part, Reasoning, Text, ToolCall, ToolResult
from chat.core.text import is_blank, quote
from chat.providers.notes import defuse, wrap_note
from chat.providers.schema import plain_schema
from chat.providers.wire_json import encodable, load_object

Block = dict[str, Any]

ID_PREFIX = "anthropic:"
THINKING_TYPES = ("thinking", "redacted_thinking")


def encode_request(request: Request, model: str, *, cache_ttl: str = "5m") -> dict[str, Any]:
    settings = request.settings
    cache_control = {"type": "ephemeral", "ttl": cache_ttl}
    body: dict[str, Any] = {
        "model": model,
        "max_tokens": settings.max_output_tokens,
        "stream": True,
        "thinking": {"type": "adaptive", "display": "summarized" if settings.show_reasoning else "omitted"},
        # At the top level the marker moves along with the transcript and changes no message.
        "cache_control": cache_control,
        "messages": [encoded for encoded in map(_message, request.messages) if encoded["content"]],
    }
    if settings.effort:
        body["output_config"] = {"effort": settings.effort}
    if settings.output_schema:
        body.setdefault("output_config", {})["format"] = _output_format(settings.output_schema)
    if request.tools:
        body["tools"] = [_tool(spec) for spec in request.tools]
    if not is_blank(request.instructions):
        # This marker lets all the conversations of one agent share its tools and instructions.
        body["system"] = [{**_text(request.instructions), "cache_control": cache_control}]
    return body


def valid_tool_name(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64] or "_"


def _output_format(schema: dict[str, Any]) -> Block:
    # The API enforces only a subset of JSON Schema, and the SDK moves the rest into descriptions.
    from anthropic import transform_schema

    return {"type": "json_schema", "schema": transform_schema(plain_schema(schema))}


def _tool(spec: ToolSpec) -> Block:
    tool: Block = {
        "name": spec.name,
        "description": spec.description,
        "input_schema": plain_schema(spec.schema),
    }
    if spec.streams_input:
        tool["eager_input_streaming"] = True
    return tool


def _message(message: Message) -> dict[str, Any]:
    content = _user_content(message) if message.role == "user" else _assistant_content(message)
    return {"role": message.role, "content": content}


def _user_content(message: Message) -> list[Block]:
    blocks = [_result(part) for part in message.parts if isinstance(part, ToolResult)]
    for part in message.parts:
        if isinstance(part, Text | Note) and not is_blank(part.text):
            blocks.append(_text(wrap_note(part.text) if isinstance(part, Note) else defuse(part.text)))
        elif isinstance(part, File):
            blocks += _file(part)
    # Dropping the message instead could leave the transcript ending on the model's own turn.
    return blocks or [_text(wrap_note("This message was empty."))]


def _file(file: File) -> list[Block]:
    kind, data = ("text", defuse(file.data)) if file.is_text else ("base64", file.data)
    source = {"type": kind, "media_type": file.media_type, "data": data}
    if file.is_image:  # An image block has no place for a name.
        return [_text(wrap_note(f"The image {quote(file.name)}:")), {"type": "image", "source": source}]
    return [{"type": "document", "source": source, "title": defuse(file.name)}]


def _result(part: ToolResult) -> Block:
    block: Block = {"type": "tool_result", "tool_use_id": part.call_id}
    if not is_blank(part.text):
        block["content"] = encodable(defuse(part.text))  # Results carry people's words too.
    if part.is_error:
        block.setdefault("content", "The call failed.")
        block["is_error"] = True
    return block


def _assistant_content(message: Message) -> list[Block]:
    is_ours = message.model.startswith(ID_PREFIX)
    blocks = [block for part in message.parts if (block := _assistant_block(part, is_ours=is_ours))]
    while blocks and blocks[-1].get("type") in THINKING_TYPES:
        blocks.pop()
    return blocks


def _assistant_block(part: Part, *, is_ours: bool) -> Block | None:
    if isinstance(part, Text) and is_blank(part.text):
        return None
    raw = part.raw if is_ours and isinstance(part, Text | Reasoning | ToolCall | Opaque) else ""
    if raw and (block := load_object(raw)):
        return block
    if isinstance(part, ToolCall):
        name = valid_tool_name(part.name)
        return {"type": "tool_use", "id": part.id, "name": name, "input": _input(part.arguments)}
    return _text(part.text) if isinstance(part, Text) else None


def _input(arguments: str) -> dict[str, Any]:
    value = load_object(arguments or "{}")
    # The API takes only an object. Wrapped, what the model wrote stays beside the error that it got.
    return {"INVALID_JSON": encodable(arguments)} if value is None else value


def _text(text: str) -> Block:
    return {"type": "text", "text": encodable(text)}
