"""Matches the words of one phrase to the words of the options, allowing for typos and short names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from .speech import COURTESY, NEGATIONS
from .text import Phrases, fold, words

FILLER = Phrases("""
    i|i'm|i'd|i'll|i've|we|we're|we've|we'd|we'll|it|it's|that|that's|this|our|my|us|a|an|the|is|are|am|be
    was|do|does|doing|use|using|run|running|have|has|got|go|going|want|need|like|would|will|get|try|pick
    choose|say|think|guess|suppose|sell|selling|advertise|with|on|in|of|for|to|at|by|via|as|mostly|mainly
    primarily|just|only|also|too|some|bit|little|lot|lots|maybe|probably|definitely|basically|really
    actually|currently|now|right|moment|so|far|kind|sort|type|pretty|much|more|yes|yeah|ok|okay|um|both|one
    all|though|then|plus|most|spend|works|well|sometimes|occasionally|usually|often|generally|largely
    especially|again|about|closest|best|fit|fits|option|answer|from|these|those|them|here|present|lately|etc
    company|business|startup|firm|stuff|things|goal|main|model|industry|sector|space|somos|soy|usamos|un|una
    el|la|los|en|de|solo|wir|sind|ein|eine|nutzen|nur|nous|sommes|utilisons|une|le|les|sur|uma|мы|только
