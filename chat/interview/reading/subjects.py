"""Finds which question a message speaks of, by the words of its label."""

import re
from collections.abc import Sequence

from .asides import without_asides
from .speech import content_words, negations_in, singular
from .text import Phrases, fold, words
from .vocabulary import cache_by_language, own_phrases, phrases

_PIECE = re.compile(r"[^\s:=,]+|[:=,]")


@cache_by_language
def subject_words(label: str) -> frozenset[str]:
    """Returns the words that could name a question with this label."""
    common = own_phrases("text.pronouns", "text.sentence_words", "text.prepositions", "text.name_links")
    found = [word for word in content_words(fold(label)) if word not in common and word.isalnum()]
    return frozenset(map(singular, found or words(fold(label))))


def find_subject(text: str, labels: Sequence[str]) -> list[int]:
    """Returns the positions of the labels, at most two, that share the most words with the text."""
    said = set(map(singular, words(fold(text))))
    shared = [{word for word in subject_words(label) & said if not word.isdecimal()} for label in labels]
    most = max(map(len, shared), default=0)
    return [at for at, found in enumerate(shared) if most and len(found) == most][-2:]


def after_last(text: str, marks: frozenset[str] | Phrases) -> tuple[str, bool]:
    """Returns what follows the last of those words or phrases, and whether an "is" or a "to" led to it."""
    pieces = list(_PIECE.finditer(text))
    folded = [fold(piece[0]).strip(".!?") for piece in pieces]

    def ends_with(end: int, known: frozenset[str] | Phrases) -> bool:
        return singular(folded[end - 1]) in known or any(
            " ".join(folded[start:end]) in known for start in range(max(end - 4, 0), end)
        )

    ends = [end for end in range(1, len(pieces) + 1) if ends_with(end, marks)]
    # A word of the label may come again in the value: "the company is Acme Company".
    ends = [end for end in ends if end < len(pieces)] or ends
    if not ends:
        return text, False
    start = linked = ends[-1]
    for end in range(start + 1, min(start + 4, len(pieces)) + 1):
        linked = end if " ".join(folded[start:end]) in phrases("speech.links") else linked
    rest = text[pieces[linked].start() :] if linked < len(pieces) else ""
    return rest.lstrip(" ,").rstrip(" .!"), linked > start


def is_a_remark(text: str) -> bool:
    """Returns whether it may only pass judgement on an answer, for it or against."""
    return is_approval(text) or own_phrases("speech.verdicts").occur_in(fold(text))


def is_approval(text: str) -> bool:
    """Returns whether it only says that something is fine."""
    folded = fold(text)
    approving = phrases("speech.approvals")
    return (
        approving.occur_in(folded)
        and not negations_in(folded)
        and not content_words(without_asides(approving.remove(folded)))
    )
