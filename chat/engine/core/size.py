"""How many tokens something is, roughly, before a provider has counted."""

from chat.engine.core.model import Request
from chat.engine.core.parts import File, Message, Note, Part, Post, Source, Text, ToolCall, ToolResult

BYTES_PER_TOKEN = 4  # As in English.
TOKENS_PER_PICTURE = 2500  # An image, or a page of a PDF.


def estimate_input(request: Request) -> int:
    fixed = len(request.instructions.encode()) + len(str((request.tools, request.settings.output_schema)))
    return fixed // BYTES_PER_TOKEN + sum(map(estimate_message, request.messages))


def estimate_message(message: Message) -> int:
    return 4 + sum(map(_bytes, message.parts)) // BYTES_PER_TOKEN


def _bytes(part: Part) -> int:
    match part:
        case File():
            return part.size if part.is_text else max(part.pages, 1) * TOKENS_PER_PICTURE * BYTES_PER_TOKEN
        case Text() | Note() | Post() | ToolResult():
            return len(part.text.encode(errors="replace"))
        case ToolCall():
            return len(part.arguments.encode(errors="replace"))
        case Source():
            return 0
    return len(part.raw)
