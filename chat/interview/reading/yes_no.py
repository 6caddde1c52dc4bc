"""Yes or no."""

import re

from django.utils.translation import gettext as _

from .outcomes import Certainty, Found, Reading, Unclear
from .speech import is_turned_down, negations_in, without_courtesies
from .text import blank, fold, words
from .vocabulary import own_phrases, phrases

_CLAUSE = re.compile(r"[^,.;:!?/()]+")


def read(text: str) -> Found:
    folded = re.sub(r"([a-z])\1{2,}", r"\1", fold(text))  # "Yesss".
    said = _said(folded)
    if len({answer for answer, _start, _end in said}) > 1:
        return [Reading.at(answer, folded, start, end, is_sure=False) for answer, start, end in said]
    if said:
        answer, first, _end = said[0]
        is_weak = all(folded[start:end].strip() in own_phrases("yes_no.weak") for _answer, start, end in said)
        for _answer, start, end in said:
            folded = blank(folded, start, end)
        # "No, I don't" repeats the question's verb, and its own negation.
        echoes = ["yes_no.echoes", *([] if answer else ["speech.negations"])]
        before = own_phrases("yes_no.echoes").remove(folded[:first])
        rest = f"{before} {own_phrases(*echoes).remove(folded[first:])}"
        certainty = Certainty.LIKELY if is_weak else Certainty.SURE
        return [Reading(answer, after=f". {rest}", certainty=certainty), Reading.fallback(not answer)]
    if (leaning := _leaning(folded)) is not None:
        return [Reading(leaning, certainty=Certainty.LIKELY), Reading.fallback(not leaning)]
    return Unclear("not_yes_or_no", _("Is that a yes or a no?"))


def show(value: bool) -> str:
    return _("Yes") if value else _("No")


def _said(folded: str) -> list[tuple[bool, int, int]]:
    """Finds each yes and each no, with its span."""
    said = []
    unhedged = phrases("speech.hedges").pattern.sub(lambda hedge: " " * len(hedge[0]), folded)
    for match in phrases("yes_no.yes", "yes_no.no").pattern.finditer(unhedged):
        answer = match[0] in phrases("yes_no.yes")
        if not (answer and is_turned_down(re.sub(r"^no\b", "", folded[: match.start()]), "")):
            said.append((answer, *match.span()))
    for clause in _CLAUSE.finditer(folded):
        for bare in {" ".join(words(clause[0])), " ".join(words(without_courtesies(clause[0])))}:
            if bare in phrases("yes_no.yes_alone", "yes_no.no_alone"):
                said.append((bare in phrases("yes_no.yes_alone"), *clause.span()))
    return sorted(said, key=lambda found: found[1])


def _leaning(folded: str) -> bool | None:
    """Returns the way that a reply with no yes or no in it leans, if it does."""
    leanings = [match[0] for match in phrases("yes_no.leans_yes", "yes_no.leans_no").pattern.finditer(folded)]
    if any(phrase in phrases("yes_no.leans_no") for phrase in leanings):
        return False
    if negations_in(phrases("yes_no.leans_yes").remove(folded)):
        return False
    return True if leanings and not phrases("yes_no.unsure").occur_in(folded) else None
