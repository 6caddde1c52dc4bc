from contextlib import ExitStack

import pytest

from chat.engine.core.model import Delta
from chat.engine.providers import pacing
from chat.testing import Hold, Turn
from tests.engine.providers.support import model_for

FRAME = pytest.approx(pacing.FRAME_SECONDS)
TEXT, THOUGHT = Delta(1, "text", "Hi"), Delta(0, "reasoning", "Hm")


@pytest.fixture
def rests_after(monkeypatch):
    """For each (size, deltas) read, how long the pacer then rests on a clock that stands still."""
    rests = []

    async def sleep(seconds):
        rests[-1] = seconds

    async def run(*reads):
        pacer = pacing.Pacer()
        with monkeypatch.context() as patch:
            patch.setattr(pacing, "sleep", sleep)
            patch.setattr(pacing, "monotonic", lambda: 0)
            for size, deltas in reads:
                rests.append(0)
                pacer.note_read(size, deltas)
                await pacer.rest()
        return rests

    return run


async def test_nothing_before_the_first_words_causes_a_rest(rests_after):
    before = [[], [THOUGHT], [THOUGHT], [Delta(1, "text", "")], [Delta(1, "text", "\n")]]

    assert await rests_after(*((99, deltas) for deltas in before), (99, [TEXT])) == [0, 0, 0, 0, 0, FRAME]


async def test_a_call_is_paced_once_its_input_has_begun(rests_after):
    reads = [(99, [Delta(0, "tool-call", text, "ask")]) for text in ("", '{"say": "Hi')]

    assert await rests_after(*reads) == [0, FRAME]


async def test_there_is_no_rest_until_a_burst_has_been_drained(rests_after):
    sizes = [16_384, 16_384, 99, 16_384, 99, 99]

    assert await rests_after(*((size, [TEXT]) for size in sizes)) == [0, 0, 0, 0, 0, FRAME]


async def test_a_crowd_of_streams_is_read_less_often(rests_after):
    with ExitStack() as crowd:
        for _ in range(pacing.CROWD + 1):
            crowd.enter_context(pacing.Pacer())

        assert await rests_after((99, [TEXT])) == [pytest.approx(pacing.CROWDED_FRAME_SECONDS)]


async def test_the_socket_is_still_found_inside_the_sdk(claude):
    claude.add(Turn("Hello", hold := Hold()))
    client = await model_for(claude).client()
    request = {"model": "claude-opus-5-6", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}

    async with client.messages.with_streaming_response.create(**request, stream=True) as response:
        with pacing.socket_of(response.http_response) as found:
            assert claude.url.endswith(f":{found.getpeername()[1]}")
        hold.release()
