"""A conversation's current branch as the AI SDK's UI messages, which `useChat` can start from."""

from collections.abc import Iterator

from django.urls import reverse

from chat.engine.agents.registry import agent_of
from chat.engine.core.calls import Call
from chat.engine.core.parts import File, Text
from chat.engine.transcript import reading
from chat.models import Conversation, Input
from chat.web.api.ids import current_inputs, reply_id, said_id
from chat.web.api.parts import TEXT_TYPES, Json, card_text, is_shown, outcome, source_part
from chat.web.live.pieces import ShownMessage, show_message


def stored_messages(conversation: Conversation, start: int, end: int) -> list[ShownMessage]:
    rows, agent = reading.between(conversation, start, end), agent_of(conversation)
    calls = reading.calls_by_message(rows)
    return [show_message(row, calls[row.pk], agent, with_reasoning=True) for row in rows]


def holds_input(message: ShownMessage) -> bool:
    return message.role == "user" and any(piece.kind != "post" for piece in message.pieces)


def exchanges(conversation: Conversation, *, after: int, limit: int) -> tuple[list[Json], int | None]:
    """Returns up to `limit` of the person's messages with their replies, and the next page's cursor."""
    inputs = list(current_inputs(conversation).filter(pk__gt=after).select_related("client")[: limit + 1])
    starts = [said.message.depth if said.message else conversation.length for said in inputs]
    ends = [*starts, conversation.length]
    stored = stored_messages(conversation, ends[0] if after else 0, ends[min(limit, len(inputs))])
    messages = _reply(None, [message for message in stored if message.depth < ends[0]])
    for said, start, end in zip(inputs[:limit], starts, ends[1:], strict=False):
        messages.append({"id": said_id(said), "role": "user", "parts": list(_said_parts(said))})
        messages += _reply(said, [message for message in stored if start <= message.depth < end])
    return messages, inputs[limit - 1].pk if len(inputs) > limit else None


def _said_parts(said: Input) -> Iterator[Json]:
    for part in said.parts:
        if isinstance(part, File):
            url = reverse("chat:file", args=[said.conversation_id, part.id])
            yield {"type": "file", "mediaType": part.media_type, "filename": part.name, "url": url}
        elif isinstance(part, Text):
            yield {"type": "text", "text": part.text}


def _reply(said: Input | None, stored: list[ShownMessage]) -> list[Json]:
    parts = [part for message in stored for part in _parts(message)]
    return [{"id": reply_id(said), "role": "assistant", "parts": parts}] if parts else []


def _parts(message: ShownMessage) -> Iterator[Json]:
    if message.role == "assistant":
        yield from _step_parts(message)
    for post in (piece.post for piece in message.pieces if piece.post):
        yield {"type": "data-post", "data": {"source": post.source, "author": post.author, "text": post.text}}


def _step_parts(message: ShownMessage) -> Iterator[Json]:
    yield {"type": "step-start"}
    for piece in message.pieces:
        if piece.call is None:
            yield {"type": TEXT_TYPES[piece.kind], "text": piece.text, "state": "done"}
        elif is_shown(piece):
            if text := card_text(piece):
                yield {"type": "text", "text": text, "state": "done"}
            yield _tool_part(piece.call)
    yield from map(source_part, message.sources)


def _tool_part(call: Call) -> Json:
    part = {
        "type": f"tool-{call.name}",
        "toolCallId": call.id,
        "state": call.state,
        "input": call.input or {},
    }
    if call.approval:
        is_open = call.approval.approved is None and not call.state.is_final
        decision = {} if is_open else {"approved": bool(call.approval.approved)}
        reason = {"reason": call.approval.reason} if call.approval.reason else {}
        part["approval"] = {"id": call.id, **decision, **reason}
    return part | outcome(call)
