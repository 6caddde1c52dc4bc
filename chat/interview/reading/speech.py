"""What people say around a value: filler, negations and second thoughts."""

import re
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from django.utils.translation import gettext as _

from .text import WORD, words
from .vocabulary import own_phrases, pattern, phrases, rewrite

T = TypeVar("T")

# A word, or a sign that changes what a value means.
_TELLING = re.compile(rf"{WORD.pattern}|[?%<>+*^×¤$€£]")
_BREAK = r"[,;!?()]|\.(?: |\.|$)| - |<speech.clause_breaks>"


class Mention(NamedTuple, Generic[T]):
    """A value, and where in the text it was found."""

    value: T
    start: int
    end: int


def without_courtesies(folded: str) -> str:
    return phrases("speech.courtesies").remove(folded)


def content_words(folded: str) -> list[str]:
    """Returns the words and signs that are not known filler."""
    folded = phrases("speech.courtesies", "speech.approximations").remove(folded)
    return _TELLING.findall(own_phrases("speech.filler").remove(folded))


def singular(word: str) -> str:
    return rewrite("options.plurals", word)


def last_clause(folded: str) -> str:
    return pattern(_BREAK).split(folded)[-1]


def first_clause(folded: str) -> str:
    return pattern(_BREAK).split(folded, maxsplit=1)[0]


def negations_in(folded: str) -> list[re.Match[str]]:
    """Finds the negations, but not those of hedges such as "not sure"."""
    unhedged = phrases("speech.hedges").pattern.sub(lambda hedge: " " * len(hedge[0]), folded)
    return list(phrases("speech.negations").pattern.finditer(unhedged))


def is_turned_down(before: str, after: str) -> bool:
    """Returns whether the folded words around a value say that it is not the answer."""
    clause = last_clause(before + " ")
    if any(len(content_words(clause[found.end() :])) <= 1 for found in negations_in(clause)):
        return True
    clause = phrases("speech.hedges").remove(first_clause(after))
    refusal = phrases("speech.refusals").pattern.search(clause)
    if refusal and len(words(clause[: refusal.start()])) <= 1:
        return True
    _said, *contrasts = pattern("<speech.contrasts>").split(re.split(r"[.;!?] ", after)[0], maxsplit=1)
    return any(
        phrases("speech.back_references").occur_in(contrast[found.end() :])
        for contrast in map(first_clause, contrasts)
        for found in negations_in(contrast)
    )


def takes_back(between: str) -> bool:
    """Returns whether the folded words between two values withdraw the first."""
    is_adding = phrases("speech.conjunctions").start(between.strip(" ,.")) and "," not in between
    return not is_adding and phrases("speech.corrections", "speech.second_thoughts").occur_in(between)


def either(things: Sequence[str]) -> str:
    """Returns the things as alternatives in a sentence: "a, b or c"."""
    *others, last = map(excerpt, things[:8])
    return _("%(others)s or %(last)s") % {"others": ", ".join(others), "last": last} if others else last


def excerpt(text: str) -> str:
    return text if len(text) <= 80 else text[:79] + "…"
