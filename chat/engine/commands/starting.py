"""Starts a conversation, with its opening turn."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import IntegrityError, transaction
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError

from chat.engine.access import rate_limits
from chat.engine.access.visitors import Visitor
from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.registry import agents
from chat.engine.commands.guests import give_to
from chat.engine.core.arguments import describe
from chat.engine.core.model import Reply
from chat.engine.core.parts import Part
from chat.engine.core.reply_check import check_reply
from chat.engine.core.text import clean, clean_json
from chat.engine.core.tools import ToolSource
from chat.engine.errors import Conflict, Forbidden, NotFound, Refusal
from chat.engine.transcript import history
from chat.engine.transcript.locale import is_a_time_zone
from chat.engine.transcript.locking import locked
from chat.engine.transcript.placing import place
from chat.models import Conversation, Setup
from chat.models.conversations import MAX_KEY_LENGTH


@transaction.atomic
def start_conversation(
    visitor: Visitor, *, agent_name: str, options: Mapping[str, Any] = {}, time_zone: str = ""
) -> Conversation:
    """Starts a conversation at a visitor's request. An unknown `time_zone` gives way to the site's."""
    agent = find_agent(agent_name)
    _check_may_start(agent, visitor.user)
    chosen = read_options(agent, options, from_visitor=True)
    rate_limits.count_start(visitor)
    if visitor.user.is_authenticated:
        return _create(agent, chosen, time_zone, user=visitor.user)
    return _create(agent, chosen, time_zone, guest=visitor.guest, network=rate_limits.network_digest(visitor))


def start_for_project(
    agent_name: str, user: Any, options: Mapping[str, Any], key: str, time_zone: str = ""
) -> Conversation:
    """Starts a conversation at the project's request, or returns the agent's one with that key."""
    agent = find_agent(agent_name)
    if len(key) > MAX_KEY_LENGTH or key != clean(key):
        raise Refusal(_("A key is text of up to %(limit)d characters.") % {"limit": MAX_KEY_LENGTH})
    chosen = read_options(agent, options)
    owner = user if user is not None and user.is_authenticated else None
    same_key = Conversation.objects.filter(agent=agent.name, key=key).exclude(key="")
    if (found := same_key.first()) is None:
        if user is not None:
            _check_may_start(agent, user)
        try:
            with transaction.atomic():
                return _create(agent, chosen, time_zone, user=owner, key=key)
        except IntegrityError:
            if (found := same_key.first()) is None:
                raise
    if owner is not None and found.user_id is None:
        _check_may_start(agent, owner)
        with locked(found.pk) as found:
            if found.user_id is None:
                give_to(found, owner)
    if owner is not None and found.user_id != owner.pk:
        raise Conflict(_("The chat with the key “%(key)s” belongs to another user.") % {"key": key})
    return found


def find_agent(name: str) -> Agent:
    if (agent := agents().get(name)) is None:
        raise NotFound(_("There is no agent named “%(name)s”.") % {"name": name[:64]})
    return agent


def _check_may_start(agent: Agent, user: Any) -> None:
    if not agent.may_start(user):
        raise Forbidden(_("You are not allowed to start this kind of conversation."))


def read_options(agent: Agent, options: Mapping[str, Any], *, from_visitor: bool = False) -> BaseModel:
    """Checks the options. An unknown one is a slip in a project's code, but a visitor's form can have any."""
    extra = None if from_visitor else agent.Options.model_config.get("extra", "forbid")
    try:
        return agent.Options.model_validate(clean_json(dict(options)), extra=extra, by_name=True)
    except ValidationError as error:
        raise Refusal(describe(error)) from None


def _create(agent: Agent, options: BaseModel, time_zone: str, guest: str = "", **fields: Any) -> Conversation:
    """Stores a conversation in the active language, with its opening turn."""
    specs = [tool.spec for tool in agent.get_tools(options) if not isinstance(tool, ToolSource)]
    created = Conversation.objects.create(
        agent=agent.name,
        setup=Setup.store(agent.get_instructions(options), specs),
        options=options.model_dump(mode="json"),
        language=get_language() or "",
        time_zone=time_zone if is_a_time_zone(time_zone) else "",
        **fields,
    )
    with locked(created.pk) as conversation:
        if guest:
            conversation.claims.create(guest=guest)
        context = Context(conversation, agent)
        if opening := tuple(agent.on_start(context)):
            _record_opening(agent, context, opening)
    return conversation


def _record_opening(agent: Agent, context: Context, opening: tuple[Part, ...]) -> None:
    result = check_reply(agent, Reply(opening, "tool-calls"), lambda _: False)
    place(context.conversation, [])  # The date, since a transcript cannot begin with the model's turn.
    history.record(agent, context, result)
    # No run follows, so nothing would execute a server tool or report an error to the model.
    for call in result.calls:
        if call.cause or not call.interactive:
            problem = call.output or "It is a server tool."
            raise ImproperlyConfigured(
                f"{agent.name}: on_start cannot show {call.name!r} as a card. {problem}"
            )
