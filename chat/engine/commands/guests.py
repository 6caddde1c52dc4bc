"""Lets a guest into a conversation that they did not start, and moves their chats to their account."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.translation import gettext as _

from chat.engine.access import rate_limits
from chat.engine.access.visitors import Visitor
from chat.engine.agents.registry import agent_of, agents
from chat.engine.errors import TooMany
from chat.engine.transcript.locking import find_conversation, locked
from chat.models import Conversation

MAX_BROWSERS_A_DAY = 50


def let_in(visitor: Visitor, conversation_id: UUID) -> None:
    """Gives the browser a claim, unless the conversation belongs to an account. The caller checks why."""
    found = find_conversation(conversation_id)
    if found.user_id is not None or visitor.owns(found):
        return
    with locked(conversation_id) as conversation:
        if conversation.user_id is None:
            if rate_limits.tally(f"let in {conversation_id}", timedelta(days=1)) > MAX_BROWSERS_A_DAY:
                raise TooMany(_("This chat has been opened in many browsers today. Please try tomorrow."))
            conversation.claims.get_or_create(
                guest=visitor.guest, defaults={"was_signed_in": visitor.user.is_authenticated}
            )
            conversation.network = conversation.network or rate_limits.network_digest(visitor)


@receiver(user_logged_in)
def _keep_chats(request: HttpRequest | None, user: Any, **_: Any) -> None:
    """Moves the chats that this browser was the first to open to the account that it has signed in to.

    A later browser may be a colleague's. An interview stays a guest's, since a shared tablet holds many.
    """
    guest = Visitor.of(user, getattr(request, "COOKIES", {})).guest
    names = [name for name, agent in agents().items() if agent.admits_guests]
    if not (guest and names):
        return
    chats = Conversation.objects.filter(user=None, agent__in=names, claims__guest=guest)
    for conversation_id in chats.values_list("pk", flat=True):
        with locked(conversation_id) as conversation:
            first = conversation.claims.filter(was_signed_in=False).order_by("pk").first()
            if first and first.guest == guest and agent_of(conversation).may_start(user):
                give_to(conversation, user)


def give_to(conversation: Conversation, user: Any) -> None:
    """Makes a guest's conversation the user's alone. Call it with the row locked."""
    conversation.user = user
    conversation.claims.all().delete()
