"""Reads and appends to a conversation's transcript. Call these with its row locked."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from chat.conversation.agent import Agent, Context
from chat.conversation.cards import Card
from chat.core import parts
from chat.core.calls import Call, Cause, ToolState
from chat.core.files import without
from chat.core.parts import File, Note, Part, Text, ToolResult, dump_parts, text_of
from chat.core.steps import StepResult
from chat.core.text import to_storable
from chat.core.tools import ToolError
from chat.models import Conversation, Input, Message, ToolCall

_WITHHELD = Note("A message from the person was withheld here, because you declined to answer it.")
_RESULT_WITHHELD = "This result was withheld, because you declined to go on from it."


def branch(conversation: Conversation) -> QuerySet[Message]:
    return conversation.messages.filter(current=True).order_by("depth")


def head(conversation: Conversation) -> Message | None:
    return branch(conversation).filter(depth=conversation.length - 1).first()


def waiting(conversation: Conversation) -> QuerySet[Input]:
    return conversation.inputs.filter(message=None)


def open_calls(conversation: Conversation) -> QuerySet[ToolCall]:
    """Calls with no result yet. Only the last message of a branch can have any."""
    return conversation.calls.filter(
        ended_at=None, message__current=True, message__depth=conversation.length - 1
    )


def date_note() -> Note:
    return Note(f"Today is {timezone.localdate():%A %Y-%m-%d}.")


def append(
    conversation: Conversation, parent: Message | None, content: Sequence[Part], **fields: Any
) -> Message:
    fields.setdefault("text", text_of(content))
    message = Message.objects.create(
        conversation=conversation,
        parent=parent,
        depth=conversation.length,
        content=dump_parts(content),
        run=conversation.active_run,
        epoch=conversation.epoch,
        revision=conversation.revision,
        **fields,
    )
    conversation.length += 1
    return message


def record(
    agent: Agent, context: Context, result: StepResult, settings: dict[str, Any] | None = None
) -> None:
    """Appends a reply together with its calls."""
    conversation, reply = context.conversation, result.reply
    for call in result.calls:
        card = agent.find_tool(call.name)
        if isinstance(card, Card) and call.input is not None:
            _present(card, call, context)
    message = append(
        conversation,
        head(conversation),
        reply.parts,
        role="assistant",
        model=reply.model,
        stop_reason=reply.stop_reason,
        text=_readable(agent, result),
        seconds=reply.seconds,
        first_token_seconds=reply.first_token_seconds,
        settings=settings or {},
        **asdict(reply.usage),
    )
    ToolCall.objects.bulk_create(
        ToolCall(
            conversation=conversation,
            message=message,
            call_id=call.id,
            name=call.name,
            input=call.input,
            interactive=call.interactive,
            **_progress(call),
        )
        for call in result.calls
    )


def save_call(conversation: Conversation, call: Call) -> None:
    """A call that has its result keeps it."""
    started_at = Coalesce("started_at", Value(timezone.now())) if call.started else None
    conversation.calls.filter(call_id=call.id, ended_at=None).update(started_at=started_at, **_progress(call))
    branch(conversation).filter(depth=conversation.length - 1).update(revision=conversation.revision)


def close_cards(conversation: Conversation, cause: Cause, **filters: Any) -> None:
    """Approvals are cards too."""
    awaiting = Q(interactive=True) | Q(state=ToolState.APPROVAL_REQUESTED)
    for row in open_calls(conversation).filter(awaiting, **filters):
        call = row.as_call()
        call.close(cause)
        save_call(conversation, call)


def transcript(conversation: Conversation) -> list[parts.Message]:
    """The current branch as the model sees it."""
    messages: list[parts.Message] = []
    rows = branch(conversation)
    summary = conversation.summaries.filter(through__current=True).last() if conversation.epoch else None
    if summary:
        messages.append(parts.Message("user", (Note(summary.text),)))
        rows = rows.filter(depth__gt=summary.through.depth)
    for row in rows.only("conversation", "role", "content", "model", "epoch", "stop_reason"):
        message = parts.Message("user" if row.role == "user" else "assistant", row.parts, row.model)
        if row.stop_reason == "refusal":
            _withhold_last_words(messages)
        else:
            messages.append(message if row.epoch == conversation.epoch else message.without_reasoning())
    return without(messages, conversation.files_left_out) if conversation.files_left_out else messages


def _readable(agent: Agent, result: StepResult) -> str:
    said = [
        call.input.get(tool.says)
        for call in result.calls
        if call.input and (tool := agent.find_tool(call.name)) and tool.says
    ]
    return "\n\n".join(
        text for text in [text_of(result.reply.parts), *said] if text and isinstance(text, str)
    )


def _present(card: Card, call: Call, context: Context) -> None:
    assert call.input is not None
    try:
        call.input = to_storable(card.show(context, call.input))
    except ToolError as error:
        call.close(Cause.INVALID, str(error))
        return
    if waiting(context.conversation).exists():
        call.close(Cause.NOT_SEEN)


def _progress(call: Call) -> dict[str, Any]:
    return {
        "state": call.state,
        "started": call.started,
        "output": call.output,
        "cause": call.cause or "",
        "approval": asdict(call.approval) if call.approval else None,
        "for_model": call.for_model,
        "entities": [asdict(entity) for entity in call.entities],
        "ended_at": timezone.now() if call.state.is_final else None,
    }


def _withhold_last_words(messages: list[parts.Message]) -> None:
    """Refusals go on for as long as the words that caused one are sent."""
    for index in reversed(range(len(messages))):
        if messages[index].role != "user":
            return
        messages[index] = parts.Message("user", _withhold(messages[index].parts))


def _withhold(content: Sequence[Part]) -> tuple[Part, ...]:
    """With no message to blame, the words are in a result: typed on a card, or from a tool."""
    if any(isinstance(part, Text | File) for part in content):
        return tuple(_WITHHELD if isinstance(part, Text | File) else part for part in content)
    return tuple(replace(p, text=_RESULT_WITHHELD) if isinstance(p, ToolResult) else p for p in content)
