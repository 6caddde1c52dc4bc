from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.web.live import blocks
from chat.web.live.blocks import BlockStream
from chat.web.live.fragments import tail
from chat.web.live.markdown import render
from tests.support.dom import parse
from tests.web.live.documents import BLOCKS, documents
from tests.web.live.markup import Fragment

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)


def stream(text, cuts):
    """Applies each patch as the browser does, and compares the page with a whole render every time."""
    blocks, page, patches = BlockStream(), parse('<div id="text"></div>'), []
    for cut in [*sorted(cuts), len(text)]:
        frame = blocks.update(text[:cut])
        page.apply("".join(tail("text", *patch) for patch in frame))
        assert outline(page.find("#text")) == outline(parse(render(text[:cut]))), repr(text[:cut])
        patches.append(frame[0])
    return patches


def outline(element):
    """The test's DOM puts a newline after each element that it swaps in."""
    is_code = element.tag == "code"
    nodes = ["".join(element.nodes)] if is_code else [node for node in element.nodes if node != "\n"]
    return [n if isinstance(n, str) else (n.tag, n.attributes, outline(n)) for n in nodes]


def stream_by_character(text):
    return stream(text, range(len(text)))


@seeded
@given(documents, st.data())
def test_a_stream_cut_anywhere_equals_the_whole_render(text, data):
    stream(text, data.draw(st.lists(st.integers(0, len(text)), max_size=12)))


@seeded
@given(documents)
def test_a_stream_cut_everywhere_equals_the_whole_render(text):
    stream_by_character(text)


@seeded
@given(documents)
def test_so_does_one_in_which_every_block_counts_as_long(text):
    with mock.patch.object(blocks, "LONG", 0):
        stream_by_character(text)


@pytest.mark.parametrize(
    ("opening", "line"),
    [
        ("```python\n", "total = {n} < 2\n"),
        ("", "{n}. An **item**\n"),
        ("", "- A loose item, {n}\n\n"),
        ("", "- Item {n}\n  - and one inside\n"),
        ("| a | b |\n| - | - |\n", "| {n} | `row` |\n"),
    ],
    ids=["code", "list", "loose list", "nested list", "table"],
)
def test_the_finished_lines_of_a_long_block_are_not_sent_again(opening, line):
    text = "Intro\n\n" + opening + "".join(line.format(n=n) for n in range(1, 200))

    patches = stream(text, range(0, len(text), 41))

    assert max(len(patch.html) for patch in patches) < len(render(text)) / 4


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("block", [*BLOCKS, "words", "# Title", "***", "<div>"])
def test_a_finished_block_is_not_sent_again(block, newline):
    finished = f"First\n\n{block}\n\nThe next line\n".replace("\n", newline)
    patches = stream_by_character(finished + "and the rest")

    later = patches[len(finished) + 1 :]
    assert {patch.keep for patch in later} == {2}
    assert all(patch.html.startswith("<p>The next line") for patch in later)


def test_a_late_definition_links_a_finished_block():
    *_, last = stream_by_character("See [the guide].\n\nMore\n\nAnd more\n\n[the guide]: /guide\n")
    assert Fragment(last.html).attributes("href") == ["/guide"]


@pytest.mark.parametrize("label", ["x" * 1000, "x\n>    " * 300 + "x"], ids=["longest", "quoted"])
def test_a_definition_with_a_long_label_is_noticed(label):
    start = f"> [{label}]\n\nMore\n\n"
    *_, last = stream(f"{start}> [{label}]: /far\n", [len(start)] * 2)
    assert Fragment(last.html).attributes("href") == ["/far"]


def test_a_character_that_arrives_in_halves_is_joined():
    assert stream_by_character("Hi \ud83d\ude00")[-1].html == "<p>Hi 😀</p>"


def test_a_page_that_joins_in_a_long_fence_does_not_render_it_for_each_blank_line(monkeypatch):
    text = "Intro\n\n```\n" + "code\n\n" * 1000
    rendered = []
    monkeypatch.setattr(blocks, "render", lambda text: rendered.append(text) or render(text))

    BlockStream().update(text)

    assert sum(map(len, rendered)) < 10 * len(text)


def test_blocks_are_finished_again_after_a_long_fence():
    start = "```\n" + "code\n\n" * 100 + "```\n\nAfter\n"
    text = start + "\nMore\n" * 30
    assert stream(text, range(len(start), len(text), 3))[-1].keep >= 30