""")
# Words that many labels could end in. They never pick an option while there is another word to go by.
_GENERIC = Phrases("ad|advertising|marketing|campaign|service|based|other|yet|and|or")
_SHORT_NAMES = {
    "fb": "facebook",
    "ig": "instagram",
    "insta": "instagram",
    "yt": "youtube",
    "adword": "google",
    "ecom": "ecommerce",
    "ecomm": "ecommerce",
    "asap": "immediately",
}


@dataclass(frozen=True)
class Match:
    """`named` are meant, all of them. `possible` are candidates for a question. Both empty: no match."""

    named: list[str] = field(default_factory=list)
    possible: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Option:
    label: str
    vocabulary: frozenset[str]
    # The whole label, and each name in it: "Meta (Facebook/Instagram)" has four.
    names: tuple[frozenset[str], ...]
    is_negative: bool


def is_filler(folded: str) -> bool:
    return not words(FILLER.remove(COURTESY.remove(folded)))


def match_words(folded: str, labels: Sequence[str]) -> Match:
    is_negative = NEGATIONS.occur_in(folded)
    options = [option for option in map(_option, labels) if option.is_negative == is_negative]
    vocabulary = frozenset().union(*(option.vocabulary for option in options))
    typed = _spelled_as(vocabulary, _stems(COURTESY.remove(folded)))
    content = [word for word in typed if word not in _FILLER_STEMS and word not in _GENERIC]
    content = content or [word for word in typed if word not in _FILLER_STEMS]
    known = {word for word in content if word in vocabulary}
    if not known:
        return Match()
    if near := [option.label for option in options if _is_near(content, known, option)]:
        return Match(named=near) if len(near) == 1 else Match(possible=near)
    holding = [option for option in options if known <= option.vocabulary]
    whole = [option for option in options if any(name <= set(typed) for name in option.names)]
    if known == set(content):
        best = [option for option in holding if option in whole] or holding
        if len(best) > 1:
            best = [option for option in best if option.names[0] <= set(typed)] or best
        if best:
            found = [option.label for option in best]
            is_clear = len(found) == 1 and (best[0] in whole or not known <= _GENERIC.all)
            return Match(named=found) if is_clear else Match(possible=found)
        return _several(content, options)

    # Some words are the person's own. "Niche marketplace" is a marketplace; "retail banking" is not retail.
    modifies = any(
        word in known and after in content and after not in known for word, after in pairwise(typed)
    )
    sure = [option for option in whole if not modifies or len(option.names[0] & set(typed)) > 1]
    if len(sure) == 1 and sure[0] in holding:
        return Match(named=[sure[0].label])
    is_sentence = any(word in _FILLER_STEMS for word in typed)
    if is_sentence or not holding or len(whole) > 1:
        return Match(possible=[option.label for option in options if known & option.vocabulary])
    return Match()


def _is_near(content: list[str], known: set[str], option: _Option) -> bool:
    """Whether one letter is all that differs from a label whose other words are there: "B2B sass"."""
    from rapidfuzz.distance import OSA

    strange, missing = set(content) - known, option.names[0] - known
    if not (known <= option.names[0] and len(strange) == len(missing) == 1):
        return False
    word, wanted = min(strange), min(missing)
    return len(word) >= 4 and min(OSA.distance(word, wanted), OSA.distance(word, wanted + "s")) == 1


def _several(content: list[str], options: list[_Option]) -> Match:
    """Options named one after another, as in "google facebook"."""
    owners = [[option.label for option in options if word in option.vocabulary] for word in content]
    named = list(dict.fromkeys(labels[0] for labels in owners if len(labels) == 1))
    if all(set(labels) & set(named) for labels in owners):
        return Match(named=named)
    return Match(possible=list(dict.fromkeys(label for labels in owners for label in labels)))


def _stems(folded: str) -> list[str]:
    # "C++" and "C#" are not "C".
    folded = re.sub(r"(?<=[a-z])#", "sharp", re.sub(r"(?<=[a-z])\+\+", "plusplus", folded))
    folded = re.sub(r"\b(?:as soon as possible|right away|straight away)\b", "asap", folded)
    stems = [re.sub(r"(?<=[a-z]{2})(?<!s)s$", "", re.sub(r"(?<=...)ies$", "y", w)) for w in words(folded)]
    return [_SHORT_NAMES.get(stem, stem) for stem in stems]


_FILLER_STEMS = frozenset(stem for word in FILLER.all for stem in _stems(word))


@lru_cache(maxsize=1024)
def _option(label: str) -> _Option:
    folded = re.sub(r"\be-(?=[a-z])", "e", fold(label))
    stems = _stems(folded)
    names = [frozenset(_stems(name)) for name in (folded, *re.split(r"[/(),]| or ", folded))]
    joined = {first + second for first, second in pairwise(stems)}
    return _Option(
        label,
        frozenset(stems) | joined,
        tuple(name for name in names if name) or (frozenset([label]),),
        NEGATIONS.occur_in(folded),
    )


def _spelled_as(vocabulary: frozenset[str], typed: list[str]) -> list[str]:
    """The words, with "linked in" joined and "gogle" mended where the options spell them so."""
    result: list[str] = []
    for word in typed:
        if result and result[-1] + word in vocabulary and not {result[-1], word} <= vocabulary:
            result[-1] += word
        elif word in vocabulary or word in _FILLER_STEMS:
            result.append(word)
        else:
            near = [known for known in vocabulary if _root(word) == _root(known) or _is_typo(word, known)]
            result.append(near[0] if len(near) == 1 else word)
    return result


def _root(word: str) -> str:
    """What "generate" and "generation", or "consulting" and "consultant", have in common."""
    return re.sub(r"(?<=.{5})(?:ion|ing|ancy|ant|ial|ed|e)$", "", word)


def _is_typo(word: str, known: str) -> bool:
    """Strict with short words, since "paint" is not "print" and "Austria" is not "Australia"."""
    if word[0] != known[0] or not (word + known).isalpha():
        return False
    from rapidfuzz.distance import OSA

    shorter = min(len(word), len(known))
    if shorter >= 6:
        return OSA.distance(word, known, score_cutoff=2) <= (2 if shorter >= 9 else 1)
    slipped = set(word) == set(known) or (len(word) != len(known) and len(known) >= 6)
    return shorter >= 3 and slipped and OSA.distance(word, known, score_cutoff=1) <= 1
