"""Starts and ends runs. Call these with the conversation's row locked."""

from django.utils import timezone
from procrastinate.contrib.django import app

from chat.conf import setting
from chat.engine.agents.registry import agent_of
from chat.engine.core.calls import Cause
from chat.engine.core.steps import Ending
from chat.engine.transcript import history, reading
from chat.engine.transcript.placing import place
from chat.models import Conversation, Run, Titling

TASK, TITLE_TASK = "chat.run", "chat.write_title"
_RESUMABLE = (Ending.FAILED, Ending.STOPPED, Ending.STEP_LIMIT, Ending.TRUNCATED)


def ensure_run(conversation: Conversation) -> None:
    """Starts a run, unless one is active or staff have the chat. A run looks for new input before it ends."""
    if conversation.is_mid_turn:
        return
    if conversation.handed_over_at:
        _place_for_staff(conversation)
    else:
        run = Run(conversation=conversation)
        run.save()
        conversation.last_run = run
        enqueue(run)


def move_on(conversation: Conversation, *, on_events: bool = True) -> None:
    """Takes up whatever waits: it starts a run for a message or an event, and places the other posts.

    Posts stay waiting behind a run or an open card, since the transcript cannot take them there.
    """
    if conversation.is_mid_turn:
        return
    if conversation.handed_over_at or reading.waiting(conversation):
        ensure_run(conversation)
    elif (posts := reading.waiting_posts(conversation)) and not reading.open_calls(conversation):
        if on_events and any(post.source == "event" for post in posts):
            ensure_run(conversation)
        else:
            place(conversation, [])


def _place_for_staff(conversation: Conversation) -> None:
    """Adds what waits to the transcript with no model call, so that the model can read it later."""
    history.close_cards(conversation, reading.open_calls(conversation), Cause.WITHDRAWN)
    interrupt_calls(conversation)
    place(conversation, reading.waiting(conversation))


def enqueue(run: Run) -> None:
    run.job_id = app.configure_task(TASK).defer(conversation=str(run.conversation_id), run=run.pk)
    run.save(update_fields=["job_id"])


def end_run(conversation: Conversation, ending: Ending, failure: str = "") -> None:
    run = conversation.active_run
    assert run
    if ending in (Ending.STOPPED, Ending.FAILED):
        interrupt_calls(conversation)
    run.ending, run.failure, run.ended_at = ending, failure, timezone.now()
    run.save(update_fields=["ending", "failure", "ended_at"])
    after_turn(conversation, ending)


def after_turn(conversation: Conversation, ending: Ending) -> None:
    move_on(conversation, on_events=ending is not Ending.STEP_LIMIT)  # Its own tools may have sent them.
    if conversation.titling == Titling.WANTED and ending in (Ending.DONE, Ending.WAITING):
        _request_title(conversation)


def _request_title(conversation: Conversation) -> None:
    """Queues the task that writes a title.

    It is called after the first reply, so as not to delay it. A guest's chat is skipped, since only a user
    has a list of chats to find it in.
    """
    conversation.titling = ""
    if conversation.user_id is not None and setting("JOURNEY_TITLE_MODEL") != "none":
        conversation.titling = Titling.REQUESTED
        app.configure_task(TITLE_TASK, priority=-1).defer(conversation=str(conversation.pk))


def can_resume(conversation: Conversation) -> bool:
    """Returns whether the page offers Retry or Continue."""
    if conversation.active_run or conversation.handed_over_at or not conversation.length:
        return False
    return is_unanswered(conversation) or bool(
        conversation.last_run and conversation.last_run.ending in _RESUMABLE
    )


def is_unanswered(conversation: Conversation) -> bool:
    """Returns whether the transcript ends on a turn that a run was to answer. No run places a lone post."""
    head = reading.head(conversation)
    return head is not None and head.role == "user" and head.run_id is not None


def interrupt_calls(conversation: Conversation) -> None:
    agent = agent_of(conversation)
    for row in reading.open_calls(conversation):
        call, tool = row.as_call(), agent.find_tool(row.name)
        may_have_acted = call.started and (tool is None or tool.effects == "once")
        call.close(Cause.UNKNOWN if may_have_acted else Cause.INTERRUPTED)
        history.save_call(conversation, call)
