import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.engine.core.model import Delta, Reply
from chat.engine.core.parts import Reasoning, Text, ToolCall
from chat.engine.core.think_tags import ThinkTags
from tests.engine.providers.support import collect

CALL = ToolCall("1", "f", "{}")


class Chunked:
    id = "chunked"

    def __init__(self, chunks):
        self.chunks = chunks

    async def stream(self, request):
        for chunk in self.chunks:
            yield Delta(0, "text", chunk)
        yield Reply((Text("".join(self.chunks)),))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("\n<think>\nIs 1 < 2?</think>\n\nYes.", [Reasoning("Is 1 < 2?"), Text("Yes.")]),
        ("<think>Cut off at </thi", [Reasoning("Cut off at </thi"), Text("")]),
        ("Write `<think>x</think>`.", [Text("Write `<think>x</think>`.")]),
        ("<thi", [Text("<thi")]),
    ],
)
async def test_only_a_block_that_opens_the_reply_is_reasoning(text, parts):
    assert list((await collect(ThinkTags(Chunked(list(text)))))[1].parts) == parts


@given(st.lists(st.sampled_from(["<think>", "</think>", "<", "/", "think", ">", " ", "\n", "a"]), max_size=9))
@settings(max_examples=300, derandomize=True, database=None, deadline=None)
async def test_the_deltas_add_up_to_the_parts_wherever_the_text_is_cut(chunks):
    deltas, reply = await collect(ThinkTags(Chunked(chunks)))

    for index, part in enumerate(reply.parts):
        assert "".join(d.text for d in deltas if (d.index, d.kind) == (index, part.kind)) == part.text


async def test_a_later_call_keeps_its_place():
    class Calling:
        async def stream(self, request):
            yield Delta(0, "text", "<think>Hm</think>")
            yield Delta(1, "tool-call", "{}", "f")
            yield Reply((Text("<think>Hm</think>"), CALL))

    deltas, reply = await collect(ThinkTags(Calling()))

    assert reply.parts[deltas[-1].index] == CALL
