"""The rules that each server adds to OpenAI's format."""

from dataclasses import replace

import pytest

from chat.engine.core.model import CallSettings, ToolSpec, Usage
from chat.engine.core.parts import Message, Text
from chat.engine.core.steps import Ending, Said
from chat.testing import HttpError, Thinking, Turn
from tests.engine.core.agents import ADD, make_loop
from tests.engine.providers.support import HI, collect, failure_of, model_for
from tests.support.openai_dialects import GPT54, GPT56, VLLM, DeepSeek, Gemini, OpenRouter, replies_in

LOW = replace(HI, settings=CallSettings(effort="low"))
TOOLS = [ToolSpec("f", "F.", {})]
THINKS_AND_ADDS = Turn(Thinking("Let me add"), ADD, ADD)


def prompt_of(tokens):
    return replace(HI, messages=[Message("user", (Text("word" * tokens),))])


@pytest.mark.parametrize(("server", "with_tools"), [(GPT56, "none"), (GPT54, None)])
async def test_reasoning_is_given_up_only_for_requests_with_tools(server, with_tools):
    with server(lambda prompt: "Hi") as api:
        requests = [replace(LOW, tools=TOOLS), replace(LOW, tools=TOOLS), LOW]
        replies = [(await collect(model_for(api), request))[1] for request in requests]

    assert [body.get("reasoning_effort") for body in api.requests] == ["low", with_tools, with_tools, "low"]
    assert [bool(reply.warnings) for reply in replies] == [True, True, False]


async def test_a_model_that_reasons_unasked_is_told_not_to():
    with GPT56("Hi") as api:
        await collect(model_for(api), replace(HI, tools=TOOLS))

    assert [body.get("reasoning_effort") for body in api.requests] == [None, "none"]


async def test_a_model_that_cannot_stop_reasoning_fails_with_the_servers_advice():
    with GPT56(HttpError(400, "Unsupported value: 'reasoning_effort' does not support 'none'.")) as api:
        error = await failure_of(collect(model_for(api), replace(LOW, tools=TOOLS)))

    assert "/v1/responses" in str(error)


@pytest.mark.parametrize(
    ("server", "field"),
    [
        (Gemini, "thought_signature"),
        (DeepSeek, "'reasoning_content': 'Let me add'"),
        (OpenRouter, "Let me add"),
    ],
)
async def test_reasoning_goes_back_to_the_model_that_wrote_it_and_to_no_other(server, field):
    with server(THINKS_AND_ADDS, "Three.", "Bye.") as api:
        loop = make_loop()
        loop.model = model_for(api)
        assert (await loop.run(), api.rejections) == (Ending.DONE, [])
        assert field in str(api.requests[1])

        loop.model = model_for(api, name="another")
        loop.journal.said.append(Said("Thanks"))
        assert await loop.run() is Ending.DONE
        assert field not in str(api.requests[2])


@pytest.mark.parametrize("server", [Gemini, DeepSeek])
async def test_a_model_that_wants_reasoning_back_can_follow_calls_that_it_did_not_make(server):
    loop = make_loop(THINKS_AND_ADDS, "Three.")
    await loop.run()

    with server(THINKS_AND_ADDS, "Three again.") as api:
        loop.model = model_for(api)
        loop.journal.said.append(Said("Again"))

        assert (await loop.run(), len(api.rejections)) == (Ending.DONE, 1)
    assert "skip_" not in str(replies_in(api.requests[-1])[-1])


async def test_a_server_that_writes_reasoning_and_does_not_read_it_is_sent_none(gpt):
    gpt.extensions = set()
    gpt.add(THINKS_AND_ADDS, "Three.")
    loop = make_loop()
    loop.model = model_for(gpt)

    assert await loop.run() is Ending.DONE
    assert ["reasoning_content" in str(body) for body in gpt.requests] == [False, True, False]


async def test_thinking_that_is_only_in_the_total_counts_as_output():
    with Gemini(Turn("Hi", usage=Usage(20, 13))) as api:
        _, reply = await collect(model_for(api))

    assert reply.usage == Usage(20, 13 + api.thinking_tokens)


async def test_a_long_prompt_lowers_the_output_limit_for_itself_alone():
    with VLLM(lambda prompt: "Hi") as api:
        for request in (prompt_of(15_000), HI):
            await collect(model_for(api), request)

    first, lowered, short = (body.get("max_tokens") for body in api.requests)
    assert (first, short) == (16_000, 16_000) and 4900 < lowered < 5000


async def test_a_prompt_that_leaves_no_room_for_a_reply_fails_at_once():
    with VLLM() as api:
        error = await failure_of(collect(model_for(api), prompt_of(19_900)))

    assert (error.kind, len(api.requests)) == ("request", 1)


@pytest.mark.parametrize(
    ("words", "limits"),
    [
        ("max_tokens is too large: 16000. This model supports at most 4096 completion tokens.", [4096, 4096]),
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", [8192, 8192]),
        (
            "The maximum context length is 9000 tokens. (5000 in the messages, 16000 in the completion)",
            [4000, 16_000],
        ),
        ("max_tokens is too large: 16000.", [8000, 16_000]),
    ],
)
async def test_an_output_limit_that_is_too_high_is_lowered_and_never_lifted(gpt, words, limits):
    gpt.add(HttpError(400, words), "One", "Two")

    for _ in range(2):
        await collect(model_for(gpt))

    assert [body.get("max_tokens") for body in gpt.requests[1:]] == limits
