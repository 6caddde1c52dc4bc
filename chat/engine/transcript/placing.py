"""Adds the turn that the model reads next. Call it with the row locked, when no call is open."""

from collections.abc import Sequence

from django.utils import timezone

from chat import sql
from chat.engine.core.journal import GO_ON
from chat.engine.core.parts import Note, Part
from chat.engine.core.text import clean
from chat.engine.transcript import history, reading
from chat.engine.transcript.working_memory import memory_note
from chat.models import Conversation, Input

_LATEST_INPUT = """SELECT created_at FROM chat_message
    WHERE conversation_id = %s AND current AND role = 'user' AND (from_person OR depth = 0)
    ORDER BY depth DESC LIMIT 1"""


def place(
    conversation: Conversation, inputs: Sequence[Input], notes: Sequence[str] = (), *, goes_on: bool = False
) -> None:
    """Appends what the model has not seen: results, then notes, then these inputs and the waiting posts.

    With `goes_on`, it adds a turn even if there is nothing to say.
    """
    head, posts = reading.head(conversation), reading.waiting_posts(conversation)
    calls = [row.as_call() for row in reading.last_calls(conversation)]
    content: list[Part] = [call.result() for call in calls]
    content += [file for call in calls for file in call.files]
    content += [Note(clean(note)) for note in notes]
    if any(call.entities for call in calls):
        content.append(Note(memory_note(conversation)))
    # An event in mid-run may come from the run's own tool, so it must not start the count of steps again.
    is_mid_run = head and conversation.active_run and head.run_id == conversation.active_run.pk
    from_person = (
        bool(inputs)
        or (any(post.source == "event" for post in posts) and not is_mid_run)
        or any(call.approval or call.questions or (call.interactive and not call.cause) for call in calls)
    )
    if head is None or (from_person and not _knows_the_date(conversation)):
        content.append(history.date_note())
    waiting = reading.in_order(inputs, posts)
    content += [part for row in waiting for part in row.parts]
    if goes_on and not content and head and head.role == "assistant" and head.stop_reason != "paused":
        content.append(GO_ON)
    if content:
        message = history.append(conversation, head, content, role="user", from_person=from_person)
        for row in waiting:
            row.message = message
            row.save(update_fields=["message"])
    if inputs:
        conversation.known_waiting = [row for row in reading.waiting(conversation) if row not in inputs]
    conversation.has_waiting_posts = False


def _knows_the_date(conversation: Conversation) -> bool:
    """Returns whether the model has been told today's date.

    The date is sent with the person's first input of each day.
    """
    latest = sql.rows(_LATEST_INPUT, conversation.pk)
    return bool(latest) and timezone.localdate(latest[0][0]) == timezone.localdate()
