import json

import pytest
from django.core import serializers
from mcp_types import Tool

from chat.agents import MCPServer
from chat.conversations import trace_of
from chat.engine.agents.mcp.listing import _spec_of
from chat.engine.agents.registry import agents
from chat.testing import Thinking, ToolUse, Turn
from tests.engine.agents.mcp.conftest import serving
from tests.support.redis import free_port
from tests.web.views.people import Person

TRACK = ToolUse("parcel_track", {"code": "A1"})


def names(talk):
    return [spec.name for spec in talk.conversation.setup.specs]


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_a_filtered_prefixed_tool_waits_for_a_yes_whatever_its_hints(connect, model, log, transport):
    talk = connect(transport, only=["parcel.track"], prefix="van_", needs_approval=True)
    model.add(ToolUse("van_parcel_track", {"code": "A1"}), "In Leeds.")
    talk.say("Where is it?")
    assert (names(talk), log.read_text()) == (["van_parcel_track"], "")

    talk.approve()

    assert (talk.calls[0].output, log.read_text()) == ({"town": "Leeds", "kilos": 1.5}, "track A1\n")
    assert json.loads(model.requests[-1].results[0].text) == talk.calls[0].output


def test_a_tool_that_the_filter_left_out_cannot_be_called(connect, model, log):
    talk = connect(only=["whoami"])
    model.add(TRACK, "Sorry.")
    talk.say("Where is it?")

    assert (talk.calls[0].cause, log.read_text()) == ("invalid", "")


def test_each_user_sends_their_own_headers_and_none_is_stored(connect, model, log, member, admin_user):
    for user in (member, admin_user):
        talk = connect(
            user=user, headers=lambda context: {"Authorization": f"Bearer secret-of-{context.user}"}
        )
        model.add(ToolUse("whoami"), "Hello.")
        talk.say("Who am I?")
        held = talk.conversation
        stored = serializers.serialize("json", [held, held.setup, *held.messages.all(), *held.calls.all()])
        assert "[hidden]" in stored and "secret-of" not in stored + str(trace_of(held))

    assert log.read_text().split("\n") == ["Bearer secret-of-member", "Bearer secret-of-admin", ""]


def test_an_image_reaches_the_page_and_the_model_and_long_text_is_cut(connect, model, member):
    talk = connect()
    model.add(ToolUse("photograph"), "A black square.")
    talk.say("Show me")

    [result], [file] = model.requests[-1].results, talk.conversation.attachments.all()
    assert "10,000 characters were left out" in result.text and "An image was left out" in result.text
    assert len(model.requests[-1].files) == 1
    assert Person(member).get(talk.chat.url).text.count(f'<img src="{talk.chat.url}files/{file.pk}/"') == 1


def test_arguments_that_the_server_refuses_go_back_to_the_model(connect, model):
    talk = connect()
    model.add(ToolUse("parcel_track", {}), "Which one?")
    talk.say("Where is it?")

    assert talk.calls[0].cause == "failed" and "code" in talk.calls[0].output


def test_a_call_that_a_crash_cut_off_showed_its_progress_and_is_not_repeated(connect, model, log):
    talk = connect()
    model.add(ToolUse("drive"), "I can't tell.")
    talk.say("Go", until="… Halfway")

    talk.close()
    talk.run()

    assert (talk.calls[0].cause, log.read_text()) == ("outcome-unknown", "drive\n")
    assert talk.shown[-1] == "I can't tell."


@pytest.mark.parametrize(
    ("options", "dies"), [({"timeout": 2}, False), ({"transport": "stdio"}, True)], ids=["slow", "dies"]
)
def test_a_server_that_never_answers_gives_an_unknown_outcome(connect, model, options, dies):
    talk = connect(**options)
    model.add(ToolUse("drive", {"dies": dies}), "I can't tell.")
    talk.say("Go")

    assert (talk.calls[0].cause, talk.shown[-1]) == ("outcome-unknown", "I can't tell.")


def test_a_chat_outlives_its_server_being_down_changing_and_going_down_again(connect, model, log):
    port = free_port()
    talk = connect(url=f"http://127.0.0.1:{port}/mcp?key=hunter2")
    model.add(Turn(Thinking("Hm."), "No tools."))
    talk.say("Hi")
    assert (names(talk), talk.shown[-1]) == ([], "No tools.")

    with serving(log, port):
        model.add(
            ToolUse("rename"),
            Turn(Thinking("So."), TRACK),
            ToolUse("parcel_track", {"number": "1"}),
            "Found.",
        )
        talk.say("Now?")
    model.add(TRACK, "It is down.")
    talk.say("Again")

    assert [call.cause for call in talk.calls] == ["", "failed", "", "failed"]
    assert "has changed" in talk.calls[1].output and "could not be reached" in talk.calls[3].output
    assert log.read_text() == "" and "hunter2" not in talk.describe()


def test_a_yes_does_not_carry_over_to_a_server_that_the_project_has_replaced(connect, model, log):
    talk = connect(needs_approval=True)
    model.add(TRACK, "Let me look again.")
    talk.say("Where is it?")
    url = agents()["dispatcher"].tools[0].url
    agents()["dispatcher"].tools = [MCPServer(url=f"{url}?another")]

    talk.approve()

    assert (talk.calls[0].cause, log.read_text()) == ("stale", "")


@pytest.mark.parametrize(
    "schema",
    [
        {"anyOf": [{}]},
        {"properties": {"a b": {}}},
        {"properties": {"a": {"type": "text"}}},
        {"properties": 1},
    ],
)
def test_a_tool_that_the_api_would_refuse_is_left_out(schema):
    server = MCPServer(command=["x"])

    assert _spec_of(Tool(name="a", input_schema={"type": "object"}), server)
    assert _spec_of(Tool(name="a", input_schema={"type": "object", **schema}), server) is None
