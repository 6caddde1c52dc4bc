"""Starts a conversation, with its opening turn."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.utils.crypto import salted_hmac
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from pydantic import ValidationError

from chat.engine.access import rate_limits
from chat.engine.access.visitors import Visitor
from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.registry import agents
from chat.engine.core.arguments import describe
from chat.engine.core.intake import check_reply
from chat.engine.core.model import Reply
from chat.engine.core.parts import Part
from chat.engine.core.text import clean_json
from chat.engine.errors import Forbidden, NotFound, Refusal
from chat.engine.transcript import history
from chat.engine.transcript.locale import is_a_time_zone
from chat.engine.transcript.locking import locked
from chat.models import Conversation, Setup


@transaction.atomic
def start_conversation(
    visitor: Visitor, *, agent_name: str, options: Mapping[str, Any] = {}, time_zone: str = ""
) -> Conversation:
    """Starts a conversation in the active language. An unknown `time_zone` gives way to the site's."""
    agent = agents().get(agent_name)
    if agent is None:
        raise NotFound(_("There is no agent of that name."))
    if not agent.may_start(visitor.user):
        raise Forbidden(_("You are not allowed to start this kind of conversation."))
    try:
        chosen = agent.Options.model_validate(clean_json(dict(options)))
    except ValidationError as error:
        raise Refusal(describe(error)) from None
    rate_limits.count_start(visitor)
    setup = Setup.store(agent.get_instructions(chosen), [tool.spec for tool in agent.get_tools(chosen)])
    user = visitor.user if visitor.user.is_authenticated else None
    network = (
        ""
        if user
        else salted_hmac("network", rate_limits.network_of(visitor.address), algorithm="sha256").hexdigest()
    )
    created = Conversation.objects.create(
        agent=agent.name,
        user=user,
        network=network,
        setup=setup,
        options=chosen.model_dump(mode="json"),
        language=get_language() or "",
        time_zone=time_zone if is_a_time_zone(time_zone) else "",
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
    # No run follows, so nothing would execute a server tool or report an error to the model.
    for call in result.calls:
        if call.cause or not call.interactive:
            problem = call.output or "It is a server tool."
            raise ImproperlyConfigured(
                f"{agent.name}: on_start cannot show {call.name!r} as a card. {problem}"
            )
