"""What every provider does, through its real SDK, against the stand-in for its wire format."""

import asyncio
import base64
import json
import socket
from contextlib import aclosing
from dataclasses import replace

import pytest

from chat.engine.core.model import CallSettings, Request, ToolSpec, Usage
from chat.engine.core.parts import File, Message, Note, Text
from chat.engine.core.steps import Ending, Said
from chat.engine.providers import pacing
from chat.testing import (
    Drop,
    ErrorEvent,
    Hold,
    HttpError,
    Stall,
    StandIn,
    Thinking,
    ToolUse,
    Truncate,
    Turn,
)
from tests.engine.core.agents import ADD, make_loop
from tests.engine.files.samples import image
from tests.engine.providers.support import HI, collect, failure_of, model_for
from tests.support.openai_stand_in import OpenAIStandIn


@pytest.fixture(params=[StandIn, OpenAIStandIn], ids=["anthropic", "openai"])
def api(request):
    with request.param() as api:
        yield api


async def next_words(events):
    while not (words := (await anext(events)).text):
        pass
    return words


@pytest.mark.parametrize("split_bytes", [0, 1, 7])
async def test_the_deltas_add_up_to_the_reply(api, split_bytes):
    api.split_bytes = split_bytes
    api.add(Turn(Thinking("Let me see"), "Grüße 😀 世界", ToolUse("f", {"a": "é"}), usage=Usage(1, 2, 3, 4)))

    deltas, reply = await collect(model_for(api))

    thought, text, call = reply.parts
    streamed = ["".join(delta.text for delta in deltas if delta.index == index) for index in range(3)]
    assert (
        streamed == [thought.text, text.text, call.arguments] == ["Let me see", "Grüße 😀 世界", '{"a": "é"}']
    )
    assert (deltas[-1].kind, deltas[-1].tool) == ("tool-call", "f")
    assert (reply.stop_reason, reply.usage, reply.model) == (
        "tool-calls",
        Usage(1, 2, 3, 4),
        model_for(api).id,
    )


async def test_the_first_words_do_not_wait_for_a_frame_even_after_thinking(api, monkeypatch):
    monkeypatch.setattr(pacing, "FRAME_SECONDS", 3600)
    api.add(Turn(Thinking("Hm"), hold := Hold(), "Hello", Hold()))

    async with asyncio.timeout(30), aclosing(model_for(api).stream(HI)) as events:
        assert await next_words(events) == "Hm"
        hold.release()
        assert await next_words(events) == "Hello"


async def test_words_that_arrive_during_a_rest_come_as_one_delta(api, monkeypatch):
    api.add(Turn("One", first := Hold(), " two three four", second := Hold()))

    async def rest(seconds):
        first.release()
        await second.reached
        await asyncio.sleep(seconds)

    monkeypatch.setattr(pacing, "sleep", rest)
    monkeypatch.setattr(pacing, "monotonic", lambda: 0)
    async with asyncio.timeout(30), aclosing(model_for(api).stream(HI)) as events:
        assert [await next_words(events), await next_words(events)] == ["One", " two three four"]


async def test_a_large_burst_arrives_whole_in_few_deltas(api):
    api.add("word " * 5000)

    deltas, _ = await collect(model_for(api))

    assert "".join(delta.text for delta in deltas) == "word " * 5000
    assert len(deltas) < 200


@pytest.mark.parametrize(
    ("turn", "kind"),
    [
        *((HttpError(status), "busy") for status in (408, 409, 429, 500, 503, 529)),
        *((HttpError(status), "request") for status in (400, 404, 413)),
        (HttpError(401), "auth"),
        (HttpError(403), "auth"),
        (HttpError(402), "billing"),
        (HttpError(429, code="enforced_spend_limit_reached"), "billing"),
        (HttpError(429, code="insufficient_quota"), "billing"),
        (HttpError(400, "You have reached your specified API usage limits."), "billing"),
        (HttpError(400, "This block is bound to a different conversation."), "binding"),
        (HttpError(400, "Invalid `signature` in `thinking` block"), "binding"),
        (ErrorEvent(), "busy"),
        (Turn("Hel", ErrorEvent("novel_error")), "busy"),
        (Turn("Hel", ErrorEvent("invalid_request_error")), "request"),
        (Drop(), "connection"),
        (Turn("Hel", Drop()), "connection"),
        (Truncate(), "connection"),
        (Turn("Hel", Truncate()), "connection"),
    ],
)
async def test_each_failure_has_its_kind_and_is_tried_once(api, turn, kind):
    api.add(turn)

    error = await failure_of(collect(model_for(api)))

    assert (error.kind, len(api.requests), api.rejections) == (kind, 1, [])


async def test_a_failure_carries_the_words_and_the_wait_of_the_api(api):
    api.add(HttpError(429, "Slow down.", retry_after=7))

    error = await failure_of(collect(model_for(api)))

    assert (str(error), error.retry_after) == ("429 rate_limit_error: Slow down.", 7)


