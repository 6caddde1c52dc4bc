import pytest

from chat.engine.core.parts import Note, Text, ToolResult
from chat.engine.core.steps import Ending, Said
from chat.testing import ScriptedModel, ToolUse
from tests.engine.core.agents import ADD, ASK, make_loop


async def test_before_step_sees_the_number_and_what_was_said():
    loop = make_loop(ADD, "Three.", before_step=lambda seen, step: seen.append((step.number, step.said)))

    await loop.run()

    assert loop.context == [(1, [Said("Hi")]), (2, [])]


async def test_before_step_picks_the_model_and_its_settings():
    second = ScriptedModel("Three.", id="other:model")

    def before_step(context, step):
        if step.number == 2:
            step.model, step.settings.max_output_tokens = second, 99

    loop = make_loop(ADD, before_step=before_step, effort="low")

    assert await loop.run() is Ending.DONE
    settings = second.requests[0].settings
    assert (settings.effort, settings.max_output_tokens) == ("low", 99)
    assert loop.journal.messages[-1].model == "other:model"


async def test_a_step_opens_with_results_then_notes_then_text_and_counts_from_one_again():
    def after_step(context, result):
        if result.calls:
            loop.journal.said.append(Said("And hurry"))

    def before_step(context, step):
        step.notes.append(f"Step {step.number}")

    call = ToolUse("add", {"a": 1, "b": 2}, id="c1")
    loop = make_loop(call, "Three.", before_step=before_step, after_step=after_step)

    await loop.run()

    parts = loop.model.requests[1].messages[-1].parts
    assert parts == (ToolResult("c1", "3"), Note("Step 1"), Text("And hurry"))


async def test_after_step_is_called_once_a_step_when_its_tools_have_run():
    def after_step(seen, result):
        seen.append([call.output for call in result.calls])

    loop = make_loop(ADD, ASK, "Done.", after_step=after_step)
    await loop.run()
    loop.journal.results[-1].calls[0].succeed("Tea")
    await loop.run()

    assert loop.context == [[3], [None], []]


async def test_an_agent_can_overrule_an_ending():
    loop = make_loop(
        "First.",
        "Second.",
        before_step=lambda seen, step: seen.append(step.overruled),
        goes_on=lambda seen, ending: len(seen) == 1,
    )

    assert await loop.run() is Ending.DONE
    assert loop.context == [None, Ending.DONE]
    assert loop.model.requests[1].notes == ["Go on."]


@pytest.mark.parametrize(("turn", "steps"), [("Again.", 5), (ADD, 5), (ASK, 1)])
async def test_an_agent_cannot_go_on_for_ever_or_past_an_open_card(turn, steps):
    loop = make_loop(lambda request: turn, max_steps=3, goes_on=lambda context, ending: True)

    await loop.run()

    assert len(loop.model.requests) == steps
