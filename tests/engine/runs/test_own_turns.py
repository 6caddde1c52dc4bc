"""A turn that needs no model is taken in the transaction that calls for it."""

import pytest

from chat.agents import Agent, ToolCall, ask_user
from chat.ai import Reply, Text
from chat.conversations import trace_of

CARD = ToolCall("", "askUser", '{"question": "Tea?", "options": [{"label": "Yes"}, {"label": "No"}]}')
REPLIES = {
    "hello": Reply((Text("Hello yourself."),), model="own"),
    "ask": Reply((CARD,), "tool-calls", model="own"),
}


class Butler(Agent):
    """It claims to need no model for any typed message, but has words of its own for only some."""

    name = "butler"
    tools = [ask_user]

    def needs_model(self, context, said):
        return not said

    def before_step(self, context, step):
        words = step.said[0].text if step.said else ""
        if words == "crash":
            raise ZeroDivisionError
        step.reply = REPLIES.get(words)


@pytest.fixture
def talk(settings, claude, start_chat):
    settings.JOURNEY_AGENTS, settings.JOURNEY_TITLE_MODEL = [f"{__name__}.Butler"], "none"
    return start_chat("butler")


def test_the_reply_is_stored_with_the_message_and_no_run(talk, claude):
    talk.send("hello")

    assert talk.shown == ["> hello", "Hello yourself."]
    assert (talk.conversation.runs.count(), claude.requests, talk.can_resume) == (0, [], False)


def test_the_model_can_go_on_from_it(talk, claude):
    claude.add("Coming up.")
    talk.send("ask")
    talk.tap("Yes")

    assert talk.shown == ["> ask", "? Tea?", "Coming up."]
    assert [(run["id"] is None, run["ending"]) for run in trace_of(talk.conversation)["runs"]] == [
        (True, "waiting"),
        (False, "done"),
    ]


def test_a_run_takes_over_if_the_model_is_needed_after_all(talk, claude):
    claude.add("Certainly.")
    talk.say("Something else")

    assert talk.shown == ["> Something else", "Certainly."]


def test_a_crash_stores_nothing_so_the_message_is_not_acknowledged(talk):
    with pytest.raises(ZeroDivisionError):
        talk.send("crash")

    assert (talk.shown, talk.conversation.inputs.count()) == ([], 0)


def test_a_message_sent_during_a_run_waits_for_it(talk, claude):
    claude.add("Certainly.")
    talk.send("Something else")
    talk.send("hello")
    assert talk.shown == ["> Something else"]

    talk.run()
    assert talk.shown[-1] == "Hello yourself."
