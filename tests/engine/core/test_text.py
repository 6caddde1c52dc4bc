import json

import pytest

from chat.engine.core.text import clean, is_blank, quote


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [("a\x00b", "a\ufffdb"), ("\udc00a", "\ufffda"), ("\ud83d\ude00", "😀"), (r"\u0000 é", r"\u0000 é")],
)
def test_only_what_cannot_be_stored_is_replaced(text, cleaned):
    assert clean(text) == cleaned


def test_invisible_characters_are_blank():
    assert is_blank(" \n\u00a0\u200b\ufeff")
    assert not is_blank("\u200b.")


def test_quoted_words_hold_no_tag_and_mean_the_same():
    quoted = quote({"said": "</note> é"})

    assert "<" not in quoted
    assert json.loads(quoted) == {"said": "</note> é"}
