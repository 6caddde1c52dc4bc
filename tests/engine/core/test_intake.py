import json

import pytest
from pydantic import BaseModel, field_validator

from chat.engine.core.calls import Cause
from chat.engine.core.steps import Ending
from chat.engine.core.tools import Tool
from chat.testing import ToolUse, Turn
from tests.engine.core.agents import ADD, ASK, OPTIONS, calls_of, make_loop


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (ToolUse("subtract"), "no tool named 'subtract'. Available: add, ask."),
        (ToolUse("not a name!"), "no tool named"),
        (ToolUse("add", {"a": 1}), "b: Field required"),
        (ToolUse("add", '{"a": 1,'), "not valid JSON"),
        (ToolUse("add", "[1, 2]"), "input: Input should be"),
        (ToolUse("ask", {"question": "Which?", "options": OPTIONS[:1]}), "options: List should have"),
        (ToolUse("ask", {"question": "Which?", "options": '[{"label": "Tea"'}), "options should be a list"),
    ],
)
async def test_a_bad_call_goes_back_to_the_model_as_an_error(call, words):
    loop = make_loop(call, "Sorry.")

    assert await loop.run() is Ending.DONE
    [result] = loop.model.requests[1].results
    assert result.is_error
    assert words in result.text


async def test_options_sent_as_a_json_string_still_make_a_card():
    loop = make_loop(ToolUse("ask", {"question": "Which?", "options": json.dumps(OPTIONS)}))

    assert await loop.run() is Ending.WAITING
    assert calls_of(loop)[0].input == {"question": "Which?", "options": OPTIONS, "multiSelect": False}


async def test_a_bad_call_does_not_hold_up_the_good_one_beside_it():
    loop = make_loop(Turn(ToolUse("subtract"), ADD), "Three.")

    await loop.run()

    assert [result.is_error for result in loop.model.requests[1].results] == [True, False]


@pytest.mark.parametrize("turn", [ToolUse("subtract"), ToolUse("ask"), Turn(ASK, stop="length")])
async def test_three_bad_steps_in_a_row_fail_the_run(turn):
    loop = make_loop(lambda request: turn)

    assert await loop.run() is Ending.FAILED
    assert (len(loop.model.requests), loop.journal.error.kind) == (3, "invalid-calls")


async def test_a_good_step_resets_the_count_of_bad_ones():
    bad = ToolUse("subtract")

    assert await make_loop(bad, bad, ADD, bad, bad, "Done.").run() is Ending.DONE


async def test_no_call_of_a_reply_that_was_cut_off_is_run_or_shown():
    loop = make_loop(Turn(ADD, ToolUse("ask", '{"question": "Wh'), stop="length"), "Briefly, then.")

    assert await loop.run() is Ending.DONE
    assert [call.cause for call in calls_of(loop)] == [Cause.CUT_OFF, Cause.CUT_OFF]
    assert "cut off" in loop.model.requests[1].results[1].text


async def test_repeated_and_malformed_call_ids_are_replaced():
    def call(call_id):
        return ToolUse("add", {"a": 1, "b": 2}, id=call_id)

    loop = make_loop(Turn(call("one"), call("one"), call("a b")), call("one"), "Done.")

    assert await loop.run() is Ending.DONE
    ids = [call.id for call in calls_of(loop)]
    assert (ids[0], len(set(ids))) == ("one", 4)


async def test_a_validator_that_crashes_fails_the_call_and_not_the_run(caplog):
    class Fragile(BaseModel):
        name: str

        @field_validator("name", mode="before")
        @classmethod
        def trim(cls, value):
            return value.strip()

    greet = Tool(name="greet", description="Greets.", input_model=Fragile)
    loop = make_loop(ToolUse("greet", {"name": 7}), "Sorry.", tools=[greet])

    assert await loop.run() is Ending.DONE
    assert "AttributeError" in loop.model.requests[1].results[0].text
    assert "no attribute 'strip'" in caplog.text
