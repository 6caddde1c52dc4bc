"""A request as the Messages API wants it.

Each message is encoded from itself alone. That is what makes a request extend the one before, which both
the prompt cache and signed thinking depend on.
"""

from collections.abc import Sequence
from typing import Any

from chat.engine.core.files import files_in
from chat.engine.core.model import SAMPLING, CallSettings, Request, ToolSpec
from chat.engine.core.parts import File, Message, Note, Opaque, Part, Reasoning, Text, ToolCall, ToolResult
from chat.engine.core.text import is_blank, quote
from chat.engine.providers.anthropic.output_format import output_format
from chat.engine.providers.notes import defuse, wrap_note
from chat.engine.providers.schema import plain_schema
from chat.engine.providers.tool_calls import call_input, valid_tool_name
from chat.engine.providers.wire_json import encodable, load_object

Block = dict[str, Any]

THINKING_TYPES = ("thinking", "redacted_thinking")
MAX_SEARCHES = 5  # In one step.
# Direct calls only. A call from code that the model writes would need a container kept between steps.
_HOSTED = {
    "web_search": {"type": "web_search_20260318", "max_uses": MAX_SEARCHES, "allowed_callers": ["direct"]}
}


def encode_request(
    request: Request, model: str, *, provider: str = "anthropic", cache_ttl: str = "5m"
) -> dict[str, Any]:
    settings = request.settings
    cache_control = {"type": "ephemeral", "ttl": cache_ttl}
    body: dict[str, Any] = {
        "model": model,
        "max_tokens": settings.output_limit,
        "stream": True,
        "thinking": {"type": "adaptive", "display": "summarized" if settings.show_reasoning else "omitted"},
        # At the top level the marker moves along with the transcript and changes no message.
        "cache_control": cache_control,
        "messages": _messages(request.messages, provider),
    }
    if settings.effort:
        body["output_config"] = {"effort": settings.effort}
    if settings.output_schema:
        body.setdefault("output_config", {})["format"] = output_format(settings.output_schema)
    if settings.stop_sequences:
        body["stop_sequences"] = list(settings.stop_sequences)
    if request.tools:
        body["tools"] = [_tool(spec) for spec in request.tools]
        if settings.tool_choice in ("auto", "none"):
            body["tool_choice"] = {"type": settings.tool_choice}
    if not is_blank(request.instructions):
        # This marker lets all the conversations of one agent share its tools and instructions.
        body["system"] = [{**_text(request.instructions), "cache_control": cache_control}]
    return body


def unsupported_in(settings: CallSettings) -> list[str]:
    """Returns the names of the chosen settings that the API does not support.

    It has no sampling parameters, and a model that thinks cannot be made to call a tool.
    """
    forced = [] if settings.tool_choice in (None, "auto", "none") else ["a forced tool_choice"]
    return [name for name in SAMPLING if name in settings.chosen] + forced


def mark_last_block(body: dict[str, Any]) -> None:
    """Removes the top-level cache marker, and puts it on the last block if that is in a user message."""
    marker, last = body.pop("cache_control"), body["messages"][-1]
    if last["role"] == "user":
        last["content"][-1]["cache_control"] = marker


def file_ids_at(paths: Sequence[str], body: dict[str, Any], request: Request) -> list[str]:
    """Returns the ids of the files at these places in the body, such as `messages.0.content.1`."""
    places = [
        f"messages.{index}.content.{position}"
        for index, message in enumerate(body["messages"])
        for position, block in enumerate(message["content"])
        if block.get("type") in ("image", "document")
    ]
    files = zip(places, files_in(request.messages), strict=False)
    return [file.id for place, file in files if place in paths]


def _tool(spec: ToolSpec) -> Block:
    if spec.hosted:
        return {"name": spec.name, **_HOSTED[spec.name]}
    tool: Block = {
        "name": spec.name,
        "description": spec.description,
        "input_schema": plain_schema(spec.schema),
    }
    if spec.streams_input:
        tool["eager_input_streaming"] = True
    return tool


def _messages(messages: Sequence[Message], provider: str) -> list[Block]:
    encoded: list[Block] = [
        {
            "role": message.role,
            "content": _user_content(message)
            if message.role == "user"
            else _assistant_content(message, provider),
        }
        for message in messages
    ]
    _drop_abandoned_searches(encoded)
    return [message for message in encoded if message["content"]]


def _drop_abandoned_searches(messages: list[Block]) -> None:
    """Removes each search that never ran and is followed by something other than tool results.

    The API allows only results after such a search, but the person may have sent a message instead.
    """
    answered = {block.get("tool_use_id") for message in messages for block in message["content"]}
    for index, message in enumerate(messages):
        blocks = message["content"]
        waiting = [b for b in blocks if b.get("type") == "server_tool_use" and b.get("id") not in answered]
        if not waiting:
            continue
        later = [block for m in messages[index + 1 :] if m["role"] == "user" for block in m["content"]]
        if any(block["type"] != "tool_result" for block in later):
            message["content"] = _without_last_thinking([block for block in blocks if block not in waiting])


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


def _assistant_content(message: Message, provider: str) -> list[Block]:
    is_ours = message.model.startswith(f"{provider}:")
    blocks = [block for part in message.parts for block in _assistant_blocks(part, is_ours=is_ours)]
    return _without_last_thinking([b for b in blocks if b.get("type") != "text" or not is_blank(b["text"])])


def _without_last_thinking(blocks: list[Block]) -> list[Block]:
    while blocks and blocks[-1].get("type") in THINKING_TYPES:
        blocks.pop()
    return blocks


def _assistant_blocks(part: Part, *, is_ours: bool) -> list[Block]:
    raw = part.raw if is_ours and isinstance(part, Text | Reasoning | ToolCall | Opaque) else ""
    # A provider may have spoken another format when it wrote this.
    if raw and (block := load_object(raw)) and block.keys() & {"type", "run"}:
        return list(block["run"]) if "run" in block and isinstance(part, Text) else [block]
    if isinstance(part, ToolCall):
        name = valid_tool_name(part.name)
        return [{"type": "tool_use", "id": part.id, "name": name, "input": call_input(part.arguments)}]
    return [_text(part.text)] if isinstance(part, Text) else []


def _text(text: str) -> Block:
    return {"type": "text", "text": encodable(text)}
