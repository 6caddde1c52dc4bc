"""The model's transcript only grows."""

from datetime import timedelta
from itertools import pairwise

from django.utils import timezone

from chat.engine.core.parts import Reasoning
from chat.engine.core.tools import tool
from chat.models import Incident, Setup
from chat.testing import HttpError, Thinking, ToolUse, Turn
from tests.engine.workshop import use
from tests.support.interviewer import card

UNBOUND = HttpError(400, "The `thinking` block is bound to a different conversation.")


def thoughts(prompt):
    return [part.text for message in prompt.messages for part in message.parts if isinstance(part, Reasoning)]


def assert_each_extends_the_last(requests):
    for before, after in pairwise(requests):
        assert {**after, "messages": after["messages"][: len(before["messages"])]} == before


def test_each_request_extends_the_one_before(claude, talk):
    unsorted = ToolUse("save", '{"then": "", "name": "é"}')
    claude.add(Turn(Thinking("A"), "Saving.", unsorted), Turn(Thinking("B"), card(), use("fetch")))
    claude.add(
        HttpError(529), Turn(Thinking("C"), card()), HttpError(400), Turn("Cut", stop="length"), "off."
    )
    talk.say("Go")
    talk.tap("Red")
    talk.say("Neither")
    talk.say("Hello?")
    talk.resume()
    talk.run()
    assert (len(claude.requests), thoughts(claude.prompts[-1])) == (7, ["A", "B", "C"])
    assert_each_extends_the_last(claude.requests)
    assert talk.message("off.").cache_read_tokens > 0


def test_the_prefix_is_unchanged_after_the_date_the_prompt_and_the_tools_change(
    claude, agent, talk, start_chat, monkeypatch
):
    claude.add(Turn(Thinking("Ask."), card()), use("post"), "That has gone.", "Hello.")
    talk.say("Hi")
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    agent.instructions, agent.tools = "Be new.", agent.tools[:2]
    talk.tap("Red")
    assert_each_extends_the_last(claude.requests)
    assert thoughts(claude.prompts[-1]) == ["Ask."]
    assert (claude.prompts[-1].results[0].is_error, agent.done) == (True, [])

    start_chat("workshop").say("Hi")
    assert (claude.prompts[-1].instructions, claude.prompts[-1].tool_names) == (
        "Be new.",
        ["askUser", "save"],
    )


def test_the_date_is_noted_once_a_day(claude, talk, monkeypatch):
    claude.add(lambda prompt: "Yes.")
    start = timezone.now()
    for days in (0, 0, 1, 1):
        monkeypatch.setattr(timezone, "now", lambda days=days: start + timedelta(days=days))
        talk.say("Hi")
    assert [len(prompt.notes) for prompt in claude.prompts] == [1, 0, 1, 0]
    assert f"{timezone.localdate()}" in claude.prompts[2].notes[0]


def test_a_binding_error_drops_old_thinking_once_and_goes_on(claude, talk):
    claude.add(Turn(Thinking("Old"), card()), Turn(Thinking("New"), "Red."), "Yes.")
    talk.say("Hi")
    Setup.objects.update(instructions="Changed behind its back.")
    Setup.load.cache_clear()
    talk.tap("Red")
    talk.say("Sure?")
    Setup.load.cache_clear()
    assert "bound to a different conversation" in claude.rejections.pop()
    assert [thoughts(prompt) for prompt in claude.prompts] == [[], [], ["New"]]
    assert (talk.shown[-1], Incident.objects.get().kind) == ("Yes.", "new-epoch")


def test_a_second_binding_error_in_a_row_fails_the_run(claude, talk):
    claude.add(lambda prompt: UNBOUND)
    talk.say("Hi")
    assert (len(claude.requests), talk.conversation.epoch, talk.ending) == (2, 1, "failed")


def test_nul_is_stored_from_every_source_and_its_escape_is_left_alone(claude, agent, start_chat):
    @tool(effects="database")
    def echo(value: dict[str, str]):
        """Gives back more than it got."""
        return {**value, "made\x00": "here\x00\ud800"}

    agent.tools = [echo]
    claude.add(Turn("Model\x00 \\u0000", ToolUse("echo", {"value": {"key\x00": "\\u0000"}})), "Done.")
    talk = start_chat("workshop")
    talk.say("Person\x00\ud800 \\u0000")
    assert talk.shown == ["> Person\ufffd\ufffd \\u0000", "Model\ufffd \\u0000", "Done."]
    assert talk.calls[0].output == {"key\ufffd": "\\u0000", "made\ufffd": "here\ufffd\ufffd"}
