"""Hubs in one process stand for processes, around a real Redis."""

import asyncio
import signal
from contextlib import AsyncExitStack

import pytest
from redis import Redis as RedisClient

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
def committed():
    """The revision of each conversation, as Postgres would have it."""
    return {}


@pytest.fixture
async def new_hub(redis, committed):
    async def read_revisions(conversations):
        return [Changed(name, committed[name]) for name in conversations if name in committed]

    async with AsyncExitStack() as stack:

        async def new(deployment="ours", database=0, watching="talk"):
            hub = Hub()
            relay = Relay(hub, f"{redis.url}/{database}", deployment, read_revisions)
            await stack.enter_async_context(alongside(relay.run()))
            await until(lambda: relay.is_connected, "the relay to connect")
            topic, _ = stack.enter_context(hub.watch(watching))
            with RedisClient(port=redis.port) as client:
                before = listeners(client, watching)
                await until(lambda: listeners(client, watching) > before, "the subscription")
            return hub, topic

        yield new


def listeners(client, conversation):
    channels = client.pubsub_channels(f"*.{conversation}")
    return sum(count for _, count in client.pubsub_numsub(*channels))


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


async def test_a_bystander_is_sent_nothing_and_a_watcher_decodes_each_event_once(new_hub, redis, monkeypatch):
    (runner, _), (_, topic) = await new_hub(), await new_hub()
    await new_hub(watching="other")
    await asyncio.sleep(0.1)  # Until the newcomers have asked for drafts.
    decoded, decode = [], relay_module._decode
    monkeypatch.setattr(relay_module, "_decode", lambda *entry: decoded.append(entry) or decode(*entry))
    draft = open_draft(runner)
    for _ in range(200):
        grow(runner, draft, "word ")
    await until(lambda: topic.draft == draft)
    assert len(decoded) == 201
    with RedisClient(port=redis.port) as client:
        assert listeners(client, "talk") == 2


async def test_a_process_unsubscribes_when_its_last_page_closes(new_hub, redis):
    hub, _ = await new_hub(watching="other")
    with RedisClient(port=redis.port) as client:
        with hub.watch("talk"):
            with hub.watch("talk"):
                await until(lambda: listeners(client, "talk") == 1)
            await asyncio.sleep(0.05)
            assert listeners(client, "talk") == 1
        await until(lambda: listeners(client, "talk") == 0)


async def test_a_change_made_before_the_subscription_took_hold_needs_no_poll(new_hub, committed):
    hub, _ = await new_hub(watching="other")
    with hub.watch("talk") as (topic, woken):
        committed["talk"] = 4  # Its event went by unheard.
        await until(woken.is_set, seconds=10)
        assert topic.revision == 4


async def test_a_page_that_is_reloaded_at_once_gets_the_draft_again(new_hub):
    (runner, _), (hub, _) = await new_hub(), await new_hub(watching="other")
    grow(runner, draft := open_draft(runner), "So far")
    for _ in range(2):
        with hub.watch("talk") as (topic, _):
            await until(lambda: topic.draft == draft, seconds=10)


async def test_a_sender_that_drops_the_end_of_a_draft_sends_it_again(new_hub, monkeypatch):
    monkeypatch.setattr(relay_module, "MAX_WAITING", 10)
    (runner, _), (_, topic) = await new_hub(), await new_hub()
    await asyncio.sleep(0.1)
    grow(runner, draft := open_draft(runner), "All of it")
    for revision in range(20):
        runner.publish(Changed("other", revision))
    await until(lambda: topic.draft == draft, seconds=10)
