"""Tells open pages of a change made in a process that has none, such as a command or a WSGI server."""

from chat.engine.events.hub import get_hub, has_hub
from chat.engine.events.types import Changed
from chat.engine.queue import task
from chat.models import Conversation


def announce(conversation: Conversation) -> None:
    """Queues a job that tells open pages of a change, if this process has no hub.

    Call it with the row locked. Without it, pages would see the change at their next poll.
    """
    if not has_hub():
        _publish.defer(conversation=str(conversation.pk), revision=conversation.revision)


@task("chat.announce")
async def _publish(conversation: str, revision: int) -> None:
    get_hub().publish(Changed(conversation, revision))
