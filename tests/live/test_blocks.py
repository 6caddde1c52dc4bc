import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.live import blocks
from chat.live.blocks import BlockStream
from chat.live.markdown import render
from tests.live.documents import BLOCKS, documents
from tests.live.markup import Fragment

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def stream(text, cuts):
    """Applies each patch as the browser does, and compares the page with a whole render every time."""
    blocks, page, patches = BlockStream(), [], []
    for cut in [*sorted(cuts), len(text)]:
        patch = blocks.update(text[:cut])
        assert patch.keep <= len(page)
        page = page[: patch.keep] + Fragment(patch.html).blocks
        assert page == Fragment(render(text[:cut])).blocks, repr(text[:cut])
        patches.append(patch)
    return patches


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
