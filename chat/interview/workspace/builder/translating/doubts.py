"""Remembers which translations need a look, in `Journey.doubts`.

It has the words that a translation was written for, or None if the model drafted it. Its keys are digests of
a translation with its words as they stand, since a phrase has no lasting name.
"""

from collections import Counter
from collections.abc import Iterator

from chat.interview.definitions.translations import Document, objects_in
from chat.interview.text import digest

Doubts = dict[str, str | None]


def name_for(language: str, translation: str, words: str = "") -> str:
    return digest(repr([language, translation, words]))[:16]


def doubts_after(doubts: Doubts, before: Document, after: Document) -> Doubts:
    """Adds each translation whose own words have been changed, and drops those that are gone."""
    was, now = Counter(_translations(before)), Counter(_translations(after))
    gone = {(language, text): words for language, text, words in was - now}
    found = {name: doubts[name] for name in (name_for(*one) for one in now) if name in doubts}
    for language, text, words in now - was:
        if (earlier := gone.get((language, text))) is not None:
            found[name_for(language, text, words)] = doubts.get(name_for(language, text, earlier), earlier)
    return found


def _translations(document: Document) -> Iterator[tuple[str, str, str]]:
    for holder, _path in objects_in(document):
        for key in filter(lambda key: "@" in key, holder):
            field, _at, language = key.partition("@")
            yield language, holder[key], holder.get(field, "")
