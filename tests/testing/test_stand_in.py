import json
from http.client import HTTPConnection

import pytest

from chat.testing import Hold, StandIn, ToolUse, Turn
from tests.testing.bodies import HI, assistant, body, result, tool, use, user


@pytest.fixture
def api():
    with StandIn() as api:
        yield api


@pytest.fixture
def post(api):
    connection = HTTPConnection(api.url.removeprefix("http://"), timeout=30)

    def post(content, **headers):
        headers = {"authorization": f"Bearer {api.api_key}", "anthropic-version": "2026-10-21", **headers}
        data = content if isinstance(content, str) else json.dumps(content)
        connection.request("POST", "/v1/messages", data, headers)
        return connection.getresponse()

    post.hang_up = connection.close
    yield post
    connection.close()


def blocks_in(response):
    events = [json.loads(line[5:]) for line in response.read().splitlines() if line.startswith(b"data:")]
    return [event["content_block"]["type"] for event in events if event["type"] == "content_block_start"]


@pytest.mark.parametrize(
    ("content", "headers", "status", "words"),
    [
        (body(), {"authorization": "Bearer wrong"}, 401, "Invalid API key"),
        (body(), {"authorization": "", "x-api-key": StandIn.api_key}, 401, "Invalid API key"),
        (body(), {"anthropic-version": "2023-06-01"}, 400, "anthropic-version"),
        ("{", {}, 400, "not valid JSON"),
        (body(stream=False), {}, 400, "only streams"),
        (body(user(" ")), {}, 400, "non-whitespace"),
    ],
)
def test_a_refusal_is_sent_and_recorded_and_uses_up_no_turn(api, post, content, headers, status, words):
    api.add("Unused.")

    response = post(content, **headers)

    assert (response.status, api.unplayed) == (status, 1)
    assert api.rejections == [json.load(response)["error"]["message"]]
    assert words in api.rejections[0]


def test_a_script_sees_what_has_arrived_since_the_last_reply(api, post):
    api.add("Fine.")
    sent = body(
        HI, assistant(use("a")), user(result("a"), "<note>Monday</note>"), user("And?"), tools=[tool("f")]
    )

    post(sent).read()

    [prompt] = api.prompts
    assert api.requests == [sent]
    assert (prompt.said, prompt.notes, prompt.tool_names) == (["And?"], ["Monday"], ["f"])
    assert (prompt.results[0].text, prompt.calls[0].id) == ("Done.", "a")


def test_prose_ahead_of_a_call_can_be_sent_as_thinking(api, post):
    api.prose_as_thinking = True
    api.add(Turn("One moment.", ToolUse("f")), "Done.")

    assert [blocks_in(post(body())) for _ in range(2)] == [["thinking", "tool_use"], ["text"]]


def test_a_blocking_test_can_wait_for_a_hold_and_for_a_hang_up(api, post):
    api.add(Turn(ToolUse("f", {"a": 1}, hold=(hold := Hold()))))
    response = post(body())
    hold.reached.wait()
    assert not api.hung_up

    response.close()
    post.hang_up()

    api.hung_up.wait()


def test_waiting_for_what_never_happens_fails():
    with pytest.raises(TimeoutError):
        Hold().reached.wait(timeout=0)


def test_reset_forgets_everything_and_starts_a_new_script(api, post):
    api.add("Old.", lambda prompt: "Old.")
    api.split_bytes = 3
    post(body(user(" "))).read()

    api.reset(ToolUse("f"))

    assert (api.requests, api.rejections, api.split_bytes) == ([], [], 0)
    assert blocks_in(post(body())) == ["tool_use"]
    assert b"no turn left" in post(body()).read()
