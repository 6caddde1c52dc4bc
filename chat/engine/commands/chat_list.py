"""Finding, naming, redacting and removing a user's chats."""

from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.engine.access.visitors import Visitor, read_filters
from chat.engine.agents.registry import agent_of
from chat.engine.core.steps import Ending
from chat.engine.core.text import clean, is_blank
from chat.engine.errors import Conflict, Forbidden, Refusal
from chat.engine.queue import own_tasks
from chat.engine.runs.lifecycle import end_run
from chat.engine.transcript.locking import locked, locked_for
from chat.engine.transcript.redaction import redact_from
from chat.models import Conversation, Message

MAX_TITLE_LENGTH = 200


def find_chats(user: Any, *, query: str = "", archived: bool = False) -> QuerySet[Conversation]:
    """Returns the user's chats, most recently updated first. A search covers archived chats too."""
    chats = Conversation.objects.filter(user=user).order_by("-updated_at")
    for agent, read_filter in read_filters.items():
        chats = chats.filter(~Q(agent=agent) | read_filter(user))
    if not query:
        return chats.filter(archived=archived)
    mentions = Message.objects.filter(conversation=OuterRef("pk"), text__icontains=clean(query))
    return chats.filter(Q(title__icontains=clean(query)) | Exists(mentions))


def rename(visitor: Visitor, conversation_id: UUID, *, title: str) -> None:
    title = " ".join(clean(title).split())
    with locked_for(visitor, conversation_id) as conversation:
        if is_blank(title) or len(title) > MAX_TITLE_LENGTH:
            raise Refusal(_("A title needs 1 to %(limit)d characters.") % {"limit": MAX_TITLE_LENGTH})
        conversation.title, conversation.titling = title, ""


def set_archived(visitor: Visitor, conversation_id: UUID, *, archived: bool) -> None:
    with locked_for(visitor, conversation_id) as conversation:
        conversation.archived = archived


def clear(visitor: Visitor, conversation_id: UUID) -> None:
    with locked_for(visitor, conversation_id) as conversation:
        _prepare_removal(conversation)
        conversation.attachments.all().delete()
        conversation.files_left_out = {}
        conversation.inputs.all().delete()
        conversation.posts.all().delete()
        conversation.has_waiting_posts = False
        conversation.messages.all().delete()
        conversation.runs.all().delete()
        conversation.length, conversation.last_run, conversation.known_waiting = 0, None, []
        conversation.known_messages.clear()
        conversation.rewound_revision = conversation.revision


def delete(visitor: Visitor, conversation_id: UUID) -> None:
    with locked_for(visitor, conversation_id) as conversation:
        _prepare_removal(conversation)
        remove(conversation)


def erase(conversation_id: UUID) -> None:
    """Deletes anyone's conversation, even one that its owner may not delete.

    The caller checks the permission.
    """
    with locked(conversation_id) as conversation:
        remove(conversation)


def remove(conversation: Conversation) -> None:
    """Deletes a conversation with all that it holds, and cancels its jobs. Call it with the row locked."""
    jobs = ProcrastinateJob.objects.filter(
        task_name__in=list(own_tasks()), args__conversation=str(conversation.pk), status__in=["todo", "doing"]
    )
    for job_id in jobs.values_list("pk", flat=True):
        app.job_manager.cancel_job_by_id(job_id, abort=True, delete_job=True)
    conversation.delete()


def redact(conversation: Conversation, *, since: str) -> None:
    """Removes all that the model and its tools wrote, from the reply that made the call `since` onwards.

    Call it with the row locked. The caller checks the permission.
    """
    first = conversation.calls.get(call_id=since).message
    if conversation.active_run:
        # Its model has the data in hand. Ending the run fences off whatever its worker would still store.
        _cancel_job(conversation)
        end_run(conversation, Ending.STOPPED)
    redact_from(conversation, first)


def _prepare_removal(conversation: Conversation) -> None:
    if conversation.handed_over_at:
        raise Conflict(_("This chat is with staff, so it cannot be cleared or deleted just now."))
    if not agent_of(conversation).branching:
        raise Forbidden(_("This conversation is a record, so it cannot be cleared or deleted here."))
    _cancel_job(conversation)


def _cancel_job(conversation: Conversation) -> None:
    if (run := conversation.active_run) and run.job_id:
        app.job_manager.cancel_job_by_id(run.job_id, abort=True, delete_job=True)
