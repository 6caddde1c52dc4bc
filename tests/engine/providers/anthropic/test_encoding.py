import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from chat.engine.core.model import CallSettings, Request, ToolSpec
from chat.engine.core.parts import Message, Note, Opaque, Reasoning, Text, ToolCall, ToolResult
from chat.engine.providers.anthropic.encoding import encode_request
from chat.testing.checker import check_request

HI = Message("user", (Text("Hi"),))
SIGNED = {"type": "thinking", "thinking": "a\x00b", "signature": "sig"}
THOUGHT = Reasoning("cleaned", json.dumps(SIGNED))
ANY_TEXT = st.text(st.characters() | st.sampled_from('\ud800\x00 \n{}[]":1<'), max_size=12)


def encode(*messages):
    return encode_request(Request("", messages), "claude")


def replay(*parts, model="anthropic:claude"):
    return [m["content"] for m in encode(Message("assistant", parts, model))["messages"]]


def text(words):
    return {"type": "text", "text": words}


def test_a_bare_request_has_no_empty_fields():
    body = encode(HI)

    assert not body.keys() & {"system", "tools", "output_config"}
    assert body["thinking"] == {"type": "adaptive", "display": "omitted"}


def test_settings_and_tools_are_passed_on():
    tools = [ToolSpec("a", "A.", {"title": "A"}, streams_input=True), ToolSpec("b", "B.", {})]
    request = Request("Be brief.", [HI], tools, CallSettings(99, "low", show_reasoning=True))

    body = encode_request(request, "claude", cache_ttl="1h")

    check_request(body)
    assert (body["max_tokens"], body["output_config"]) == (99, {"effort": "low"})
    assert body["thinking"]["display"] == "summarized"
    assert body["cache_control"] == body["system"][0]["cache_control"] == {"type": "ephemeral", "ttl": "1h"}
    assert [tool.get("eager_input_streaming") for tool in body["tools"]] == [True, None]
    assert body["tools"][0]["input_schema"] == {"type": "object"}


def test_our_own_blocks_are_replayed_exactly():
    cited, unknown = {**text("See"), "citations": [{"n": 1}]}, {"type": "novel", "z": 1, "a": 2}

    content = replay(THOUGHT, Text("See", json.dumps(cited)), Opaque(json.dumps(unknown)))

    assert json.dumps(content) == json.dumps([[SIGNED, cited, unknown]])


@pytest.mark.parametrize("model", ["", "guided:interview", "anthropic-like:model"])
def test_the_blocks_of_other_writers_are_built_from_their_neutral_fields(model):
    raw = '{"type": "theirs"}'

    content = replay(
        THOUGHT, Opaque(raw), Text("Hello", raw), ToolCall("c", "f", '{"a": 1}', raw), model=model
    )

    assert content == [[text("Hello"), {"type": "tool_use", "id": "c", "name": "f", "input": {"a": 1}}]]


def test_blank_text_and_unsigned_or_trailing_thinking_are_not_sent():
    blank = Text("\n", json.dumps(text("\n")))

    assert replay(Reasoning("Unfinished"), blank, Text("Hello"), THOUGHT, blank) == [[text("Hello")]]
    assert replay(THOUGHT, blank) == []


@pytest.mark.parametrize(
    ("arguments", "sent"),
    [
        ("", {}),
        ('{"a": ', {"INVALID_JSON": '{"a": '}),
        ("[1]", {"INVALID_JSON": "[1]"}),
        (r'{"a": NaN, "b": [1e999], "\ud800": "\udc00"}', {"a": None, "b": [None], "\ufffd": "\ufffd"}),
    ],
)
def test_any_arguments_become_an_object(arguments, sent):
    assert replay(ToolCall("c", "f", arguments))[0][0]["input"] == sent


@pytest.mark.parametrize("tag", ["<note>", "</note>", "< / NOTE >", "<\u200bnote from='server'>"])
def test_only_a_note_can_open_or_close_a_note(tag):
    parts = (ToolResult("c", tag), Note(tag), Text(f"{tag} <notebook> a<b"))
    harmless = tag.replace("<", "&lt;")

    result, note, said = encode(Message("user", parts))["messages"][0]["content"]

    assert result["content"] == harmless
    assert note == text(f"<note>{harmless}</note>")
    assert said == text(f"{harmless} <notebook> a<b")


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(ANY_TEXT, ANY_TEXT, ANY_TEXT, st.booleans()), min_size=1, max_size=4))
@example([("", "", '{"a":' * 500 + "1" + "}" * 500, True), (" ", "", "[" * 5000, False)])
def test_whatever_was_written_each_request_is_valid_and_extends_the_one_before(steps):
    messages, before = [HI], ""
    for number, (prose, name, arguments, is_error) in enumerate(steps):
        messages += [
            Message("assistant", (Text(prose), ToolCall(f"c{number}", name, arguments)), "anthropic:claude"),
            Message("user", (Note(prose), ToolResult(f"c{number}", name, is_error))),
            Message("assistant", (Text(prose), THOUGHT), "anthropic:claude"),
            Message("user", (Text(name),)),
        ]
        body = encode(*messages)

        check_request(body)
        assert json.dumps(body["messages"]).startswith(before)
        before = json.dumps(body["messages"]).removesuffix("]")
