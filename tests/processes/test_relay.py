"""Hubs in one process stand for processes, around a real Redis."""

import asyncio
import signal
from contextlib import AsyncExitStack

import pytest

from chat.engine.core.model import Delta
from chat.engine.events import relay as relay_module
from chat.engine.events.hub import Hub
from chat.engine.events.relay import Relay
from chat.engine.events.types import Changed, Draft, DraftClosed, DraftGrew, DraftPart
from chat.engine.supervision import alongside
from tests.support.client import until
from tests.support.redis import Redis


@pytest.fixture
def redis():
    with Redis() as redis:
        yield redis.start()


@pytest.fixture
async def new_hub(redis):
    async with AsyncExitStack() as stack:

        async def new(deployment="ours", database=0):
            hub = Hub()
            relay = Relay(hub, f"{redis.url}/{database}", deployment)
            await stack.enter_async_context(alongside(relay.run()))
            await until(lambda: relay.is_connected, "the relay to connect")
            return hub, stack.enter_context(hub.watch("talk"))[0]

        yield new


def open_draft(hub, attempt=1):
    draft = Draft("talk", f"draft-{attempt}", run=1, attempt=attempt, depth=1)
    hub.publish(draft)
    return draft


def grow(hub, draft, text, index=0, kind="text", tool=""):
    draft.add(delta := Delta(index, kind, text, tool))
    hub.publish(DraftGrew("talk", draft.id, draft.offset, delta))


async def test_every_kind_of_event_arrives_as_it_was_sent(new_hub):
    (runner, _), (_, topic) = await new_hub(), await new_hub()
    draft = open_draft(runner)
    grow(runner, draft, "Größe 🙂", kind="reasoning")
    grow(runner, draft, '{"to":', index=2, kind="tool-call", tool="deliver")
    await until(lambda: topic.draft == draft)
    assert topic.draft.parts[2] == DraftPart("tool-call", "deliver", '{"to":')
    _, late = await new_hub()
    await until(lambda: late.draft == draft)
    runner.publish(Changed("talk", 7))
    runner.publish(DraftClosed("talk", draft.id))
    await until(lambda: (topic.revision, topic.draft) == (7, None))


async def test_a_gap_in_the_offsets_is_mended_with_a_snapshot(new_hub):
    (runner, _), (_, topic) = await new_hub(), await new_hub()
    draft = open_draft(runner)
    grow(runner, draft, "One")
    await until(lambda: topic.draft == draft)
    await asyncio.sleep(0.1)  # Until the snapshots that newcomers ask for have all come.
    draft.add(Delta(0, "text", " two"))
    grow(runner, draft, " three")
    await until(lambda: topic.draft.parts[0].text == "One two three", seconds=10)


async def test_the_draft_of_a_replaced_worker_is_ignored(new_hub):
    (old, _), (new, _), (_, topic) = await new_hub(), await new_hub(), await new_hub()
    current = open_draft(new, attempt=2)
    await until(lambda: topic.draft == current)
    grow(old, open_draft(old), "Stale")
    old.publish(Changed("talk", 1))
    await until(lambda: topic.revision == 1)
    assert topic.draft == current


async def test_deployments_and_database_numbers_do_not_hear_each_other(new_hub):
    (runner, _), (_, ours) = await new_hub(), await new_hub()
    strangers = [await new_hub(deployment="theirs"), await new_hub(database=1)]
    runner.publish(Changed("talk", 9))
    await until(lambda: ours.revision == 9)
    await asyncio.sleep(0.1)
    assert [topic.revision for _, topic in strangers] == [0, 0]


async def test_a_redis_that_hangs_holds_nothing_up_and_little_is_kept_for_it(new_hub, redis, monkeypatch):
    monkeypatch.setattr(relay_module, "MAX_WAITING", 100)
    monkeypatch.setattr(relay_module, "TIMEOUT_SECONDS", 1.5)
    (runner, local), (_, topic) = await new_hub(), await new_hub()
    draft = open_draft(runner)
    redis.process.send_signal(signal.SIGSTOP)
    for _ in range(1000):
        grow(runner, draft, "word ")
        assert len(runner.relay._outbox) <= 100
        await asyncio.sleep(0)
    assert local.draft.offset == 1000
    await until(lambda: not runner.relay.is_connected)
    grow(runner, draft, "end")
    assert runner.relay._outbox == []
    redis.process.send_signal(signal.SIGCONT)
    await until(lambda: topic.draft == draft)
