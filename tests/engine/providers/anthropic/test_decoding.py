import json

import pytest

from chat.engine.core.model import Delta, ModelError, Usage
from chat.engine.core.parts import Opaque, Reasoning, Text, ToolCall
from chat.engine.providers.anthropic.decoding import Decoder


def start(index, kind, **block):
    return {"type": "content_block_start", "index": index, "content_block": {"type": kind, **block}}


def delta(index, kind, **fields):
    return {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", **fields}}


def stop(index):
    return {"type": "content_block_stop", "index": index}


def decode(*events, reason="end_turn", usage=None):
    ending = [{"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}]
    decoder = Decoder("anthropic:claude")
    deltas = decoder.feed(map(json.dumps, [*events, *ending, {"type": "message_stop"}]))
    return deltas, decoder.reply


CALL = start(0, "tool_use", id="c", name="f")


def test_deltas_that_arrive_together_are_merged_and_indexed_by_part():
    deltas, reply = decode(
        start(3, "text", text=""),
        start(5, "novel", size=1),
        delta(5, "novel", size=2),
        {"type": "novel_event"},
        start(8, "text", text="A"),
        *(delta(8, "text", text=letter) for letter in "BC"),
    )

    assert deltas == [Delta(0, "text", ""), Delta(2, "text", "ABC")]
    assert reply.parts[1:] == (
        Opaque('{"type":"novel","size":1}'),
        Text("ABC", '{"type":"text","text":"ABC"}'),
    )


def test_citations_are_kept_in_the_raw_block():
    _, reply = decode(
        start(0, "text", text="See"), *(delta(0, "citations", citation={"n": n}) for n in (1, 2))
    )

    assert json.loads(reply.parts[0].raw)["citations"] == [{"n": 1}, {"n": 2}]


def test_thinking_is_fit_to_replay_only_when_signed_or_redacted():
    _, reply = decode(
        start(0, "thinking", thinking="Signed"),
        delta(0, "signature", signature="sig"),
        start(1, "redacted_thinking", data="x"),
        start(2, "thinking", thinking="Cut", signature=""),
    )

    assert reply.parts == (
        Reasoning("Signed", '{"type":"thinking","thinking":"Signed","signature":"sig"}'),
        Reasoning("", '{"type":"redacted_thinking","data":"x"}'),
        Reasoning("Cut"),
    )


def test_the_input_of_a_server_tool_is_gathered_into_its_block():
    _, reply = decode(start(0, "server_tool_use", input={}), delta(0, "input_json", partial_json='{"q": 1}'))

    assert reply.parts == (Opaque('{"type":"server_tool_use","input":{"q":1}}'),)


def test_a_pair_of_surrogates_split_across_deltas_is_joined():
    _, reply = decode(start(0, "text", text="\ud83d"), delta(0, "text", text="\ude00\ud800"))

    assert reply.parts[0].text == json.loads(reply.parts[0].raw)["text"] == "😀\ufffd"


def test_broken_arguments_are_kept_as_written_with_no_raw_block():
    _, reply = decode(CALL, delta(0, "input_json", partial_json='{"a": [1'), reason="max_tokens")

    assert reply.parts == (ToolCall("c", "f", '{"a": [1'),)


def test_a_server_that_omits_input_and_cache_counts_is_understood():
    opening = {"type": "message_start", "message": {"usage": {"input_tokens": 7, "output_tokens": 1}}}

    _, reply = decode(opening, CALL, stop(0), usage={"input_tokens": None, "output_tokens": 9})

    assert (reply.parts[0].arguments, reply.usage) == ("{}", Usage(7, 9))


@pytest.mark.parametrize(
    ("events", "theirs", "ours"),
    [
        ([], "end_turn", "end"),
        ([], "stop_sequence", "end"),
        ([], "max_tokens", "length"),
        ([], "model_context_window_exceeded", "length"),
        ([], "pause_turn", "paused"),
        ([], "refusal", "refusal"),
        ([], "server_timeout", "other"),
        ([], None, "other"),
        ([], "tool_use", "end"),
        ([CALL, stop(0)], "tool_use", "tool-calls"),
        ([CALL, stop(0)], "end_turn", "tool-calls"),
        ([CALL], "end_turn", "end"),
        ([CALL, stop(0)], "max_tokens", "length"),
    ],
)
def test_every_stop_reason_has_a_meaning(events, theirs, ours):
    assert decode(*events, reason=theirs)[1].stop_reason == ours


@pytest.mark.parametrize(
    "events",
    [
        ["{not json"],
        ["[]"],
        [json.dumps(delta(0, "text", text="No start"))],
        [json.dumps(CALL), json.dumps(CALL)],
        [json.dumps(start(0, "text", text=7))],
    ],
)
def test_an_unreadable_event_is_a_garbled_reply(events):
    with pytest.raises(ModelError) as caught:
        Decoder("anthropic:claude").feed(events)

    assert caught.value.kind == "garbled"
