"""Remembers which translations need a look, in `Journey.doubts`.

It has, by a translation's digest, the words that it was written for, or None if the model drafted it.
"""

from collections.abc import Iterator

from chat.interview.definitions.translations import Document, objects_in
from chat.interview.text import digest

Doubts = dict[str, str | None]


def name_for(language: str, translation: str) -> str:
    return digest(f"{language} {translation}")[:16]


def doubts_after(doubts: Doubts, before: Document, after: Document) -> Doubts:
    """Adds each translation whose own words have been changed, and drops those that are gone."""
    was, now = set(_pairs(before)), set(_pairs(after))
    reworded = {name for name, _words in now - was}
    found: Doubts = {name: words for name, words in was - now if name in reworded}
    present = {name for name, _words in now}
    return {name: words for name, words in (found | doubts).items() if name in present}


def _pairs(document: Document) -> Iterator[tuple[str, str]]:
    for holder, _path in objects_in(document):
        for key in filter(lambda key: "@" in key, holder):
            field, _at, language = key.partition("@")
            yield name_for(language, holder[key]), holder.get(field, "")
