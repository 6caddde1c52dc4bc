"""Watches a conversation from a page's side, with Postgres as the fallback for a lost event."""

import asyncio
import contextvars
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import OperationalError
from django.db.models.expressions import RawSQL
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
    # What the request did is stored already, so it must not fail for want of a connection.
    with watch(conversation_id) as (topic, woken), suppress(TimeoutError, OperationalError):
        async with asyncio.timeout(seconds):
            while True:
                revision = topic.revision
                if not await in_database(active.exists):
                    return
                while topic.revision == revision:
                    woken.clear()
                    await woken.wait()


async def read_revisions(conversations: Collection[str]) -> list[Changed]:
    return await in_database(_revisions, ",".join(conversations))


class _Poll:
    """Polls Postgres for changes to watched conversations: one query, however many pages are open."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.since = hub, timezone.now()

    async def __call__(self) -> None:
        now = timezone.now()
        if self.hub.topics:
            for event in await in_database(_revisions, ",".join(self.hub.topics), self.since - _OVERLAP):
                self.hub.deliver(event)
        self.since = now


def _revisions(ids: str, changed_since: datetime | None = None) -> list[Changed]:
    # The ids are one string, since Django would prepare each of thousands of parameters in turn.
    rows = Conversation.objects.filter(pk__in=RawSQL("SELECT unnest(%s::uuid[])", [f"{{{ids}}}"]))
    if changed_since:
        rows = rows.filter(updated_at__gt=changed_since)
    return [Changed(str(pk), revision) for pk, revision in rows.values_list("pk", "revision")]
