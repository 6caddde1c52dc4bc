"""A turn that needs no model is taken in the transaction that calls for it."""

from datetime import timedelta

import pytest
from pydantic import BaseModel

from chat import conversations
from chat.agents import Agent, ToolCall, ToolError, ask_user, tool, tool_called
from chat.ai import Reply, Text
from chat.conversations import locked, save_with, trace_of
from chat.models import Tally

CARD = ToolCall("", "askUser", '{"question": "Tea?", "options": [{"label": "Yes"}, {"label": "No"}]}')
REPLIES = {
    "hello": Reply((Text("Hello yourself."),)),
    "ask": Reply((CARD,), "tool-calls"),
    "refuse": Reply((ToolCall("", "refuse", "{}"),), "tool-calls"),
    "ring": Reply((ToolCall("", "ring", "{}"),), "tool-calls"),
}


class Nothing(BaseModel):
    pass


@tool(effects="database")
def refuse(context, request: Nothing):
    """Writes, and then thinks better of it."""
    conversations.tally("written", timedelta(days=1), by=1)
    raise ToolError("No.")


@tool
def ring(context, request: Nothing):
    """Rings a bell."""
    return "Rung."


class Butler(Agent):
    """It claims to need no model for any typed message, but has words of its own for only some."""

    name = "butler"
    tools = [ask_user, refuse, ring]
    stop_when = [tool_called("refuse"), tool_called("ring")]

    def needs_model(self, context, said):
        return not said

    def before_step(self, context, step):
        words = step.said[0].text if step.said else ""
        if words == "crash":
            raise ZeroDivisionError
        if words == "hello and post":
            conversations.get(context.conversation.pk).post("Noted.")
        step.reply = REPLIES.get(words.partition(" and ")[0])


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


def test_a_post_made_during_it_starts_no_run(talk):
    talk.send("hello and post")

    assert talk.shown == ["> hello and post", "Noted.", "Hello yourself."]
    assert not talk.conversation.runs.exists()


def test_a_database_tool_that_refuses_is_undone_and_the_message_is_kept(talk):
    talk.send("refuse")

    assert [(call.cause, call.output) for call in talk.calls] == [("failed", "No.")]
    assert conversations.tally("written", timedelta(days=1)) == 1


def test_a_run_takes_up_the_same_step_for_any_other_tool(talk, claude):
    talk.say("ring")

    assert ([call.output for call in talk.calls], claude.requests) == (["Rung."], [])


def test_a_row_is_saved_with_the_conversation_but_never_as_two_instances(talk):
    with locked(str(talk.id)) as conversation:
        row = Tally.objects.get()
        save_with(conversation, row)
        row.count = 7
        with pytest.raises(ValueError, match="another instance"):
            save_with(conversation, Tally.objects.get())

    assert Tally.objects.get().count == 7
