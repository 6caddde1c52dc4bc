"""What only Anthropic's provider does. The rest is in `test_contract.py`."""

import asyncio
import json
from dataclasses import replace

import pytest
from aiohttp import web
from anthropic import AsyncAnthropicVertex

from chat.engine.core.model import CallSettings, ToolSpec
from chat.engine.core.steps import Ending, Said
from chat.engine.providers.registry import get_model
from chat.testing import Block, ErrorEvent, HttpError, Stall, StandIn, Thinking, ToolUse, Truncate, Turn
from tests.engine.core.agents import ADD, make_loop
from tests.engine.providers.support import HI, collect, failure_of, model_for


@pytest.fixture
def api():
    with StandIn() as api:
        yield api


async def test_a_conversation_is_replayed_validly_and_read_from_the_cache(api):
    api.prose_as_thinking = True
    api.add(
        Turn(Thinking("Hm\x00"), "Adding.", ADD, ToolUse("add", '{"a": NaN, "b": "\ud800')),
        Turn(Block({"type": "redacted_thinking"}), "\n", Thinking(), "Three \ud800", Thinking("And")),
        Turn(Thinking(), "Bye."),
    )
    loop = make_loop(before_step=lambda _, step: setattr(step.settings, "show_reasoning", True))
    loop.model, loop.journal.instructions = model_for(api), "Be brief. " * 300

    await loop.run()
    loop.journal.said.append(Said("Thanks"))

    assert await loop.run() is Ending.DONE
    assert api.rejections == []
    usages = [result.reply.usage for result in loop.journal.results]
    sent = [usage.total - usage.output_tokens for usage in usages]
    assert [usage.cache_read_tokens for usage in usages] == [0, *sent[:2]]


async def test_check_tells_a_good_key_from_a_bad_one_without_a_message(api):
    await model_for(api).check()

    assert (await failure_of(model_for(api, api_key="wrong").check())).kind == "auth"
    assert api.requests == []


async def test_a_reply_that_missed_its_schema_is_thrown_away(api):
    api.add(Turn("Hel", stop="schema_enforcement_failed"))

    assert (await failure_of(collect(model_for(api)))).kind == "garbled"


async def test_sampling_and_a_forced_call_give_warnings(api):
    settings = CallSettings(temperature=0, tool_choice="f")
    api.add("Hi")

    _, reply = await collect(model_for(api), replace(HI, settings=settings, tools=[ToolSpec("f", "F.", {})]))

    assert ["temperature" in reply.warnings[0], "tool_choice" in reply.warnings[1]] == [True, True]


async def test_a_model_that_cannot_think_adaptively_is_asked_without(api):
    api.add(HttpError(400, "adaptive thinking is not supported on this model"), "Hi")

    await collect(model_for(api, name="older"))

    assert ["thinking" in body for body in api.requests] == [True, False]


class Vertex(StandIn):
    """Vertex AI names the model in the path, and has no automatic caching."""

    pings = 0  # A tenth of a second apart, while it thinks.

    async def _write(self, response, event):
        await super()._write(response, event)
        for _ in range(self.pings if event["type"] == "ping" else 0):
            await asyncio.sleep(0.1)
            await super()._write(response, event)

    def _routes(self):
        return [web.post("/projects/p/locations/r/publishers/anthropic/models/{name}", self._messages)]

    def _check_headers(self, request):
        assert request.headers["authorization"] == "Bearer google-token"

    def _accept(self, request, content):
        body = json.loads(content)
        assert body.pop("anthropic_version") and "cache_control" not in body
        return super()._accept(request, json.dumps({**body, "model": request.match_info["name"]}))


@pytest.fixture
def vertex():
    with Vertex() as api:

        def factory():
            return AsyncAnthropicVertex(
                project_id="p", region="r", access_token="google-token", base_url=api.url
            )

        yield api, get_model("vertex:claude", {"vertex": {"format": "anthropic", "client_factory": factory}})


async def test_a_client_from_a_factory_holds_a_conversation_with_thinking_and_a_cache(vertex):
    api, model = vertex
    api.add(Turn(Thinking("Hm"), "Adding.", ADD), "Three.")
    loop = make_loop()
    loop.model, loop.journal.instructions = model, "Be brief. " * 300

    assert (await loop.run(), api.rejections) == (Ending.DONE, [])
    assert api.requests[1]["messages"][1]["content"][0]["type"] == "thinking"
    assert loop.journal.results[1].reply.usage.cache_read_tokens > 0


@pytest.mark.parametrize(
    ("turn", "kind"),
    [(HttpError(529), "busy"), (Turn("Hel", ErrorEvent()), "busy"), (Turn("Hel", Truncate()), "connection")],
)
async def test_a_client_from_a_factory_fails_in_the_same_ways_and_does_not_retry(vertex, turn, kind):
    api, model = vertex
    api.add(turn)

    assert ((await failure_of(collect(model))).kind, len(api.requests)) == (kind, 1)


async def test_a_client_from_a_factory_waits_through_pings_and_not_through_silence(vertex):
    api, model = vertex
    api.add("Hi", Turn("Hel", Stall()))
    api.pings, model = 9, replace(model, stall_seconds=0.6)

    assert (await collect(model))[1].parts[0].text == "Hi"
    api.pings = 0
    assert (await failure_of(collect(model))).kind == "stall"
