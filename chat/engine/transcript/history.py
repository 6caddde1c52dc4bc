"""Appends to a conversation's transcript. Call these with its row locked."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.utils import timezone

from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.cards import Card
from chat.engine.core.calls import Call, Cause, Progress, ToolState
from chat.engine.core.parts import Note, Part, dump_parts, text_of
from chat.engine.core.steps import StepResult
from chat.engine.core.text import to_storable
from chat.engine.core.tools import ToolError
from chat.engine.transcript import reading
from chat.models import Conversation, Input, Message, ToolCall


def date_note() -> Note:
    return Note(f"Today is {timezone.localdate():%A %Y-%m-%d}.")


def append(
    conversation: Conversation, parent: Message | None, content: Sequence[Part], **fields: Any
) -> Message:
    fields.setdefault("text", text_of(content))
    message = Message(
        conversation=conversation,
        parent=parent,
        depth=conversation.length,
        content=dump_parts(content),
        run=conversation.active_run,
        epoch=conversation.epoch,
        revision=conversation.revision,
        **fields,
    )
    message.save()
    message.known_calls = []
    conversation.known_messages[message.depth] = message
    conversation.length += 1
    return message


def add_waiting(conversation: Conversation, row: Input) -> None:
    """Stores what the person sent, to wait for its place in the transcript."""
    conversation.known_waiting = [*reading.waiting(conversation), row]
    row.save()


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
        reading.head(conversation),
        reply.parts,
        role="assistant",
        model=reply.model,
        stop_reason=reply.stop_reason,
        text=_readable(agent, result),
        seconds=reply.seconds,
        first_token_seconds=reply.first_token_seconds,
        settings=settings or {},
        charge_id=reply.charge_id,
        **asdict(reply.usage),
    )
    message.known_calls = [
        ToolCall(
            conversation=conversation,
            message=message,
            call_id=call.id,
            name=call.name,
            input=call.input,
            interactive=call.interactive,
            private=call.private,
            **_call_fields(call),
        )
        for call in result.calls
    ]
    for row in message.known_calls:
        row.save()


def save_call(conversation: Conversation, call: Call) -> None:
    """Saves the state of an open call. A call that already has its result is left as it is."""
    row = next((row for row in reading.open_calls(conversation) if row.call_id == call.id), None)
    if row:
        _update(conversation, row, call)


def save_progress(conversation: Conversation, call_id: str, progress: Progress) -> None:
    if conversation.calls.filter(call_id=call_id, ended_at=None).update(progress=asdict(progress)):
        redraw_message(conversation, conversation.length - 1)


def redraw_message(conversation: Conversation, depth: int) -> None:
    """Has open pages draw that message again, for a template that shows more than the message holds."""
    reading.branch(conversation).filter(depth=depth).update(revision=conversation.revision)


def close_cards(conversation: Conversation, open_calls: Sequence[ToolCall], cause: Cause) -> None:
    """Closes the calls that wait for the person, both cards and approval requests.

    A tool that has asked a question is told that it was cancelled, and goes on.
    """
    for row in open_calls:
        call = row.as_call()
        if row.interactive or row.state == ToolState.APPROVAL_REQUESTED:
            call.close(cause)
        elif call.open_question:
            call.answer("cancel")
        else:
            continue
        _update(conversation, row, call)


def _update(conversation: Conversation, row: ToolCall, call: Call) -> None:
    changes = {
        "started_at": (row.started_at or timezone.now()) if call.started else None,
        **_call_fields(call),
    }
    changes = {name: value for name, value in changes.items() if value != getattr(row, name)}
    for name, value in changes.items():
        setattr(row, name, value)
    row.save(update_fields=changes)
    message = reading.head(conversation)
    assert message
    if message.revision != conversation.revision:
        message.revision = conversation.revision
        message.save(update_fields=["revision"])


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
    if reading.waiting(context.conversation):
        call.close(Cause.NOT_SEEN)


def _call_fields(call: Call) -> dict[str, Any]:
    return {
        "state": call.state,
        "output": call.output,
        "cause": call.cause or "",
        "approval": asdict(call.approval) if call.approval else None,
        "for_model": call.for_model,
        "entities": [asdict(entity) for entity in call.entities],
        "files": [asdict(file) for file in call.files],
        "questions": [asdict(question) for question in call.questions],
        "ended_at": timezone.now() if call.state.is_final else None,
    }
