"""Finds what is new in a client's request, and carries it out with the commands that the page uses."""

from contextlib import suppress

from django.db import transaction

from chat.engine.access.text_limits import clean_text
from chat.engine.access.visitors import Visitor
from chat.engine.commands import approvals, branches, turns
from chat.engine.core.calls import ToolState
from chat.engine.core.steps import Ending
from chat.engine.errors import Conflict, NotFound, Refusal
from chat.engine.runs.lifecycle import can_resume
from chat.engine.transcript import reading
from chat.engine.transcript.locking import locked_for
from chat.models import ClientMessage, Conversation, Input, ToolCall
from chat.web.api.body import ChatBody, UIMessage, UIPart
from chat.web.api.chats import find_or_start
from chat.web.api.ids import current_inputs, inputs_named
from chat.web.api.replies import ReplyStream
from chat.web.api.tokens import Caller


@transaction.atomic
def carry_out(caller: Caller, body: ChatBody) -> ReplyStream:
    visitor = caller.visitor
    conversation_id, is_new = find_or_start(visitor, body)
    with locked_for(visitor, conversation_id) as conversation:
        pass  # The lock lasts until the commit. Each command reads and saves the row itself.
    said = body.said
    is_regenerating = body.trigger == "regenerate-message"
    if (
        is_regenerating
        and not said
        and not is_new
        and _has_failed(conversation)
        and not conversation.inputs.exists()
    ):
        turns.resume(visitor, conversation_id)  # They have only answered cards.
    elif is_regenerating and (target := _to_regenerate(conversation, body)):
        _regenerate(visitor, conversation, target)
    elif said and body.messageId == said.id and inputs_named(conversation, said.id).exists():
        _edit(visitor, conversation, said)
    elif said:
        _send(visitor, conversation, body, said, is_early=is_new and _has_only_opened(conversation))
    elif not is_new:
        return _go_on(caller, conversation, body)
    elif not conversation.length:
        raise Refusal("messages: the last one must have the role `user`.")
    return ReplyStream.of_latest(caller, conversation)


def _has_only_opened(conversation: Conversation) -> bool:
    return bool(conversation.length) and not conversation.runs.exists()


def _send(
    visitor: Visitor, conversation: Conversation, body: ChatBody, said: UIMessage, *, is_early: bool
) -> None:
    # A client that does not post by itself brings a card's answer with the next message.
    for row, part in _answers_and_decisions(conversation, body):
        with suppress(Refusal):
            _settle(visitor, row, part)
    key = f"client {said.id or len(body.messages)}"
    with locked_for(visitor, conversation.pk) as held:
        is_early = is_early or turns.has_replied_since(held, conversation.length)  # To the card's answer.
        if not turns.add_input(held, text=said.text, key=key, is_early=is_early):
            raise _duplicate()
    _name_newest_input(conversation, said)


def _edit(visitor: Visitor, conversation: Conversation, said: UIMessage) -> None:
    versions = list(inputs_named(conversation, said.id))
    edited = current_inputs(conversation).filter(pk__in=[version.pk for version in versions]).last()
    if edited and edited != versions[0] and edited.text == clean_text(said.text):
        raise _duplicate()
    if edited is None or edited.message_id is None:
        raise Conflict("That message is waiting for its turn, or is no longer on the current branch.")
    if conversation.inputs.filter(message=edited.message_id, pk__lt=edited.pk).exists():
        raise Conflict("That message was answered together with the one before it. Edit that one.")
    branches.edit_message(visitor, conversation.pk, message_id=edited.message_id, text=said.text)
    _name_newest_input(conversation, said)


def _name_newest_input(conversation: Conversation, said: UIMessage) -> None:
    if said.id:
        ClientMessage.objects.create(input=conversation.inputs.latest("pk"), client_id=said.id)


def _to_regenerate(conversation: Conversation, body: ChatBody) -> Input | None:
    """Returns the input to answer again, or None if the client's message never arrived.

    Clients retry by regenerating, so such a message is treated as new.
    """
    named = inputs_named(conversation, body.messageId)
    if not named and body.said and body.said.id and not (named := inputs_named(conversation, body.said.id)):
        return None
    if not named and body.messageId:
        raise NotFound("There is no such message in this chat.")
    inputs = current_inputs(conversation)
    if target := (inputs.filter(pk__in=named.values("pk")) if named else inputs).last():
        return target
    raise Conflict("There is no reply to regenerate on the current branch.")


def _regenerate(visitor: Visitor, conversation: Conversation, target: Input) -> None:
    if conversation.active_run or target.message is None:
        raise Conflict("Wait for the reply to finish, or stop it first.")
    reply = reading.branch(conversation).filter(role="assistant", depth__gt=target.message.depth).first()
    later = current_inputs(conversation).filter(pk__gt=target.pk)
    if later.filter(message__depth__lt=reply.depth if reply else conversation.length).exists():
        raise Conflict("That message has no reply of its own. Regenerate from the one after it.")
    if reply and (later.exists() or not _has_failed(conversation)):
        branches.regenerate(visitor, conversation.pk, message_id=reply.pk)
    elif can_resume(conversation):
        turns.resume(visitor, conversation.pk)  # So the tools that did run are not run again.


def _has_failed(conversation: Conversation) -> bool:
    return conversation.last_run is not None and conversation.last_run.ending == Ending.FAILED


def _go_on(caller: Caller, conversation: Conversation, body: ChatBody) -> ReplyStream:
    settlements = _answers_and_decisions(conversation, body)
    if not settlements or body.last_reply is None:
        raise _duplicate()
    stream = ReplyStream.of_latest(caller, conversation)
    stream.skip_to_now(
        conversation, body.last_reply.id, [row.call_id for row, _ in settlements if row.interactive]
    )
    for row, part in settlements:
        _settle(caller.visitor, row, part)
    return stream


def _answers_and_decisions(conversation: Conversation, body: ChatBody) -> list[tuple[ToolCall, UIPart]]:
    """Returns the card answers and approval decisions in the body, each with its stored call.

    Only calls that wait for the person count. Anything else that a client says of a call is ignored.
    """
    parts = {part.toolCallId: part for part in body.last_reply.parts} if body.last_reply else {}
    pairs = [(row, parts[row.call_id]) for row in reading.open_calls(conversation) if row.call_id in parts]
    return [
        (row, part)
        for row, part in pairs
        if (row.interactive and part.state == ToolState.OUTPUT_AVAILABLE)
        or (row.state == ToolState.APPROVAL_REQUESTED and part.state == ToolState.APPROVAL_RESPONDED)
    ]


def _settle(visitor: Visitor, row: ToolCall, part: UIPart) -> None:
    if row.interactive:
        turns.answer_card(visitor, row.conversation_id, call_id=row.call_id, data=part.form_data())
        return
    if part.approval is None or part.approval.approved is None:
        raise Refusal("approval.approved must be true or false.")
    approved, reason = part.approval.approved, part.approval.reason or ""
    approvals.decide(visitor, row.conversation_id, call_id=row.call_id, approved=approved, reason=reason)


def _duplicate() -> Conflict:
    return Conflict("There is nothing new in this request: it has been received, or its card has closed.")
