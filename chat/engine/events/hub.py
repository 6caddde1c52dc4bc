"""Carries events from runs to whoever is watching a conversation: here, and by a relay in other processes.

Watchers get no queue. They are woken, and read the latest state when they are ready, so a slow one costs
no memory and misses nothing.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Protocol

from chat.engine.events.types import Changed, Draft, DraftClosed, DraftGrew, Event


@dataclass(slots=True)
class Topic:
    revision: int = 0
    is_working: bool = False
    draft: Draft | None = None
    watchers: set[asyncio.Event] = field(default_factory=set)


class Peers(Protocol):
    is_connected: bool

    def send(self, event: Event) -> None: ...
    def watch_changed(self, conversation: str) -> None: ...


class Hub:
    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.topics: dict[str, Topic] = {}
        self.polling: asyncio.Task[None] | None = None
        self.relay: Peers | None = None

    @contextmanager
    def watch(self, conversation: str) -> Iterator[tuple[Topic, asyncio.Event]]:
        if self.relay and conversation not in self.topics:
            self.relay.watch_changed(conversation)
        topic, woken = self.topics.setdefault(conversation, Topic()), asyncio.Event()
        topic.watchers.add(woken)
        try:
            yield topic, woken
        finally:
            topic.watchers.remove(woken)
            if not topic.watchers:
                del self.topics[conversation]
                if self.relay:
                    self.relay.watch_changed(conversation)

    def publish(self, event: Event) -> None:
        self.deliver(event)
        if self.relay:
            self.relay.send(event)

    def deliver(self, event: Event) -> None:
        topic = self.topics.get(event.conversation)
        if topic is None:
            return
        match event:
            case Changed() if event.revision > topic.revision:
                topic.revision, topic.is_working = event.revision, event.is_working
            case Draft() if not (topic.draft and event.is_behind(topic.draft)):
                topic.draft = event
            case DraftGrew() if topic.draft and topic.draft.id == event.draft:
                pass  # The runner or the relay has added to the draft, which is shared.
            case DraftClosed() if topic.draft and topic.draft.id == event.draft:
                topic.draft = None
            case _:
                return
        for woken in topic.watchers:
            woken.set()


_hub: Hub | None = None


def get_hub() -> Hub:
    global _hub
    if _hub is None or _hub.loop is not asyncio.get_running_loop():
        _hub = Hub()
    return _hub


def has_hub() -> bool:
    return _hub is not None and not _hub.loop.is_closed()


def relay_is_connected() -> bool | None:
    """Returns whether the relay is connected to Redis, or None in a process that has no relay."""
    relay = _hub.relay if _hub else None
    return relay.is_connected if relay else None


def publish_from_thread(event: Event) -> None:
    """Publishes an event on the hub's event loop, from any thread.

    It does nothing in a process with no hub, such as a management command: pages then catch up by polling.
    """
    if _hub:
        with suppress(RuntimeError):  # Its loop has closed.
            _hub.loop.call_soon_threadsafe(_hub.publish, event)
