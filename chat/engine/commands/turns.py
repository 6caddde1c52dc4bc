"""Takes a turn in a conversation: sending, answering a card, stopping and resuming."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from procrastinate.contrib.django import app

from chat.engine.access import rate_limits, text_limits
from chat.engine.access.visitors import Visitor, digest
from chat.engine.agents.agent import Context
from chat.engine.agents.cards import Card
from chat.engine.agents.registry import agent_of
from chat.engine.core.calls import Cause
from chat.engine.core.parts import File, dump_parts
from chat.engine.core.steps import Said
from chat.engine.core.text import clean
from chat.engine.errors import Conflict, Forbidden, NotFound, Refusal
from chat.engine.runs.lifecycle import can_resume
from chat.engine.runs.own_turns import take_turn
from chat.engine.transcript import history, reading
from chat.engine.transcript.locking import find_conversation, locked_for
from chat.engine.transcript.uploads import Uploads, attach, locked_with_files, receive
from chat.models import Attachment, Conversation, Input, Titling, ToolCall

_LATEST = 10  # How many messages to look back over, since posts can follow a reply.


def send_message(
    visitor: Visitor,
    conversation_id: UUID,
    *,
    text: str,
    key: str = "",
    files: Uploads = (),
    seen: int | None = None,
) -> None:
    """Sends a message. `seen` is how many messages its page showed when it was written."""
    if files:
        conversation = _owned(visitor, conversation_id)
        agent = agent_of(conversation)
        if not agent.takes_files(Context(conversation, agent)):
            raise Refusal(_("This conversation does not take files. You can paste the words instead."))
    with receive(conversation_id, files) as received, locked_for(visitor, conversation_id) as conversation:
        key = key and key + received.digest
        parts = [attachment.part for attachment in received.attachments]
        is_early = seen is not None and has_replied_since(conversation, seen)
        add_input(
            conversation, text=text, key=key, files=parts, is_early=is_early, uploads=received.attachments
        )


def has_replied_since(conversation: Conversation, length: int) -> bool:
    """Returns whether the latest turns hold a reply that came after the conversation had that length."""
    latest = reading.between(conversation, max(length, conversation.length - _LATEST), conversation.length)
    return any(message.role == "assistant" for message in latest)


def add_input(
    conversation: Conversation,
    *,
    text: str,
    key: str,
    files: Sequence[File] = (),
    is_early: bool = False,
    uploads: Sequence[Attachment] = (),
) -> bool:
    """Stores a message and has the agent take its turn, or returns False for a repeat.

    What is early was written before the latest turn could be read. `uploads` are its files that are new.
    """
    text = text_limits.clean_text(text)
    if not text and not files:
        raise Refusal(_("Type a message first."))
    if is_repeat(conversation, text=text, key=key):
        return False
    check_and_count_turn(conversation)
    text_limits.check_room(conversation, text)
    if uploads:
        attach(conversation, uploads)
    cause = Cause.NOT_SEEN if is_early else Cause.TYPED_PAST
    history.close_cards(conversation, reading.open_calls(conversation), cause)
    agent, is_queued = agent_of(conversation), is_early or conversation.is_mid_turn
    is_private = agent.is_private(Context(conversation, agent), Said(text, is_queued, files))
    row = Input(
        conversation=conversation,
        key=_input_key(text, key),
        text=text,
        files=dump_parts(replace(file, private=is_private) for file in files),
        depth=0 if is_early else conversation.length,
        queued=is_queued,
        private=is_private,
    )
    history.add_waiting(conversation, row)
    if not conversation.title:
        conversation.title, conversation.titling = _title_from(text or files[0].name), Titling.WANTED
    conversation.archived = False
    take_turn(conversation)
    return True


def check_and_count_turn(conversation: Conversation) -> None:
    """Checks that the person may still use the agent, and counts the turn against their rate limit.

    Call it before a message, an edit, a retry or a regeneration.
    """
    _check_still_allowed(conversation)
    rate_limits.count_message(conversation.pk)


def _check_still_allowed(conversation: Conversation) -> None:
    if conversation.user_id is not None and not agent_of(conversation).may_start(conversation.user):
        raise Forbidden(_("You are no longer allowed to use this kind of conversation."))


def is_repeat(conversation: Conversation, *, text: str, key: str) -> bool:
    return bool(key) and conversation.inputs.filter(key=_input_key(text, key)).exists()


def answer_card(
    visitor: Visitor, conversation_id: UUID, *, call_id: str, data: Mapping[str, Any], files: Uploads = ()
) -> None:
    """Records what a card posted as its call's result, and wakes the agent. A repeat does nothing."""
    if files:
        row, card = _find_card(_owned(visitor, conversation_id), call_id)
        if row.ended_at or not card.takes_files(row.input):
            raise Refusal(_("This card does not take a file."))
    with locked_with_files(visitor, conversation_id, files) as (conversation, attachments):
        row, card = _find_card(conversation, call_id)
        context, call = Context(conversation, agent_of(conversation)), row.as_call()
        call.succeed(card.read_submission(context, row.input, data, attachments))
        if row.ended_at:
            if call.output != row.output:
                raise Conflict(_("This card already has another answer, which was kept."))
            return
        _check_still_allowed(conversation)
        card.on_answer(context, row.input, call.output)
        history.save_call(conversation, call)
        wake(conversation)


def _find_card(conversation: Conversation, call_id: str) -> tuple[ToolCall, Card]:
    latest = (row for row in reading.last_calls(conversation) if row.call_id == call_id)
    row = next(latest, None) or reading.find_call(conversation, clean(call_id))
    if row is None or not row.interactive:
        raise NotFound(_("There is no such card in this conversation."))
    card = agent_of(conversation).find_tool(row.name)
    if row.cause or not row.message.current or not isinstance(card, Card):
        raise Conflict(_("This card has closed. You can type your answer instead."))
    return row, card


def _owned(visitor: Visitor, conversation_id: UUID) -> Conversation:
    """Finds the visitor's conversation with no lock, to refuse an upload before the work of checking it."""
    conversation = find_conversation(conversation_id)
    visitor.check_owns(conversation)
    return conversation


def wake(conversation: Conversation) -> None:
    """Lets the agent take a turn, unless it is waiting for the person. Call it with the row locked."""
    if not reading.open_calls(conversation):
        take_turn(conversation)


def stop_run(visitor: Visitor, conversation_id: UUID, *, run_id: int | None = None) -> None:
    """Asks the active run to stop. With `run_id`, a late repeat cannot stop the run after it."""
    with locked_for(visitor, conversation_id) as conversation:
        run = conversation.active_run
        if run is None or run_id not in (None, run.pk):
            return
        run.stop_requested = True
        run.save(update_fields=["stop_requested"])
        # The runner ends the run, since it holds the partial text. One yet to start sees the flag.
        if run.attempt and run.job_id:
            app.job_manager.cancel_job_by_id(run.job_id, abort=True)


def resume(visitor: Visitor, conversation_id: UUID) -> None:
    """Carries out Retry after a failure, or Continue after a limit or a stop."""
    with locked_for(visitor, conversation_id) as conversation:
        if can_resume(conversation):
            check_and_count_turn(conversation)
            wake(conversation)


def _title_from(text: str) -> str:
    # Truncator does not count combining marks, and normalising can triple their number.
    return Truncator(" ".join(text[:200].split())).chars(60)[:200]


def _input_key(text: str, key: str) -> str:
    # The text is part of it: a form sent again with other words, after Back, is a new message.
    return digest(f"{key}\n{text}") if key else uuid.uuid4().hex