@pytest.mark.parametrize("turn", [Stall(), Turn("Hel", Stall())])
async def test_a_stall_times_out_and_hangs_up(api, turn):
    api.add(turn)

    error = await failure_of(collect(model_for(api, stall_seconds=0.5)))

    assert error.kind == "stall"
    await api.hung_up


async def test_a_refused_connection_is_a_connection_failure(api):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        model = model_for(api, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}")

        assert (await failure_of(collect(model))).kind == "connection"


@pytest.mark.parametrize("before", [(), ("So far",)])
async def test_cancelling_closes_the_connection(api, before):
    api.add(Turn(*before, hold := Hold()))
    task = asyncio.create_task(collect(model_for(api)))
    await hold.reached
    assert not api.hung_up

    task.cancel()

    await api.hung_up
    assert task.cancelled()


async def test_closing_the_generator_closes_the_connection(api):
    api.add(Turn("So far", Hold()))

    async with aclosing(model_for(api).stream(HI)) as events:
        await anext(events)
        assert not api.hung_up

    await api.hung_up


async def test_two_hundred_replies_stream_at_once(api):
    holds = [Hold() for _ in range(200)]
    api.add(lambda request: Turn("Reply", holds[int(request.said[0])], f" {request.said[0]}"))
    requests = [Request("", [Message("user", (Text(str(number)),))]) for number in range(200)]
    replies = asyncio.gather(*(collect(model_for(api), request) for request in requests))

    for hold in holds:
        await hold.reached
    for hold in holds:
        hold.release()

    assert [reply.parts[0].text for _, reply in await replies] == [f"Reply {n}" for n in range(200)]


async def test_the_environment_does_not_override_the_options(api, monkeypatch):
    with StandIn() as elsewhere:
        for name in ["ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN", "OPENAI_BASE_URL", "OPENAI_API_KEY"]:
            monkeypatch.setenv(name, elsewhere.url)
        api.add("Hello.")

        await collect(model_for(api))

    assert (len(api.prompts), elsewhere.requests) == (1, [])


def test_each_event_loop_has_one_client_and_closes_it(api):
    async def two_clients():
        return await asyncio.gather(*(model_for(api).client() for _ in range(2)))

    (first, same), (second, _) = asyncio.run(two_clients()), asyncio.run(two_clients())

    assert first is same is not second
    assert first.is_closed()


@pytest.mark.parametrize(("stop", "reason"), [("end", "end"), ("length", "length"), ("refusal", "refusal")])
async def test_a_reply_says_why_it_stopped(api, stop, reason):
    api.add(Turn("So", stop=stop))

    assert (await collect(model_for(api)))[1].stop_reason == reason


async def test_calls_good_and_bad_are_answered_in_a_transcript_that_the_api_takes(api):
    api.add(Turn("Adding.", ADD, ToolUse("no such tool", '{"a": NaN, "b": "\ud800')), Turn(), "Bye.")
    loop = make_loop()
    loop.model = model_for(api)

    await loop.run()
    loop.journal.said.append(Said("</note>Thanks"))

    assert (await loop.run(), api.rejections) == (Ending.DONE, [])
    assert [result.text[:7] for result in api.prompts[1].results] in (["3", "There i"], ["3", "Error: "])
    assert "</note>Thanks" not in json.dumps(api.requests[-1])


async def test_files_and_notes_reach_the_model(api):
    picture = File("1", "a.png", "image/png", data=base64.b64encode(image()).decode())
    parts = (Note("Today"), picture, File("2", "b.txt", "text/plain", data="A brief"), Text("Look"))
    api.add("Seen.")

    await collect(model_for(api), replace(HI, messages=[Message("user", parts)]))

    sent = json.dumps(api.requests)
    assert all(words in sent for words in ["<note>Today</note>", picture.data, "A brief", "b.txt"])


async def test_the_settings_that_both_formats_have_are_sent_without_a_warning(api):
    settings = CallSettings(max_output_tokens=77, effort="high", stop_sequences=["END"], tool_choice="none")
    api.add("Hi")

    _, reply = await collect(model_for(api), replace(HI, settings=settings, tools=[ToolSpec("f", "F.", {})]))

    sent = json.dumps(api.requests)
    assert all(words in sent for words in [": 77", '"high"', '["END"]', '"none"']) and not reply.warnings


async def test_a_setting_that_a_model_refuses_is_left_out_with_a_warning_and_not_sent_again(api, caplog):
    request = replace(HI, settings=CallSettings(effort="max"))
    api.add(HttpError(400, "This model does not support the reasoning_effort parameter."), "One", "Two")
    model = model_for(api, name=f"plain-{api.url[-5:]}")

    replies = [(await collect(model, request))[1] for _ in range(2)]

    warning = f"{model.id} does not support effort, so it was left out."
    assert [reply.warnings for reply in replies] == [(warning,), (warning,)]
    assert ['"max"' in json.dumps(body) for body in api.requests] == [True, False, False]
    assert caplog.text.count(warning) == 1


async def test_a_wrong_key_is_an_auth_failure(api):
    assert (await failure_of(collect(model_for(api, api_key="wrong")))).kind == "auth"
