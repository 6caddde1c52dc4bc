"""Carries the hub's events between processes, through Channels' Redis pub/sub layer.

Each process sends numbered batches to one group, and an empty one each second as a heartbeat. After a gap in
the numbers, or in a draft's offsets, the receiver asks for the draft again. Anything else that is lost is
read from Postgres.
"""

import asyncio
import uuid
from contextlib import suppress
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer
from redis.asyncio.connection import parse_url

from chat.engine.core.model import Delta
from chat.engine.events.hub import Hub
from chat.engine.events.types import Changed, Draft, DraftClosed, DraftGrew, DraftPart, Event
from chat.engine.supervision import Outage, alongside, keep_trying

GROUP = "events.1"  # The number is the format's version, so incompatible releases ignore each other.
HEARTBEAT_SECONDS = 1
TIMEOUT_SECONDS = 5
MAX_WAITING = 20_000
_REST_SECONDS = 0.005  # Lets a busy process gather many events into a batch.
_MAX_SENDERS = 1000

Entry = list[Any]  # Its kind, its conversation, and its details.


class Relay:
    def __init__(self, hub: Hub, url: str, deployment: str) -> None:
        self.hub = hub
        self.is_connected = False
        # Pub/sub ignores the URL's database number, though people count on it to keep things apart.
        prefix = f"journey.{deployment}.{parse_url(url).get('db', 0)}."
        self._layer = RedisPubSubChannelLayer(hosts=[url], prefix=prefix)
        self._outage = Outage("The connection to Redis")
        self._name, self._number = uuid.uuid4().hex, 0
        self._outbox: list[Entry] = []
        self._outbox_ready = asyncio.Event()
        self._own_drafts: dict[str, Draft] = {}
        self._last_heard: dict[str, int] = {}

    async def run(self) -> None:
        self.hub.relay = self
        try:
            await keep_trying(self._stay_connected, self._outage, pause=0.5)
        finally:
            self.hub.relay = None

    def send(self, event: Event) -> None:
        """Queues an event for the other processes. It never blocks and never raises."""
        if isinstance(event, Draft):
            self._own_drafts[event.conversation] = event
        elif isinstance(event, DraftClosed):
            own = self._own_drafts.get(event.conversation)
            if own and own.id == event.draft:
                del self._own_drafts[event.conversation]
        self._post(_encode(event))

    def ask_for_draft(self, conversation: str) -> None:
        self._post(["ask", conversation])

    def _post(self, entry: Entry) -> None:
        if len(self._outbox) >= MAX_WAITING:
            self._drop_outbox()
        if self.is_connected:
            self._outbox.append(entry)
            self._outbox_ready.set()

    def _drop_outbox(self) -> None:
        self._outbox = []
        self._number += 1  # The others see a gap, and ask again.
        self._last_heard.clear()  # We ask again too, since our own requests may have been dropped.

    async def _stay_connected(self) -> None:
        """Subscribes, then sends and receives until something fails.

        It resets the layer after any failure, since that may have killed the layer's own receiver.
        """
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                channel = await self._layer.new_channel()
                await self._layer.group_add(GROUP, channel)
            async with alongside(self._keep_receiving(channel), self._keep_sending()) as tasks:
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                done.pop().result()
        finally:
            self.is_connected = False
            self._drop_outbox()
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self._layer.flush()

    async def _keep_sending(self) -> None:
        while True:
            entries, self._outbox = self._outbox, []
            self._outbox_ready.clear()
            self._number += 1
            async with asyncio.timeout(TIMEOUT_SECONDS):
                batch = {"from": self._name, "number": self._number, "entries": entries}
                await self._layer.group_send(GROUP, batch)
            await asyncio.sleep(_REST_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_SECONDS if self.is_connected else 0.1):
                    await self._outbox_ready.wait()

    async def _keep_receiving(self, channel: str) -> None:
        while True:
            async with asyncio.timeout(TIMEOUT_SECONDS):  # At the least, our own heartbeat arrives.
                batch = await self._layer.receive(channel)
            self.is_connected = True
            self._outage.end()
            if batch["from"] != self._name:
                self._receive(batch["from"], batch["number"], batch["entries"])

    def _receive(self, sender: str, number: int, entries: list[Entry]) -> None:
        in_doubt = set() if self._last_heard.get(sender) == number - 1 else set(self.hub.topics)
        if len(self._last_heard) > _MAX_SENDERS:
            self._last_heard.clear()
        self._last_heard[sender] = number
        for kind, conversation, *details in entries:
            if kind == "ask":
                if draft := self._own_drafts.get(conversation):
                    self._post(_encode(draft))
            elif conversation in self.hub.topics and not self._deliver(_decode(kind, conversation, details)):
                in_doubt.add(conversation)
        for conversation in in_doubt:
            self.ask_for_draft(conversation)

    def _deliver(self, event: Event) -> bool:
        """Passes an event to the hub. Returns False for a delta that does not follow on from our draft."""
        if isinstance(event, DraftGrew):
            draft = self.hub.topics[event.conversation].draft
            if draft is None or draft.id != event.draft or event.offset > draft.offset + 1:
                return False
            if event.offset > draft.offset:
                draft.add(event.delta)
        self.hub.deliver(event)
        return True


def _encode(event: Event) -> Entry:
    match event:
        case Changed():
            return ["changed", event.conversation, event.revision, event.is_working]
        case Draft():
            parts = [[index, part.kind, part.tool, part.text] for index, part in event.parts.items()]
            place = [event.run, event.attempt, event.depth, event.offset]
            return ["draft", event.conversation, event.id, *place, parts]
        case DraftGrew(delta=delta):
            piece = [delta.index, delta.kind, delta.text, delta.tool]
            return ["grew", event.conversation, event.draft, event.offset, *piece]
        case DraftClosed():
            return ["closed", event.conversation, event.draft]


def _decode(kind: str, conversation: str, details: list[Any]) -> Event:
    if kind == "changed":
        return Changed(conversation, *details)
    if kind == "draft":
        draft_id, run, attempt, depth, offset, rows = details
        parts = {index: DraftPart(*part) for index, *part in rows}
        return Draft(conversation, draft_id, run, attempt, depth, offset, parts)
    if kind == "grew":
        draft_id, offset, *piece = details
        return DraftGrew(conversation, draft_id, offset, Delta(*piece))
    return DraftClosed(conversation, *details)
