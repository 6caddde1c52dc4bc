import pytest

from chat.testing.cache import PromptCache
from tests.testing.bodies import HI, MARK, assistant, body, user

LONG = user("word " * 500)
REPLY = assistant("Hello")


def test_a_request_reads_what_the_one_before_wrote():
    cache = PromptCache()

    first, second = cache.use(body(LONG, **MARK)), cache.use(body(LONG, REPLY, HI, **MARK))

    assert (first.cache_read_tokens, first.input_tokens) == (0, 0)
    assert second.cache_read_tokens == first.cache_write_tokens > second.cache_write_tokens > 0


@pytest.mark.parametrize(
    "second",
    [
        body(LONG),
        body(LONG, model="other", **MARK),
        body(LONG, system="New.", **MARK),
        body(LONG, output_config={"effort": "max"}, **MARK),
        body(user({"text": "word " * 500, "type": "text"}), **MARK),
        body(LONG, *[REPLY, HI] * 11, **MARK),
    ],
    ids=["no marker", "model", "system", "effort", "key order", "too far back"],
)
def test_anything_but_an_exact_and_marked_prefix_misses(second):
    cache = PromptCache()
    cache.use(body(LONG, **MARK))

    assert cache.use(second).cache_read_tokens == 0


def test_marked_instructions_are_shared_between_conversations():
    cache, system = PromptCache(), [{**LONG["content"][0], **MARK}]
    written = cache.use(body(HI, system=system)).cache_write_tokens

    assert cache.use(body(user("Other"), system=system)).cache_read_tokens == written > 0


def test_a_short_prefix_is_not_cached():
    usage = PromptCache().use(body(HI, **MARK))

    assert usage.input_tokens == usage.total > 0
