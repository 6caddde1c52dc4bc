import asyncio
import json

import pytest

from chat.engine.core.calls import Cause, ToolState
from chat.engine.core.model import Usage
from chat.engine.core.parts import ToolResult, text_of
from chat.engine.core.steps import Ending, Said
from chat.engine.core.stop import step_count, tool_called
from chat.testing import Block, Hold, Thinking, ToolUse, Turn
from tests.engine.core.agents import ADD, ASK, calls_of, make_loop


async def test_a_plain_reply_ends_the_run():
    loop = make_loop("Hello there.")

    assert await loop.run() is Ending.DONE
    assert text_of(loop.journal.messages[-1].parts) == "Hello there."
    assert loop.journal.messages[-1].model == loop.model.id
    assert loop.journal.draft == []
    [request] = loop.model.requests
    assert (request.instructions, request.said, request.tool_names) == ("Be brief.", ["Hi"], ["add", "ask"])


async def test_the_draft_grows_while_the_model_writes():
    loop = make_loop(Turn("One two", hold := Hold(), " three"))
    run = asyncio.create_task(loop.run())

    await hold.reached
    assert "".join(delta.text for delta in loop.journal.draft) == "One two"
    hold.release()
    assert await run is Ending.DONE


async def test_cancelling_hangs_up_and_leaves_the_draft():
    loop = make_loop(Turn("So far", hold := Hold()))
    run = asyncio.create_task(loop.run())
    await hold.reached

    run.cancel()

    await loop.model.hung_up
    assert run.cancelled()
    assert "".join(delta.text for delta in loop.journal.draft) == "So far"


async def test_several_calls_are_answered_in_order_in_one_message():
    calls = [ToolUse("add", {"a": n, "b": n}, id=f"c{n}") for n in (1, 2)]
    loop = make_loop(Turn(Thinking(), *calls), "Two and four.")

    assert await loop.run() is Ending.DONE
    assert loop.model.requests[1].messages[-1].parts == (ToolResult("c1", "2"), ToolResult("c2", "4"))


async def test_usage_is_kept_for_each_step():
    loop = make_loop(Turn(ADD, usage=Usage(1, 2, 3, 4)), Turn("Three.", usage=Usage(20, 5)))

    await loop.run()

    assert [result.reply.usage.total for result in loop.journal.results] == [10, 25]


async def test_a_card_ends_the_run_once_the_server_tools_beside_it_have_run():
    loop = make_loop(Turn(ASK, ADD))

    assert await loop.run() is Ending.WAITING
    assert [call.state for call in calls_of(loop)] == [ToolState.INPUT_AVAILABLE, ToolState.OUTPUT_AVAILABLE]


async def test_the_next_run_gives_the_model_the_answer_to_a_card():
    loop = make_loop(Turn(ASK, ADD), "Tea it is.")
    await loop.run()

    calls_of(loop)[0].succeed({"selected": ["Thé"]})

    assert await loop.run() is Ending.DONE
    assert [result.text for result in loop.model.requests[1].results] == ['{"selected": ["Thé"]}', "3"]


async def test_typing_past_a_card_closes_it():
    loop = make_loop(ASK, "Water, then.")
    await loop.run()

    loop.journal.said.append(Said("Water"))
    await loop.run()

    assert calls_of(loop)[0].cause is Cause.TYPED_PAST
    request = loop.model.requests[1]
    assert (request.results[0].is_error, request.said) == (False, ["Water"])


async def test_a_card_answered_before_the_step_ends_reaches_the_model_even_at_the_limit():
    def answer(context, result):
        for call in result.calls:
            call.succeed("Tea")

    loop = make_loop(ASK, "Tea it is.", after_step=answer, max_steps=1, stop_when=[step_count(1)])

    assert await loop.run() is Ending.DONE
    assert loop.model.requests[1].results[0].text == "Tea"


@pytest.mark.parametrize("cause", [Cause.WITHDRAWN, Cause.FAILED])
async def test_cards_that_the_agent_closes_itself_count_toward_the_step_limit(cause):
    loop = make_loop(*[ASK] * 6, max_steps=3, after_step=lambda _, result: result.calls[0].close(cause))

    assert await loop.run() is Ending.STEP_LIMIT
    assert len(loop.model.requests) == 3


@pytest.mark.parametrize(
    ("stop", "ending"),
    [("length", Ending.TRUNCATED), ("refusal", Ending.REFUSED), ("something_new", Ending.DONE)],
)
async def test_the_stop_reason_decides_the_ending(stop, ending):
    assert await make_loop(Turn("Well", stop=stop)).run() is ending


async def test_the_calls_of_a_refusal_are_neither_run_nor_replayed():
    loop = make_loop(Turn("No.", ADD, stop="refusal"), "Gladly.")
    await loop.run()

    loop.journal.said.append(Said("Something else, then"))

    assert await loop.run() is Ending.DONE
    assert calls_of(loop) == loop.model.requests[1].calls == []


async def test_a_paused_reply_is_sent_back_with_nothing_after_it():
    search = Block({"type": "server_tool_use", "id": "srv_1", "name": "web_search", "input": {}})
    loop = make_loop(Turn(search, stop="paused"), "Found it.")

    assert await loop.run() is Ending.DONE
    assert loop.model.requests[1].messages[-1].role == "assistant"


@pytest.mark.parametrize("reply", [Turn(), Turn("\n"), Turn(Thinking("Hm"), stop="length")])
async def test_a_conversation_goes_on_after_a_reply_with_nothing_in_it(reply):
    loop = make_loop(reply, Turn(Thinking(), "Sorry."), "Yes.")
    await loop.run()

    for text in ("Hello?", "Still there?"):
        loop.journal.said.append(Said(text))
        assert await loop.run() is Ending.DONE


async def test_a_run_stops_at_the_step_limit_and_can_be_continued():
    loop = make_loop(lambda request: ADD, max_steps=3)

    assert await loop.run() is Ending.STEP_LIMIT
    assert [call.output for call in calls_of(loop)] == [3, 3, 3]
    assert await loop.run() is Ending.STEP_LIMIT
    assert len(loop.model.requests) == 6


@pytest.mark.parametrize(
    ("condition", "steps"),
    [(step_count(2), 2), (tool_called("add"), 1), (lambda steps: len(steps) == 4, 4)],
)
async def test_a_stop_condition_ends_the_run(condition, steps):
    loop = make_loop(lambda request: ADD, stop_when=[condition])

    assert await loop.run() is Ending.DONE
    assert len(loop.model.requests) == steps


async def test_a_failed_call_does_not_count_as_the_tool_having_been_called():
    loop = make_loop(ToolUse("add", {"a": "one"}), ADD, stop_when=[tool_called("add")])

    assert await loop.run() is Ending.DONE
    assert [call.cause for call in calls_of(loop)] == [Cause.INVALID, None]


async def test_nul_and_lone_surrogates_from_the_model_never_reach_the_journal():
    calls = [ToolUse("a\x00\ud800", '{"k\x00": "\ud800"}'), ToolUse("add", r'{"a": 1, "b": 2, "\ud800": 0}')]
    loop = make_loop(Turn("a\x00b \ud800", hold := Hold(), *calls), "Done.")
    run = asyncio.create_task(loop.run())
    await hold.reached
    assert "".join(delta.text for delta in loop.journal.draft) == "a\ufffdb \ufffd"
    hold.release()

    assert await run is Ending.DONE
    text, call, _ = loop.journal.messages[1].parts
    assert (text.text, call.name) == ("a\ufffdb \ufffd", "a\ufffd\ufffd")
    assert json.loads(call.arguments) == {"k\ufffd": "\ufffd"}
