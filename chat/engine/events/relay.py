"""Carries the hub's events between processes, through Redis's pub/sub.

Each conversation has a channel, and a process subscribes only to those that it watches. Redis loses nothing
on a live subscription, so there are three gaps to mend:

- Before a subscription took hold: the process asks for the draft, and reads the revision from Postgres.
- In what a sender dropped: it sends its drafts again, whole.
- In a draft's offsets: the receiver asks for the draft.
"""

import asyncio
import json
import time
import uuid
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import Any

from redis.asyncio import Redis
from redis.asyncio.client import PubSub
from redis.asyncio.connection import parse_url

from chat.engine.core.model import Delta
from chat.engine.events.hub import Hub
from chat.engine.events.types import Changed, Draft, DraftClosed, DraftGrew, DraftPart, Event
from chat.engine.supervision import Outage, alongside, keep_trying

FORMAT = 2  # It is in each channel's name, so incompatible releases ignore each other.
HEARTBEAT_SECONDS = 1
TIMEOUT_SECONDS = 5
MAX_WAITING = 20_000
_REST_SECONDS = 0.005  # Lets a busy process gather many events into one round trip.

Entry = list[Any]  # Its kind, and its details.
ReadRevisions = Callable[[Collection[str]], Awaitable[list[Changed]]]


class Relay:
    def __init__(self, hub: Hub, url: str, deployment: str, read_revisions: ReadRevisions) -> None:
        self.hub = hub
        self.is_connected = False
        self._url, self._read_revisions = url, read_revisions
        # Pub/sub ignores the URL's database number, though people count on it to keep things apart.
        self._prefix = f"journey.{deployment}.{parse_url(url).get('db', 0)}.{FORMAT}."
        self._outage = Outage("The connection to Redis")
        # It starts each message, and names the channel on which this process hears its own heartbeat.
        self._name = uuid.uuid4().hex
        self._outbox: list[tuple[str, Entry]] = []
        self._has_dropped = False
        self._watch_changes: set[str] = set()
        self._has_work = asyncio.Event()
        self._own_drafts: dict[str, Draft] = {}
        self._newly_subscribed: asyncio.Queue[str] = asyncio.Queue()

    async def run(self) -> None:
        self.hub.relay = self
        try:
            async with alongside(keep_trying(self._catch_up, "Checking newly opened chats", _REST_SECONDS)):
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
        self._post(event.conversation, _encode(event))

    def watch_changed(self, conversation: str) -> None:
        """Notes that the hub has begun or ceased to watch a conversation."""
        self._watch_changes.add(conversation)
        self._has_work.set()

    def _post(self, conversation: str, entry: Entry) -> None:
        if len(self._outbox) >= MAX_WAITING:
            self._outbox, self._has_dropped = [], True
        if self.is_connected:
            self._outbox.append((conversation, entry))
            self._has_work.set()

    async def _stay_connected(self) -> None:
        """Subscribes, then sends and receives until something fails."""
        self._watch_changes = set(self.hub.topics)
        # With a timeout of its own, the client can swallow a cancellation on Python 3.11.
        try:
            async with Redis.from_url(self._url, socket_timeout=None) as redis, redis.pubsub() as pubsub:
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await pubsub.subscribe(self._prefix + self._name)
                async with alongside(
                    self._keep_receiving(pubsub), self._keep_sending(redis, pubsub)
                ) as tasks:
                    done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                    done.pop().result()
        finally:
            self.is_connected, self._outbox = False, []

    async def _keep_sending(self, redis: Redis, pubsub: PubSub) -> None:
        heartbeat_at = 0.0
        while True:
            self._has_work.clear()
            if time.monotonic() >= heartbeat_at:
                heartbeat_at = time.monotonic() + HEARTBEAT_SECONDS
                self._post(self._name, ["heartbeat"])
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self._update_subscriptions(pubsub)
                await self._publish(redis)
            await asyncio.sleep(_REST_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(HEARTBEAT_SECONDS):
                    await self._has_work.wait()

    async def _update_subscriptions(self, pubsub: PubSub) -> None:
        changed, self._watch_changes = self._watch_changes, set()
        if self._has_dropped:  # Subscribing again mends whatever was lost.
            self._has_dropped = False
            changed.update(self.hub.topics)
        watched = {conversation for conversation in changed if conversation in self.hub.topics}
        if watched:
            await pubsub.subscribe(*(self._prefix + conversation for conversation in watched))
        if left := changed - watched:
            await pubsub.unsubscribe(*(self._prefix + conversation for conversation in left))

    async def _publish(self, redis: Redis) -> None:
        batches: dict[str, list[Entry]] = {}
        for conversation, entry in self._outbox:
            batches.setdefault(conversation, []).append(entry)
        self._outbox = []
        pipeline = redis.pipeline(transaction=False)
        for conversation, entries in batches.items():
            pipeline.publish(self._prefix + conversation, self._name + json.dumps(entries))
        await pipeline.execute()

    async def _keep_receiving(self, pubsub: PubSub) -> None:
        name = self._name.encode()
        while True:
            async with asyncio.timeout(TIMEOUT_SECONDS):  # At the least, our own heartbeat arrives.
                message = await pubsub.get_message(timeout=None)
            self.is_connected = True
            self._outage.end()
            conversation = message["channel"].decode().removeprefix(self._prefix) if message else ""
            if not message or conversation not in self.hub.topics:
                continue
            if message["type"] == "subscribe":
                self._newly_subscribed.put_nowait(conversation)
                self._post(conversation, ["ask"])
                self._send_draft(conversation)  # Someone may have asked for it just before.
            elif message["type"] == "message" and not message["data"].startswith(name):
                self._receive(conversation, json.loads(message["data"][len(name) :]))

    async def _catch_up(self) -> None:
        """Delivers the changes that were committed while subscriptions were on their way."""
        conversations = {await self._newly_subscribed.get()}
        while not self._newly_subscribed.empty():
            conversations.add(self._newly_subscribed.get_nowait())
        for event in await self._read_revisions(conversations):
            self.hub.deliver(event)

    def _send_draft(self, conversation: str) -> None:
        if draft := self._own_drafts.get(conversation):
            self._post(conversation, _encode(draft))

    def _receive(self, conversation: str, entries: list[Entry]) -> None:
        has_gap = False
        for kind, *details in entries:
            if kind == "ask":
                self._send_draft(conversation)
            elif not self._deliver(_decode(conversation, kind, details)):
                has_gap = True
        if has_gap:
            self._post(conversation, ["ask"])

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
            return ["changed", event.revision, event.is_working]
        case Draft():
            parts = [[index, part.kind, part.tool, part.text] for index, part in event.parts.items()]
            place = [event.run, event.attempt, event.depth, event.offset]
            return ["draft", event.id, *place, parts]
        case DraftGrew(delta=delta):
            piece = [delta.index, delta.kind, delta.text, delta.tool]
            return ["grew", event.draft, event.offset, *piece]
        case DraftClosed():
            return ["closed", event.draft]


def _decode(conversation: str, kind: str, details: list[Any]) -> Event:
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
