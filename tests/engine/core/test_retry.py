import asyncio

import pytest

from chat.engine.core.memory import MemoryJournal
from chat.engine.core.model import Delta, ModelError
from chat.engine.core.parts import Reasoning, text_of
from chat.engine.core.retry import Backoff
from chat.engine.core.steps import Ending, Said
from chat.testing import Drop, ErrorEvent, Hold, HttpError, ScriptedModel, Stall, Thinking, Truncate, Turn
from tests.engine.core.agents import ADD, make_loop

BINDING = HttpError(400, "This block is bound to a different conversation.")


def kinds(loop):
    return [error.kind for error in loop.journal.failures]


@pytest.mark.parametrize(
    ("turn", "kind"),
    [
        (HttpError(429), "busy"),
        (Turn("Hel", ErrorEvent()), "busy"),
        (Turn("Hel", Drop()), "connection"),
        (Turn("Hel", Truncate()), "connection"),
        (Turn("Hel", Stall()), "stall"),
        (Turn("Hel", ADD, stop="schema_enforcement_failed"), "garbled"),
    ],
)
async def test_a_passing_failure_is_retried_with_no_doubled_text(turn, kind):
    loop = make_loop(turn, Turn("Hello.", hold := Hold()))
    run = asyncio.create_task(loop.run())
    await hold.reached
    assert "".join(delta.text for delta in loop.journal.draft) == "Hello."
    hold.release()

    assert await run is Ending.DONE
    assert kinds(loop) == [kind]
    assert [text_of(message.parts) for message in loop.journal.messages] == ["Hi", "Hello."]


@pytest.mark.parametrize(("status", "kind"), [(400, "request"), (401, "auth"), (402, "billing")])
async def test_a_lasting_failure_is_not_retried(status, kind):
    loop = make_loop(HttpError(status), "Unused.")

    assert await loop.run() is Ending.FAILED
    assert (loop.journal.error.kind, loop.model.unplayed) == (kind, 1)


async def test_retries_run_out_and_a_later_run_picks_up_the_same_step():
    loop = make_loop(*[HttpError(529)] * 5, "Back.")

    assert await loop.run() is Ending.FAILED
    assert len(loop.model.requests) == 5
    assert await loop.run() is Ending.DONE
    assert (loop.model.requests[-1], loop.journal.error) == (loop.model.requests[0], None)


async def test_the_wait_is_announced_and_can_be_cancelled():
    announced = asyncio.get_running_loop().create_future()

    class Announcing(MemoryJournal):
        def note_failure(self, error, *, retry_in):
            announced.set_result(retry_in)

    loop = make_loop(HttpError(429, retry_after=20), "Unused.", journal_class=Announcing)
    run = asyncio.create_task(loop.run())

    assert await announced == 20
    run.cancel()
    await asyncio.wait([run])
    assert (run.cancelled(), loop.model.unplayed) == (True, 1)


def test_delays_double_with_jitter_up_to_a_cap():
    backoff, error = Backoff(first_delay=1, max_delay=10), ModelError("busy", "")

    assert all(0.75 <= backoff.delay(error, made) / 2**made <= 1.25 for made in range(4))
    assert backoff.delay(error, 9) == 10
    assert backoff.delay(ModelError("busy", "", retry_after=7200), 0) == 10


async def test_a_model_that_ends_without_a_reply_has_failed():
    class Mute:
        id = "test:mute"

        async def stream(self, request):
            yield Delta(0, "text", "Hel")

    loop = make_loop()
    loop.model = Mute()

    assert await loop.run() is Ending.FAILED
    assert loop.journal.error.kind == "connection"


async def test_old_thinking_is_dropped_once_when_it_no_longer_binds():
    loop = make_loop(Turn(Thinking(), "Hello."), Turn(Thinking(), "Still here."), "Yes.")
    await loop.run()
    loop.journal.instructions = "Be briefer."

    for text in ("Hello?", "Sure?"):
        loop.journal.said.append(Said(text))
        assert await loop.run() is Ending.DONE

    assert len(loop.model.rejections) == 1
    parts = [part for message in loop.model.requests[-1].messages for part in message.parts]
    assert sum(isinstance(part, Reasoning) for part in parts) == 1


async def test_a_second_binding_error_fails_the_run():
    loop = make_loop(BINDING, BINDING, "Unused.")

    assert await loop.run() is Ending.FAILED
    assert loop.journal.error.kind == "binding"


def failing_over_to(spare):
    def before_step(seen, step):
        step.retries = 1
        seen.append((step.number, step.failure and step.failure.kind))
        if step.failure:
            step.model = spare

    return before_step


async def test_an_agent_can_fail_over_for_one_step_and_then_return():
    spare = ScriptedModel(ADD, id="guided:spare")
    loop = make_loop(HttpError(529), HttpError(529), "Three.", before_step=failing_over_to(spare))

    assert await loop.run() is Ending.DONE
    assert loop.context == [(1, None), (1, "busy"), (2, None)]
    assert spare.requests[0].said == ["Hi"]
    assert [result.reply.model for result in loop.journal.results] == [spare.id, loop.model.id]


async def test_the_run_fails_when_the_spare_fails_too():
    spare = ScriptedModel(HttpError(402), id="guided:spare")
    loop = make_loop(HttpError(401), before_step=failing_over_to(spare))

    assert await loop.run() is Ending.FAILED
    assert kinds(loop) == ["auth", "billing"]


async def test_with_no_model_the_run_fails_and_keeps_what_was_said():
    loop = make_loop()
    loop.model = None

    assert await loop.run() is Ending.FAILED
    assert loop.journal.error.kind == "no-model"
    assert text_of(loop.journal.messages[0].parts) == "Hi"
