"""Messages that, as a whole, decline to answer or say "I don't know"."""

import re

from .outcomes import NoValue
from .speech import without_courtesies
from .text import fold, words
from .vocabulary import cache_by_language, pattern, phrases

_NO_ADDRESS = (
    r"(?:<declining.no> )?<declining.lacks> (?:<text.articles> |<yes_no.echoes> )?<declining.addresses>"
)


def read_no_value(
    text: str,
    *,
    may_be_a_name: bool = False,
    next_is_an_answer: bool = False,
    none_is_an_answer: bool = False,
    is_an_address: bool = False,
) -> NoValue | None:
    """Returns how the whole message declines to answer, if it does. The flags say what was asked for."""
    if len(text) > 120:
        return None
    folded = fold(text)
    if not words(folded):
        if "🤷" in folded:
            return NoValue("unknown")
        return None if folded.strip("- ") else NoValue("skipped")
    # "Pass It On" is a name, though it is one of these words and some padding.
    if may_be_a_name and text.istitle() and " " in text and " " not in _core(folded):
        return None
    kinds = ["unknown", "skipped"]
    kinds += [] if none_is_an_answer else ["have_none"]
    kinds += [] if next_is_an_answer else ["next"]
    kinds += ["nothing", "no", "not_built"] if is_an_address else []
    clauses = [core for clause in re.split(r"[,;!]|\. | - ", folded) if (core := _core(clause))]
    if clauses and all(
        clause in _cores(*kinds) or (is_an_address and pattern(_NO_ADDRESS).fullmatch(clause))
        for clause in clauses
    ):
        return NoValue("unknown" if _cores("unknown").intersection(clauses) else "skipped")
    return None


def says_nothing(folded: str) -> bool:
    """Returns whether the whole message is "none" or "nothing yet"."""
    bare = " ".join(words(folded))
    return bare in phrases("declining.nothing") or _core(folded) in _cores("nothing") - _cores("no")


def says_no(folded: str) -> bool:
    """Returns whether the whole message is "no", "none" or "we don't have any"."""
    return _core(folded) in _cores("nothing", "no", "have_none")


def _core(folded: str) -> str:
    return " ".join(words(phrases("declining.padding").remove(without_courtesies(folded))))


@cache_by_language
def _cores(*kinds: str) -> frozenset[str]:
    return frozenset(map(_core, phrases(*(f"declining.{kind}" for kind in kinds)).all)) - {""}
