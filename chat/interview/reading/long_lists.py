"""Finds options in a list that is too long to show, or to read a reply against word by word."""

from collections.abc import Sequence

from .text import fold, words

_CLOSE = 80  # Out of 100.


def search(query: str, folded_labels: Sequence[str], *, limit: int) -> list[int]:
    """Returns the positions of the best matches: those with every word of the query, or else near misses."""
    folded = fold(query[:200])
    wanted = words(folded) or [folded]
    found = [at for at, label in enumerate(folded_labels) if all(word in label for word in wanted)]
    if found:
        # The label that begins with the query comes first, and then the shortest.
        def rank(at: int) -> tuple[bool, int]:
            return not folded_labels[at].startswith(folded), len(folded_labels[at])

        return (sorted(found, key=rank) if folded else found)[:limit]

    from rapidfuzz import fuzz, process

    near = process.extract(folded, folded_labels, scorer=fuzz.WRatio, limit=limit, score_cutoff=_CLOSE)
    return [at for _label, _score, at in near]
