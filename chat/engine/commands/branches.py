"""Regenerate, edit and switch. The old messages stay, on another branch."""

from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from chat.engine.access import text_limits
from chat.engine.access.visitors import Visitor
from chat.engine.agents.registry import agent_of
from chat.engine.commands.turns import add_input, check_and_count_turn, is_repeat
from chat.engine.core.parts import File
from chat.engine.errors import Conflict, Forbidden, NotFound
from chat.engine.runs.lifecycle import ensure_run
from chat.engine.transcript import reading
from chat.engine.transcript.locking import locked_for
from chat.models import Conversation, Message


def regenerate(visitor: Visitor, conversation_id: UUID, *, message_id: int) -> None:
    """Answers again from the person's last input before this reply."""
    with locked_for(visitor, conversation_id) as conversation:
        reply = _find(conversation, message_id, role="assistant")
        if not reply.current:
            return  # The same request was already carried out.
        _check_idle(conversation)
        prompt = reading.branch(conversation).filter(depth__lt=reply.depth, from_person=True).last()
        if prompt is None:
            raise Conflict(_("The greeting cannot be regenerated."))
        check_and_count_turn(conversation)
        _rewind(conversation, prompt.depth + 1)
        ensure_run(conversation)


def edit_message(visitor: Visitor, conversation_id: UUID, *, message_id: int, text: str) -> None:
    with locked_for(visitor, conversation_id) as conversation:
        message = find_editable(conversation, message_id)
        key = f"edit {message_id}"
        if not message.current:
            if is_repeat(conversation, text=text_limits.clean_text(text), key=key):
                return
            raise Conflict(_("That message is no longer on the branch that you are looking at."))
        _check_idle(conversation)
        _rewind(conversation, message.depth)
        # The same edit made again on purpose, after switching back, needs a key of its own.
        is_taken = is_repeat(conversation, text=text_limits.clean_text(text), key=key)
        files = [part for part in message.parts if isinstance(part, File) and not part.from_tool]
        add_input(conversation, text=text, key="" if is_taken else key, files=files)


def switch_branch(visitor: Visitor, conversation_id: UUID, *, message_id: int) -> None:
    """Shows this message, and the newest of whatever followed it."""
    with locked_for(visitor, conversation_id) as conversation:
        message = _find(conversation, message_id)
        if message.current:
            return
        _check_idle(conversation)
        if message.parent and not message.parent.current:
            raise Conflict(_("That message is no longer on the branch that you are looking at."))
        later = conversation.messages.filter(depth__gt=message.depth).order_by("pk")
        newest_child = dict(later.values_list("parent", "pk"))
        path = [message.pk]
        while path[-1] in newest_child:
            path.append(newest_child[path[-1]])
        _rewind(conversation, message.depth)
        conversation.messages.filter(pk__in=path).update(current=True)
        conversation.length += len(path)
        # How that branch's last run ended decides whether the page offers Continue.
        conversation.last_run = conversation.messages.get(pk=path[-1]).run


def find_editable(conversation: Conversation, message_id: int) -> Message:
    return _find(conversation, message_id, role="user", text__gt="")


def _find(conversation: Conversation, message_id: int, **filters: str) -> Message:
    if not agent_of(conversation).branching:
        raise Forbidden(_("Earlier messages cannot be changed in this conversation."))
    message = conversation.messages.filter(pk=message_id, **filters).first()
    if message is None:
        raise NotFound(_("There is no such message in this conversation."))
    return message


def _check_idle(conversation: Conversation) -> None:
    if conversation.active_run:
        raise Conflict(_("Wait for the reply to finish, or stop it first."))


def _rewind(conversation: Conversation, length: int) -> None:
    # A post is not the person's to take back.
    if conversation.posts.filter(
        Q(message=None) | Q(message__current=True, message__depth__gte=length)
    ).exists():
        raise Conflict(_("The chat has moved on, so that message can no longer be changed."))
    reading.branch(conversation).filter(depth__gte=length).update(current=False)
    conversation.length, conversation.last_run = length, None
    conversation.known_messages.clear()
    conversation.rewound_revision = conversation.revision
