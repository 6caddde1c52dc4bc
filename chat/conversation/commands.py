"""What a person can do in a conversation. Each command is one transaction and is safe to repeat."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from procrastinate.contrib.django import app
from pydantic import ValidationError

from chat.conversation import history, limits, rates, reading
from chat.conversation.agent import Agent, Context
from chat.conversation.cards import Card
from chat.conversation.database import locked, locked_for
from chat.conversation.errors import Conflict, Forbidden, NotFound, Refusal
from chat.conversation.registry import agent_of, agents
from chat.conversation.runs import can_resume, ensure_run
from chat.conversation.uploads import Uploads, admit, receive
from chat.conversation.visitors import Visitor, digest
from chat.core.arguments import describe
from chat.core.calls import Cause
from chat.core.intake import check_reply
from chat.core.model import Reply
from chat.core.parts import File, Part, dump_parts
from chat.core.text import clean, clean_json
from chat.models import Conversation, Input, Setup, Titling
from chat.models.compiled import compiled_values


@transaction.atomic
def start_conversation(visitor: Visitor, *, agent_name: str, options: Mapping[str, Any] = {}) -> Conversation:
    agent = agents().get(agent_name)
    if agent is None:
        raise NotFound(_("There is no agent of that name."))
    if not agent.may_start(visitor.user):
        raise Forbidden(_("You are not allowed to start this kind of conversation."))
    try:
        chosen = agent.Options.model_validate(clean_json(dict(options)))
    except ValidationError as error:
        raise Refusal(describe(error)) from None
    rates.count_start(visitor)
    setup = Setup.store(agent.get_instructions(chosen), [tool.spec for tool in agent.get_tools(chosen)])
    user = visitor.user if visitor.user.is_authenticated else None
    network = (
        ""
        if user
        else salted_hmac("network", rates.network_of(visitor.address), algorithm="sha256").hexdigest()
    )
    created = Conversation.objects.create(
        agent=agent.name, user=user, network=network, setup=setup, options=chosen.model_dump(mode="json")
    )
    with locked(created.pk) as conversation:
        if user is None:
            conversation.claims.create(guest=visitor.guest)
        context = Context(conversation, agent)
        if opening := tuple(agent.on_start(context)):
            _record_opening(agent, context, opening)
    return conversation


def _record_opening(agent: Agent, context: Context, opening: tuple[Part, ...]) -> None:
    result = check_reply(agent, Reply(opening, "tool-calls"), lambda _: False)
    history.append(context.conversation, None, [history.date_note()], role="user")
    history.record(agent, context, result)
    # No run follows, so nothing would execute a server tool or hear of an error.
    for call in result.calls:
        if call.cause or not call.interactive:
            problem = call.output or "It is a server tool."
            raise ImproperlyConfigured(
                f"{agent.name}: on_start cannot show {call.name!r} as a card. {problem}"
            )


def send_message(
    visitor: Visitor, conversation_id: UUID, *, text: str, key: str = "", files: Uploads = ()
) -> None:
    with (
        receive(visitor, conversation_id, files) as received,
        locked_for(visitor, conversation_id) as conversation,
    ):
        key = key and key + received.digest
        parts = [attachment.part for attachment in received.attachments]
        if add_input(conversation, text=text, key=key, files=parts) and parts:
            admit(conversation, received.attachments)


def add_input(
    conversation: Conversation, *, text: str, key: str, files: Sequence[File] = (), is_early: bool = False
) -> bool:
    """Returns False for a repeat. What is early was written before the opening turn could be read."""
    text = limits.clean_text(text)
    if not text and not files:
        raise Refusal(_("Type a message first."))
    if is_repeat(conversation, text=text, key=key):
        return False
    admit_turn(conversation)
    cause = Cause.NOT_SEEN if is_early else Cause.TYPED_PAST
    history.close_cards(conversation, reading.open_calls(conversation), cause)
    Input(
        conversation=conversation,
        key=_input_key(text, key),
        text=text,
        files=dump_parts(files),
        depth=0 if is_early else conversation.length,
        queued=is_early or bool(conversation.active_run),
    ).save()
    if not conversation.title:
        conversation.title, conversation.titling = _title_from(text or files[0].name), Titling.WANTED
    conversation.archived = False
    ensure_run(conversation)
    return True


def admit_turn(conversation: Conversation) -> None:
    """Before a message, an edit, a retry or a regeneration."""
    _check_still_allowed(conversation)
    rates.count_message(conversation.pk)


def _check_still_allowed(conversation: Conversation) -> None:
    if conversation.user_id is not None and not agent_of(conversation).may_start(conversation.user):
        raise Forbidden(_("You are no longer allowed to use this kind of conversation."))


def is_repeat(conversation: Conversation, *, text: str, key: str) -> bool:
    return bool(key and _input_with_key(conversation.pk, _input_key(text, key)))


def answer_card(visitor: Visitor, conversation_id: UUID, *, call_id: str, data: Mapping[str, Any]) -> None:
    with locked_for(visitor, conversation_id) as conversation:
        row = reading.find_call(conversation, clean(call_id))
        if row is None or not row.interactive:
            raise NotFound(_("There is no such card in this conversation."))
        agent = agent_of(conversation)
        card = agent.find_tool(row.name)
        if row.cause or not row.message.current or not isinstance(card, Card):
            raise Conflict(_("This card has closed. You can type your answer instead."))
        form = card.form(data, shown=row.input)
        if not form.is_valid():
            raise Refusal(" ".join(str(error) for errors in form.errors.values() for error in errors))
        call = row.as_call()
        call.succeed(form.result())
        if row.ended_at:
            if call.output != row.output:
                raise Conflict(_("This card already has another answer, which was kept."))
            return
        _check_still_allowed(conversation)
        card.on_answer(Context(conversation, agent), row.input, call.output)
        history.save_call(conversation, call)
        wake(conversation)


def wake(conversation: Conversation) -> None:
    """Lets the agent take a turn, unless it is waiting for the person. Call it with the row locked."""
    if not reading.open_calls(conversation):
        ensure_run(conversation)


def stop_run(visitor: Visitor, conversation_id: UUID, *, run_id: int | None = None) -> None:
    """With `run_id`, a late repeat cannot stop the run after."""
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
    """Retry after a failure, and Continue after a limit or a stop."""
    with locked_for(visitor, conversation_id) as conversation:
        if can_resume(conversation, reading.head(conversation)):
            admit_turn(conversation)
            wake(conversation)


def _title_from(text: str) -> str:
    # Truncator does not count combining marks, and normalising can triple their number.
    return Truncator(" ".join(text[:200].split())).chars(60)[:200]


def _input_key(text: str, key: str) -> str:
    # The text is part of it: a form sent again with other words, after Back, is a new message.
    return digest(f"{key}\n{text}") if key else uuid.uuid4().hex


@compiled_values
def _input_with_key(conversation: Any, key: Any) -> QuerySet[Input, Any]:
    return Input.objects.filter(conversation=conversation, key=key).values_list("pk")
