import pytest

from chat.core.model import Delta
from chat.providers import pacing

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

    assert await rests_after(*((99, deltas) for deltas in before), (99, [TEXT])) == [0, 0, 0, 0, 0, 0.05]


async def test_a_call_is_paced_once_its_input_has_begun(rests_after):
    reads = [(99, [Delta(0, "tool-call", text, "ask")]) for text in ("", '{"say": "Hi')]

    assert await rests_after(*reads) == [0, 0.05]


async def test_there_is_no_rest_until_a_burst_has_been_drained(rests_after):
    sizes = [16_384, 16_384, 99, 16_384, 99, 99]

    assert await rests_after(*((size, [TEXT]) for size in sizes)) == [0, 0, 0, 0, 0, 0.05]
