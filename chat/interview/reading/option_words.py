"""Finds where a message names options, allowing for typos, short names and other forms of a word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from .speech import content_words, singular
from .text import WORD, fold, tidy
from .vocabulary import cache_by_language, phrases, rewrite

_TYPO = 80  # How alike two spellings must be, out of 100.


@dataclass(frozen=True)
class Word:
    stem: str
    start: int
    end: int


@dataclass(frozen=True)
class Named:
    """An option, and the words of the message that name it."""

    position: int
    words: tuple[Word, ...]
    is_whole: bool  # They give one of its names in full, and as it is spelled.


def exact_option(text: str, labels: Sequence[str]) -> str | None:
    """Returns the label that the text is, but for case, accents or a closing full stop."""
    if text in labels:
        return text
    for same in (tidy, lambda label: fold(tidy(label)).strip(" .!\"'“”")):
        typed = same(text)
        if typed and len(found := [label for label in labels if same(label) == typed]) == 1:
            return found[0]
    return None


def exact_options(text: str, labels: Sequence[str]) -> list[int]:
    """Returns the positions of the labels, if the text is just those with commas between."""
    rest, found = f"{fold(text)}, ", []
    longest_first = sorted(enumerate(f"{fold(label)}, " for label in labels), key=lambda one: -len(one[1]))
    while listed := next((one for one in longest_first if rest.startswith(one[1])), None):
        found.append(listed[0])
        rest = rest.removeprefix(listed[1])
    return [] if rest else found


def spelled_out(text: str) -> str:
    """Returns the folded text in which options are looked for. "C++" and "C#" are not "C"."""
    folded = re.sub(r"(?<=[a-z])#", "sharp", re.sub(r"(?<=[a-z])\+\+", "plusplus", fold(text)))
    return rewrite("options.rewrites", folded)


def find_named(spelled: str, labels: Sequence[str]) -> list[Named]:
    """Returns the options that the text names, in its order. One that a fuller match covers is left out."""
    typed = [Word(singular(word[0]), *word.span()) for word in WORD.finditer(spelled)]
    joined = [Word(singular(spelled[a.start : a.end] + b.stem), a.start, b.end) for a, b in pairwise(typed)]
    found = [named for at, label in enumerate(labels) if (named := _match(at, label, [*joined, *typed]))]
    for at, symbol in enumerate(map(fold, labels)):  # A label with no word in it, such as an emoji.
        if symbol and not WORD.search(symbol) and (start := spelled.find(symbol)) >= 0:
            found.append(Named(at, (Word(symbol, start, start + len(symbol)),), is_whole=True))

    def covered(named: Named) -> set[int]:
        return {at for word in named.words for at in range(word.start, word.end)}

    def beats(one: Named, other: Named) -> bool:
        return covered(one) > covered(other) or (
            covered(one) == covered(other) and one.is_whole > other.is_whole
        )

    kept = [named for named in found if not any(beats(other, named) for other in found)]
    return sorted(kept, key=lambda named: named.words[0].start)


def _match(position: int, label: str, typed: list[Word]) -> Named | None:
    names, pairs = _names(label)
    stems = frozenset().union(*names)
    exact: dict[Word, tuple[str, ...]] = {}
    near: dict[Word, tuple[str, ...]] = {}
    for word in typed:
        if any(other.start <= word.start < other.end for other in exact):
            continue
        if word.stem in stems or word.stem in pairs:
            exact[word] = (word.stem,) if word.stem in stems else pairs[word.stem]
        elif word.end - word.start < len(word.stem) + 2 and content_words(word.stem):
            near |= (
                {word: alike} if (alike := tuple(s for s in sorted(stems) if _is_near(word.stem, s))) else {}
            )
    near = {w: stem for w, stem in near.items() if not any(w.start <= o.start < w.end for o in exact)}
    said = {stem for found in exact.values() for stem in found}
    is_whole = any(_telling(name) <= said for name in names)
    hits = exact | near
    if not (
        is_whole or any(content_words(stem) and _telling({stem}, "") for s in hits.values() for stem in s)
    ):
        return None
    # A small word belongs to the name only beside the rest of it.
    telling = [word for word, found in hits.items() if is_whole or content_words(" ".join(found))]
    anchors = [word for word in telling if _telling(set(hits[word]), "")] or telling
    words = [
        w
        for w in hits
        if w in anchors or any(-2 < w.start - a.end < 8 or 0 < a.start - w.end < 8 for a in anchors)
    ]
    return Named(position, tuple(sorted(words, key=lambda word: word.start)), is_whole and not near)


def _telling(stems: frozenset[str] | set[str], otherwise: str | None = None) -> set[str]:
    """Returns the words that a name cannot do without. If all are generic, that is all of them."""
    telling = {stem for stem in stems if stem not in phrases("options.generic")}
    return telling or (set(stems) if otherwise is None else set())


@cache_by_language
def _names(label: str) -> tuple[list[frozenset[str]], dict[str, tuple[str, str]]]:
    """Returns the label's names, and its words run together. "Meta (Facebook/Instagram)" has four names."""
    spelled = spelled_out(label)
    parts = [spelled, *re.split(r"[/()]| or ", spelled)]
    names = [frozenset(map(singular, WORD.findall(part))) for part in parts]
    pairs = {singular(a + b): (singular(a), singular(b)) for a, b in pairwise(WORD.findall(spelled))}
    return [name for name in names if name] or [frozenset([label])], pairs


def _is_near(word: str, known: str) -> bool:
    from rapidfuzz.distance import OSA

    if word[0] != known[0] or min(len(word), len(known)) < 3 or not (word + known).isalpha():
        return False
    is_related = rewrite("options.endings", word) == rewrite("options.endings", known)
    return is_related or 100 * OSA.normalized_similarity(word, known) >= _TYPO
