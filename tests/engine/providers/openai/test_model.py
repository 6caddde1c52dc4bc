"""What only the OpenAI-compatible provider does. The rest is in `test_contract.py`."""

import json
from dataclasses import replace

import pytest

from chat.engine.core.model import CallSettings, ModelError, ToolSpec
from chat.engine.core.parts import Reasoning, Text, ToolCall
from chat.engine.core.tools import web_search
from chat.engine.providers.openai.decoding import Decoder
from tests.engine.providers.support import HI, collect, model_for


def decode(*deltas, finish_reason="stop"):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    decoder = Decoder("local:any")
    decoder.feed([*map(json.dumps, [*chunks, {"choices": [{"finish_reason": finish_reason}]}]), "[DONE]"])
    return decoder.reply


async def test_sampling_and_a_forced_call_are_sent(gpt):
    settings = CallSettings(temperature=0, top_p=0.5, seed=7, tool_choice="f")
    gpt.add("Hi")

    await collect(model_for(gpt), replace(HI, settings=settings, tools=[ToolSpec("f", "F.", {})]))

    [body] = gpt.requests
    assert (body["temperature"], body["top_p"], body["seed"]) == (0, 0.5, 7)
    assert body["tool_choice"] == {"type": "function", "function": {"name": "f"}}


async def test_a_reasoning_model_gets_the_newer_name_of_the_limit_and_no_temperature(gpt):
    gpt.unsupported = ["max_tokens", "temperature"]
    gpt.add("Hi")

    _, reply = await collect(model_for(gpt), replace(HI, settings=CallSettings(9, temperature=0.3)))

    assert gpt.requests[-1]["max_completion_tokens"] == 9
    assert reply.warnings == ("openai:test does not support temperature, so it was left out.",)


async def test_a_value_that_is_refused_does_not_rule_out_another(gpt):
    gpt.add(lambda prompt: "Hi")

    for temperature in [5, 1.5]:
        await collect(model_for(gpt), replace(HI, settings=CallSettings(temperature=temperature)))

    assert [body.get("temperature") for body in gpt.requests] == [5, None, 1.5]


async def test_web_search_gives_a_warning(gpt):
    gpt.add("Hi")

    _, reply = await collect(model_for(gpt), replace(HI, tools=[web_search.spec]))

    assert "web_search" in reply.warnings[0] and "tools" not in gpt.requests[0]


def test_whole_calls_that_share_an_index_and_stop_like_text_are_still_calls():
    calls = [{"index": 0, "id": name, "function": {"name": name, "arguments": {"n": 1}}} for name in "ab"]

    reply = decode(*({"tool_calls": [call]} for call in calls))

    assert reply.parts == (ToolCall("a", "a", '{"n":1}'), ToolCall("b", "b", '{"n":1}'))
    assert reply.stop_reason == "tool-calls"


def test_reasoning_is_read_under_either_name_and_a_refusal_is_one():
    reply = decode({"reasoning": "H"}, {"reasoning_content": "m"}, {"refusal": "No."})

    assert [(type(part), part.text) for part in reply.parts] == [(Reasoning, "Hm"), (Text, "No.")]
    assert reply.stop_reason == "refusal"


@pytest.mark.parametrize("finish_reason", [None, "error"])
def test_a_stream_that_is_done_but_not_finished_is_a_failure(finish_reason):
    with pytest.raises(ModelError, match="without finishing"):
        decode({"content": "Hel"}, finish_reason=finish_reason)


@pytest.mark.parametrize("data", ["{", "[]", '{"choices": [7]}', '{"choices": [{"delta": {"content": 7}}]}'])
def test_an_unreadable_chunk_is_a_garbled_reply(data):
    with pytest.raises(ModelError, match="unreadable"):
        Decoder("local:any").feed([data])


@pytest.mark.parametrize("second", ["b", "a"])
def test_calls_with_one_index_and_no_ids_stay_apart(second):
    pieces = [{"name": "a"}, {"arguments": '{"a":1}'}, {"name": second}, {"arguments": '{"b":1}'}]

    reply = decode(*({"tool_calls": [{"index": 0, "function": piece}]} for piece in pieces))

    assert [(call.name, call.arguments) for call in reply.parts] == [("a", '{"a":1}'), (second, '{"b":1}')]


def test_a_name_that_is_repeated_with_each_piece_starts_no_call():
    pieces = [{"name": "a", "arguments": text} for text in ('{"a":', "1}")]

    [call] = decode(*({"tool_calls": [{"index": 0, "function": piece}]} for piece in pieces)).parts

    assert call.arguments == '{"a":1}'
