import pytest

from chat.testing.checker import check_request
from chat.testing.rejection import Rejected
from tests.testing.bodies import HI, MARK, assistant, body, result, tool, use, user

SEARCH = use("s", type="server_tool_use")
SYSTEM = {"role": "system", "content": "Be brief."}
THOUGHT = {"type": "thinking", "thinking": "", "signature": "forged"}


@pytest.mark.parametrize(
    "request_body",
    [
        body({"role": "user", "content": "Hi"}, system="Be brief.", tool_choice={"type": "none"}),
        body(HI, assistant(use("a"), use("b")), user(result("b")), user(result("a"), "And"), HI),
        body(HI, SYSTEM, assistant("Hello"), HI, SYSTEM),
        body(HI, assistant(SEARCH)),
        body(HI, assistant(SEARCH, {"type": "web_search_tool_result", "tool_use_id": "s"}), HI),
        body(
            tools=[tool("f", properties={"x-y": {}}), {"type": "web_search_20260318", "name": "web_search"}]
        ),
    ],
)
def test_a_valid_request_passes(request_body):
    assert check_request(request_body) is None


@pytest.mark.parametrize(
    ("request_body", "words"),
    [
        ([], "body"),
        (body(temperature=0.3), "temperature: Extra inputs"),
        (body(top_p=0.9), "top_p: Extra inputs"),
        (body(max_tokens=0), "max_tokens"),
        ({**body(), "messages": []}, "messages"),
        (body(thinking={"type": "enabled", "budget_tokens": 1024}), "thinking.type"),
        (body(output_config={"effort": "some"}), "effort"),
        (body(tool_choice={"type": "any"}), "tool_choice"),
        (body(tool_choice={"type": "tool", "name": "f"}), "tool_choice"),
        (body(tools=[tool("f"), tool("f")]), "names must be unique"),
        (body(tools=[tool("two words")]), "name"),
        (body(tools=[tool("f", type="array")]), "must be 'object'"),
        (body(tools=[tool("f", anyOf=[])]), "top level"),
        (body(tools=[tool("f", properties={"a": {"anyOf": [{"x-hint": 1}]}})]), "unknown keyword 'x-hint'"),
        (body(system=[{"type": "text", "text": " "}]), "non-whitespace"),
        (body(user("\n")), "messages.0.content.0: text"),
        (body(user()), "non-empty"),
        (body(user("\ud800")), "not valid JSON"),
        (body(user({"type": "text", "text": "Hi", "mood": 1})), "mood: Extra inputs"),
        (body(user({"type": "text", "text": "Hi", "citations": [{}]})), "citations"),
        (body(user(*[{"type": "text", "text": "Hi", **MARK}] * 4), **MARK), "at most 4"),
        (body(user(use("a"))), "cannot be in a user message"),
        (body(assistant("Hello"), HI), "first message"),
        (body(HI, assistant("Hello")), "prefill"),
        (body(HI, assistant("Hello"), SYSTEM), "must follow a user turn"),
        (body(HI, SYSTEM, HI), "only `assistant` follows"),
        (body(HI, assistant("Hello", THOUGHT), HI), "final block"),
        (body(HI, assistant(THOUGHT, "Hello"), HI), "Invalid `signature`"),
        (body(HI, assistant(use("a")), HI), "without `tool_result`"),
        (body(HI, assistant(use("a"), SEARCH)), "without `tool_result`"),
        (body(HI, assistant(use("a"), use("b")), user(result("a"))), r"immediately after: \['b'\]"),
        (body(HI, assistant(use("a")), user("First", result("a"))), "must come first"),
        (body(HI, assistant("Hello"), user(result("a"))), "without a `tool_use`"),
        (body(HI, assistant(use("a")), user(result("a"), result("a"))), "single result"),
        (body(HI, *[assistant(use("a")), user(result("a"))] * 2), "must be unique"),
        (body(HI, assistant(use("a b")), user(result("a b"))), "pattern"),
        (body(HI, assistant(use("a", input=[])), user(result("a"))), "input"),
        (body(HI, assistant(use("a", input={"n": float("nan")})), user(result("a"))), "not valid JSON"),
        (body(HI, assistant(use("a")), user(result("a", content="", is_error=True))), "is_error"),
        (body(HI, assistant(SEARCH), HI), "open `server_tool_use`"),
    ],
)
def test_an_invalid_request_is_refused_with_the_rule(request_body, words):
    with pytest.raises(Rejected, match=words):
        check_request(request_body)
