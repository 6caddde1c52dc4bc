"""A request as the Chat Completions API wants it. Each message is encoded from itself alone."""

from typing import Any

from chat.engine.core.model import SAMPLING, Request, ToolSpec
from chat.engine.core.parts import File, Message, Note, Reasoning, Text, ToolCall, ToolResult, text_of
from chat.engine.core.text import is_blank, quote
from chat.engine.providers.notes import defuse, wrap_note
from chat.engine.providers.openai.reasoning import fields_in
from chat.engine.providers.schema import plain_schema
from chat.engine.providers.tool_calls import call_input, valid_tool_name
from chat.engine.providers.wire_json import dump, encodable, load_object

Json = dict[str, Any]


def encode_request(request: Request, model: str, *, provider: str = "openai") -> Json:
    settings = request.settings
    system = [] if is_blank(request.instructions) else [{"role": "system", "content": request.instructions}]
    body: Json = {
        "model": model,
        "max_tokens": settings.output_limit,
        "stream": True,
        "stream_options": {"include_usage": True},
        "messages": system + _messages(request, f"{provider}:{model}"),
        **{name: value for name, value in settings.chosen.items() if name in SAMPLING},
    }
    if settings.effort:
        body["reasoning_effort"] = settings.effort
    if settings.stop_sequences:
        body["stop"] = list(settings.stop_sequences)
    if settings.output_schema:
        schema = {"name": "reply", "schema": plain_schema(settings.output_schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if tools := [_tool(spec) for spec in request.tools if not spec.hosted]:
        body["tools"] = tools
        if choice := settings.tool_choice:
            is_name = choice not in ("auto", "none", "required")
            body["tool_choice"] = {"type": "function", "function": {"name": choice}} if is_name else choice
    return body


def _tool(spec: ToolSpec) -> Json:
    function = {"name": spec.name, "description": spec.description, "parameters": plain_schema(spec.schema)}
    return {"type": "function", "function": function}


def _messages(request: Request, model_id: str) -> list[Json]:
    """Returns the messages in the API's format, with adjacent user turns joined.

    Many models' templates insist that roles alternate.
    """
    joined: list[Json] = []
    for message in request.messages:
        for encoded in _from_person(message) if message.role == "user" else _from_model(message, model_id):
            if joined and joined[-1]["role"] == encoded["role"] == "user":
                joined[-1]["content"] += encoded["content"]
            else:
                joined.append(encoded)
    for encoded in joined:
        # Not every server takes a list.
        if encoded["role"] == "user" and all(part["type"] == "text" for part in encoded["content"]):
            encoded["content"] = "\n\n".join(part["text"] for part in encoded["content"])
    return joined


def _from_person(message: Message) -> list[Json]:
    results = [_result(part) for part in message.parts if isinstance(part, ToolResult)]
    content: list[Json] = []
    for part in message.parts:
        if isinstance(part, Text | Note) and not is_blank(part.text):
            content.append(_text(wrap_note(part.text) if isinstance(part, Note) else defuse(part.text)))
        elif isinstance(part, File):
            content += [_text(wrap_note(f"The file {quote(part.name)}:")), _file(part)]
    if not content and not results:
        content = [_text(wrap_note("This message was empty."))]
    return [*results, {"role": "user", "content": content}] if content else results


def _result(part: ToolResult) -> Json:
    text = f"Error: {part.text}" if part.is_error else part.text
    return {"role": "tool", "tool_call_id": part.call_id, "content": encodable(defuse(text))}


def _file(file: File) -> Json:
    if file.is_text:
        return _text(quote(file.data))  # Quoted, as nothing else sets it apart from the person's own words.
    address = f"data:{file.media_type};base64,{file.data}"
    if file.is_image:
        return {"type": "image_url", "image_url": {"url": address}}
    return {"type": "file", "file": {"filename": file.name, "file_data": address}}


def _from_model(message: Message, model_id: str) -> list[Json]:
    # Not by provider alone, since a router serves many makers' models, which refuse each other's signatures.
    is_own = message.model == model_id
    encoded: Json = {"role": "assistant", "content": encodable(text_of(message.parts))}
    if calls := [_call(part, is_own=is_own) for part in message.parts if isinstance(part, ToolCall)]:
        encoded["tool_calls"] = calls
    for part in message.parts:
        if is_own and isinstance(part, Reasoning):
            encoded |= fields_in(part.raw)
    return [encoded] if calls or encoded["content"] else []


def _call(part: ToolCall, *, is_own: bool) -> Json:
    function = {"name": valid_tool_name(part.name), "arguments": dump(call_input(part.arguments))}
    call = {"id": part.id, "type": "function", "function": function}
    extra = (load_object(part.raw) or {}).get("extra_content") if is_own and part.raw else None
    return {**call, "extra_content": extra} if extra else call


def _text(text: str) -> Json:
    return {"type": "text", "text": encodable(text)}
