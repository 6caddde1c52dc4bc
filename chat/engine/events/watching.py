"""Watches a conversation from a page's side, with Postgres as the fallback for a lost event."""

import asyncio
import contextvars
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from chat.engine.events.hub import Hub, Topic, get_hub
from chat.engine.events.types import Changed
from chat.engine.supervision import keep_trying
from chat.engine.threads import in_database
from chat.models import Conversation, Run

POLL_SECONDS = 2
_OVERLAP = timedelta(seconds=15)  # Allows for slow commits and for clocks that differ between hosts.


@contextmanager
def watch(conversation_id: UUID) -> Iterator[tuple[Topic, asyncio.Event]]:
    hub = get_hub()
    if hub.polling is None:
        # A context of its own, since it outlives the request that happens to start it.
        polling = keep_trying(_Poll(hub), "Checking for changes", POLL_SECONDS)
        hub.polling = asyncio.create_task(polling, context=contextvars.Context())
    with hub.watch(str(conversation_id)) as watching:
        yield watching


async def wait_until_idle(conversation_id: UUID, seconds: float) -> None:
    active = Run.objects.filter(conversation=conversation_id, ending="")
    with watch(conversation_id) as (topic, woken), suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while True:
                revision = topic.revision
                if not await in_database(active.exists):
                    return
                while topic.revision == revision:
                    woken.clear()
                    await woken.wait()


class _Poll:
    """Polls Postgres for changed conversations: one query for the process, however many pages are open."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.since = hub, timezone.now()

    async def __call__(self) -> None:
        now = timezone.now()
        if self.hub.topics:
            for event in await in_database(_changed_since, self.since - _OVERLAP):
                self.hub.deliver(event)
        self.since = now


def _changed_since(moment: datetime) -> list[Changed]:
    rows = Conversation.objects.filter(updated_at__gt=moment).values_list("pk", "revision")
    return [Changed(str(pk), revision) for pk, revision in rows]
