"""Gives a conversation as the model sees it: summarised, and without what is private or withheld."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from chat.engine.core import parts
from chat.engine.core.files import without
from chat.engine.core.journal import GO_ON
from chat.engine.core.parts import File, Note, Part, Post, Text, ToolCall, ToolResult, is_private
from chat.engine.transcript import reading
from chat.models import Conversation, Message

_WITHHELD = Note("A message from the person was withheld here, because you declined to answer it.")
_RESULT_WITHHELD = "This result was withheld, because you declined to go on from it."


def transcript(conversation: Conversation) -> list[parts.Message]:
    """Returns the current branch, to be sent to a model."""
    messages: list[parts.Message] = []
    start = 0
    summary = conversation.summaries.filter(through__current=True).last() if conversation.epoch else None
    if summary:
        messages.append(parts.Message("user", (Note(summary.text),)))
        start = summary.through.depth + 1
    for row, content in _without_private(reading.between(conversation, start, conversation.length)):
        message = parts.Message("user" if row.role == "user" else "assistant", content, row.model)
        if row.stop_reason == "refusal":
            _withhold_last_words(messages)
        else:
            messages.append(message if row.epoch == conversation.epoch else message.without_reasoning())
    return without(messages, conversation.files_left_out) if conversation.files_left_out else messages


def message_before(conversation: Conversation, count: int) -> Message:
    """Returns the message that the model sees just before its last `count`."""
    rows = _without_private(reading.branch(conversation).exclude(stop_reason="refusal"))
    return [row for row, _content in rows][-count - 1]


def _without_private(rows: Iterable[Message]) -> Iterator[tuple[Message, tuple[Part, ...]]]:
    """Yields each message with what a model may read of it. One that is wholly private leaves no trace."""
    private_calls: set[str] = set()
    last_role = ""
    for row in rows:
        private_calls.update(part.id for part in row.parts if isinstance(part, ToolCall) and part.private)
        content = tuple(
            part.as_note() if isinstance(part, Post) else part
            for part in row.parts
            if not (is_private(part) or (isinstance(part, ToolResult) and part.call_id in private_calls))
        )
        if not content and row.role == "user" and last_role == "assistant":
            content = (GO_ON,)
        if content or not row.parts:
            last_role = row.role
            yield row, content


def _withhold_last_words(messages: list[parts.Message]) -> None:
    """Withholds, in place, what the person sent since the last reply.

    The model goes on refusing for as long as the words that caused a refusal are sent.
    """
    for index in reversed(range(len(messages))):
        if messages[index].role != "user":
            return
        messages[index] = parts.Message("user", _withhold(messages[index].parts))


def _withhold(content: Sequence[Part]) -> tuple[Part, ...]:
    """Returns the parts with their text and files, or else their results, replaced by a placeholder.

    Where there is no text or file, the refused words are in a result: typed on a card, or from a tool.
    """
    if any(isinstance(part, Text | File) for part in content):
        return tuple(_WITHHELD if isinstance(part, Text | File) else part for part in content)
    return tuple(replace(p, text=_RESULT_WITHHELD) if isinstance(p, ToolResult) else p for p in content)
