"""Hands a conversation to staff, who take it, reply in it and hand it back. The model is paused meanwhile."""

from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from chat.engine.access.rate_limits import count_message
from chat.engine.access.text_limits import clean_text
from chat.engine.access.visitors import Visitor
from chat.engine.agents.agent import Context
from chat.engine.agents.registry import agent_of
from chat.engine.commands.posts import add_post
from chat.engine.commands.turns import wake
from chat.engine.core.calls import Cause
from chat.engine.core.steps import Ending
from chat.engine.core.text import clean
from chat.engine.core.tools import tool
from chat.engine.errors import Conflict, Forbidden
from chat.engine.transcript import history, reading
from chat.engine.transcript.locking import locked
from chat.models import Conversation

# Sent after the commit, with `chat_id` and `reason`, when a conversation starts to wait for staff.
handed_to_staff = Signal()


def hand_over(conversation: Conversation, reason: str) -> None:
    """Pauses the model, and withdraws whatever waits for the person. Call it with the row locked."""
    if conversation.handed_over_at:
        return
    conversation.handover_reason, conversation.handed_over_at = clean_text(reason), timezone.now()
    history.close_cards(conversation, reading.open_calls(conversation), Cause.WITHDRAWN)
    add_post(conversation, "handover", _("This chat was handed to staff."))
    details = {"chat_id": conversation.pk, "reason": conversation.handover_reason}
    transaction.on_commit(partial(handed_to_staff.send_robust, Conversation, **details))


@tool(effects="database", template="chat/cards/silent.html", progress=gettext_noop("Asking for staff…"))
def hand_to_staff(context: Context, reason: str) -> str:
    """Hands the chat to a member of staff, when the person asks for one or you cannot help.

    You are paused until they hand it back, so say anything that you need to first. The reason is one
    sentence, which only staff see.
    """
    hand_over(context.conversation, reason)
    return "The chat is with staff."


def end_handover(conversation: Conversation) -> None:
    """Resumes the model, which speaks at once only if it owes a turn. Call it with the row locked."""
    if not conversation.handed_over_at:
        return
    agent = agent_of(conversation)
    conversation.handed_over_at, conversation.handover_reason, conversation.staff = None, "", None
    is_owed = _is_owed_a_turn(conversation)
    words = _("%(agent)s is answering again.") % {"agent": agent.title or _("The assistant")}
    add_post(conversation, "handover", words)
    if is_owed or agent.goes_on(Context(conversation, agent), Ending.DONE):
        wake(conversation)


def _is_owed_a_turn(conversation: Conversation) -> bool:
    """Returns whether the model has yet to reply to an event, or to a message that staff have not."""
    depth = reading.branch(conversation).filter(role="assistant").values_list("depth", flat=True).last()
    is_unread = Q(message=None) | Q(message__current=True, message__depth__gt=-1 if depth is None else depth)
    inputs = conversation.inputs.filter(is_unread)
    if staff_reply := conversation.posts.filter(source="staff").last():
        inputs = inputs.filter(created_at__gt=staff_reply.created_at)
    return inputs.exists() or conversation.posts.filter(is_unread, source="event").exists()


def with_staff(visitor: Visitor) -> QuerySet[Conversation]:
    """Returns the conversations that are handed over, the longest first."""
    _check_takes_chats(visitor)
    chats = Conversation.objects.exclude(handed_over_at=None)
    return chats.select_related("user", "staff").order_by("handed_over_at")


def take(visitor: Visitor, conversation_id: UUID) -> None:
    with locked(conversation_id) as conversation:
        _check_handed_over(visitor, conversation)
        if conversation.staff is None:
            conversation.staff = visitor.user
            words = _("%(name)s, a member of staff, has joined.") % {"name": name_of(visitor.user)}
            add_post(conversation, "handover", words)
        elif conversation.staff != visitor.user:
            raise Conflict(_("%(name)s has already taken this chat.") % {"name": name_of(conversation.staff)})


def reply(visitor: Visitor, conversation_id: UUID, *, text: str, key: str = "") -> None:
    with locked(conversation_id) as conversation:
        _check_handed_over(visitor, conversation)
        if conversation.staff != visitor.user:
            raise Conflict(_("Take this chat before you reply in it."))
        count_message(f"staff {conversation_id}")
        # The text is part of the key: a form sent again with other words, after Back, is a new message.
        add_post(conversation, "staff", text, author=name_of(visitor.user), key=key and f"{key} {text}")


def hand_back(visitor: Visitor, conversation_id: UUID) -> None:
    """Ends a handover for any of the staff, or for the person, so that nobody who has left strands it."""
    with locked(conversation_id) as conversation:
        if not visitor.takes_chats:
            visitor.check_owns(conversation)
        end_handover(conversation)


def name_of(user: Any) -> str:
    full_name = user.get_full_name() if hasattr(user, "get_full_name") else ""
    return clean(str(full_name or user.get_username()))


def _check_takes_chats(visitor: Visitor) -> None:
    if not visitor.takes_chats:
        raise Forbidden(_("You do not have permission to take chats."))


def _check_handed_over(visitor: Visitor, conversation: Conversation) -> None:
    if not visitor.takes_chats:
        visitor.check_reads(conversation)  # A stranger is not told that it exists.
    _check_takes_chats(visitor)
    if not conversation.handed_over_at:
        raise Conflict(_("This chat is no longer with staff."))
