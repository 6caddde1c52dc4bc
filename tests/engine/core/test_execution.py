import asyncio
import threading
from datetime import date

import pytest

from chat.engine.core.calls import Cause
from chat.engine.core.memory import MemoryJournal
from chat.engine.core.steps import Ending
from chat.engine.core.tools import ToolError, tool
from chat.testing import Hold, ToolUse, Turn
from tests.engine.core.agents import ADD, Card, add, calls_of, make_loop

EFFECTS = ["database", "repeatable", "once"]


class Transactions(MemoryJournal):
    """Logs what each commit wrote, and whether it went through."""

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.log = []

    async def commit(self, work):
        self.log.append(writes := [])
        try:
            return work()
        except Exception:
            writes.append("rolled back")
            raise

    def update(self, call):
        self.log[-1].append("result" if call.state.is_final else "started")


async def run_tool(behaviour, effects="once", **options):
    @tool(effects=effects)
    def work():
        """Works."""
        return behaviour()

    loop = make_loop(ToolUse("work"), "Done.", tools=[work], **options)
    assert await loop.run() is Ending.DONE
    return loop, loop.model.requests[1].results[0]


def raiser(error):
    def fail():
        raise error

    return fail


@pytest.mark.parametrize(
    ("output", "text"),
    [
        ("Plain words", "Plain words"),
        ("", '""'),
        (None, "null"),
        ({"on": date(2026, 1, 2), "n": float("nan")}, '{"on": "2026-01-02", "n": null}'),
        ({"k\x00": "\ud800"}, '{"k\ufffd": "\ufffd"}'),
        (
            Card.model_construct(question="Q", options=[]),
            '{"question": "Q", "options": [], "multiSelect": false}',
        ),
    ],
)
async def test_output_reaches_the_model_as_text_or_json(output, text):
    _, result = await run_tool(lambda: output)

    assert (result.text, result.is_error) == (text, False)


@pytest.mark.parametrize("effects", EFFECTS)
@pytest.mark.parametrize(
    "behaviour", [raiser(ToolError("No such page.")), lambda: ToolError("No such page.")]
)
async def test_a_tool_error_is_the_result(behaviour, effects):
    _, result = await run_tool(behaviour, effects)

    assert (result.text, result.is_error) == ("No such page.", True)


@pytest.mark.parametrize("effects", EFFECTS)
async def test_the_message_of_an_unexpected_error_goes_only_to_the_log(effects, caplog):
    _, result = await run_tool(raiser(KeyError("hunter2")), effects)

    assert (result.text, result.is_error) == ("The tool failed unexpectedly (KeyError).", True)
    assert "hunter2" in caplog.text


@pytest.mark.parametrize("output", [object(), ToolError(" ")])
async def test_output_that_cannot_be_sent_is_still_an_error_with_words(output):
    _, result = await run_tool(lambda: output)

    assert result.is_error
    assert "failed" in result.text


@pytest.mark.parametrize(
    ("effects", "behaviour", "commits"),
    [
        ("database", lambda: 1, [["result"]]),
        ("database", lambda: ToolError("No."), [["result"]]),
        ("database", raiser(ToolError("No.")), [["rolled back"], ["result"]]),
        ("once", lambda: 1, [["started"], ["result"]]),
    ],
)
async def test_effects_decide_what_is_committed_together(effects, behaviour, commits):
    loop, _ = await run_tool(behaviour, effects, journal_class=Transactions)

    assert [writes for writes in loop.journal.log if writes] == commits


async def test_a_blocking_tool_runs_off_the_event_loop():
    _, result = await run_tool(threading.get_ident)

    assert int(result.text) != threading.get_ident()


async def crash_inside_a_tool(effects):
    hold = Hold()

    @tool(effects=effects)
    async def send(context):
        """Sends."""
        context.append("sent")
        await hold.keep()
        return "Sent."

    loop = make_loop(Turn(ADD, ToolUse("send"), ADD), "Done.", tools=[add, send])
    run = asyncio.create_task(loop.run())
    await hold.reached
    run.cancel()
    await asyncio.wait([run])
    hold.release()
    return loop


@pytest.mark.parametrize(("effects", "times", "cause"), [("once", 1, Cause.UNKNOWN), ("repeatable", 2, None)])
async def test_after_a_crash_only_a_repeatable_tool_runs_again(effects, times, cause):
    loop = await crash_inside_a_tool(effects)

    assert await loop.run() is Ending.DONE
    assert loop.context == ["sent"] * times
    assert [call.cause for call in calls_of(loop)] == [None, cause, None]
    assert len(loop.model.requests) == 2


async def test_a_tool_removed_between_runs_gets_an_error_result():
    loop = await crash_inside_a_tool("repeatable")
    loop.agent.tools = [add]

    assert await loop.run() is Ending.DONE
    assert "no longer available" in loop.model.requests[1].results[1].text


async def test_after_a_crash_in_a_reply_the_same_request_is_made_again():
    loop = make_loop(ADD, Turn("Thr", hold := Hold()), "Three.", after_step=lambda seen, _: seen.append(1))
    run = asyncio.create_task(loop.run())
    await hold.reached
    run.cancel()
    await asyncio.wait([run])

    assert await loop.run() is Ending.DONE
    assert loop.model.requests[2] == loop.model.requests[1]
    assert len(loop.context) == 2
