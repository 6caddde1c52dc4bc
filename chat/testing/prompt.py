"""The request as a script sees it, the same in process and over HTTP."""

import json
from collections.abc import Mapping
from typing import Any, Self

from chat.engine.core.model import CallSettings, Request, ToolSpec
from chat.engine.core.parts import File, Message, Note, Opaque, Part, Reasoning, Text, ToolCall, ToolResult
from chat.testing.content import Json, blocks_of


class Prompt(Request):
    """A request. `said`, `files`, `notes` and `results` are what has arrived since the model's last reply."""

    @property
    def said(self) -> list[str]:
        return [part.text for part in self.new_parts if isinstance(part, Text)]

    @property
    def files(self) -> list[File]:
        return [part for part in self.new_parts if isinstance(part, File)]

    @property
    def notes(self) -> list[str]:
        return [part.text for part in self.new_parts if isinstance(part, Note)]

    @property
    def results(self) -> list[ToolResult]:
        return [part for part in self.new_parts if isinstance(part, ToolResult)]

    @property
    def calls(self) -> list[ToolCall]:
        """Every call so far, oldest first."""
        return [part for message in self.messages for part in message.parts if isinstance(part, ToolCall)]

    @property
    def tool_names(self) -> list[str]:
        return [tool.name for tool in self.tools]

    @classmethod
    def from_request(cls, request: Request) -> Self:
        return cls(request.instructions, list(request.messages), request.tools, request.settings)

    @classmethod
    def from_body(cls, body: Mapping[str, Any]) -> Self:
        messages = [
            Message(m["role"], tuple(_part(block, m["role"]) for block in blocks_of(m["content"])))
            for m in body["messages"]
        ]
        settings = CallSettings(
            max_output_tokens=body["max_tokens"],
            effort=body.get("output_config", {}).get("effort"),
            show_reasoning=body.get("thinking", {}).get("display") == "summarized",
            output_schema=body.get("output_config", {}).get("format", {}).get("schema"),
        )
        return cls(_text(body.get("system", [])), messages, list(map(_tool, body.get("tools", []))), settings)


def _part(block: Json, role: str) -> Part:
    match block:
        case {"type": "text", "text": text}:
            is_note = role == "user" and text.startswith("<note>") and text.endswith("</note>")
            return Note(text.removeprefix("<note>").removesuffix("</note>")) if is_note else Text(text)
        case {"type": "thinking" | "redacted_thinking"}:
            return Reasoning(block.get("thinking", ""), json.dumps(block))
        case {"type": "image" | "document", "source": source}:
            return File("", block.get("title", ""), source["media_type"], data=source["data"])
        case {"type": "tool_use"}:
            return ToolCall(block["id"], block["name"], json.dumps(block["input"], ensure_ascii=False))
        case {"type": "tool_result"}:
            text = _text(block.get("content", []))
            return ToolResult(block["tool_use_id"], text, block.get("is_error", False))
    return Opaque(json.dumps(block))


def _tool(tool: Json) -> ToolSpec:
    streams_input = bool(tool.get("eager_input_streaming"))
    return ToolSpec(tool["name"], tool.get("description", ""), tool.get("input_schema", {}), streams_input)


def _text(content: str | list[Json]) -> str:
    return "\n\n".join(block["text"] for block in blocks_of(content) if block["type"] == "text")
