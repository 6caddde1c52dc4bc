"""The one rule, the same for every type, that turns readings into store, offer or ask."""

from collections.abc import Callable, Sequence
from typing import Any

from django.utils.translation import gettext as _

from .outcomes import Certainty, Reading, Unclear, Unsure, Value
from .speech import content_words, excerpt, first_clause, is_turned_down, last_clause, singular, takes_back
from .text import fold, words
from .vocabulary import cache_by_language, glossary, groups, phrases

MOST_READINGS = 4


def decide(readings: Sequence[Reading], wording: str, show: Callable[[Any], str]) -> Value | Unsure | Unclear:
    """Decides whether to store, offer or ask.

    It stores only the one sure reading of a message that has no word left over.
    Filler is not left over, and nor are the words of the question, which is in `wording`.
    """
    found = [reading for reading in readings if not reading.is_fallback]
    standing = [one for one in found if not is_turned_down(fold(one.before), fold(one.after))]
    if found and not standing:
        question = _("If it isn’t %(value)s, what should I put?")
        return Unclear("negated", question % {"value": excerpt(show(found[0].value))})
    is_alone = all(reading.value == found[0].value for reading in found)
    for reading in standing if is_alone else ():
        if reading.certainty is Certainty.SURE and not left_over(
            f"{reading.before} {reading.after}", wording
        ):
            return Value(reading.value)

    def doubt(reading: Reading) -> tuple[bool, int, int]:
        clause = f"{last_clause(fold(reading.before))} {first_clause(fold(reading.after))}"
        return _is_corrected(reading, standing), reading.certainty, len(left_over(clause, wording))

    refused = [reading.value for reading in found if reading not in standing]
    fallbacks = [reading for reading in readings if reading.is_fallback and reading.value not in refused]
    offered: list[Reading] = []
    for reading in [*sorted(standing, key=doubt)[:MOST_READINGS], *fallbacks]:
        if all(reading.value != other.value for other in offered):
            offered.append(reading)
    return Unsure(tuple(offered))


def left_over(text: str, wording: str) -> list[str]:
    """Returns the words of the text that are neither filler nor the question's own."""
    folded = fold(text)
    for group in groups("speech.related"):
        if group.occur_in(fold(wording)):
            folded = group.remove(folded)
    expected = _expected_words(wording)
    return [word for word in content_words(folded) if singular(word) not in expected]


@cache_by_language
def _expected_words(wording: str) -> frozenset[str]:
    """Returns the question's words, without those that would change a value that they stood beside."""
    folded = fold(wording)
    # "How many days a week?" is counted in days.
    for _unit, match in reversed(list(glossary("units").find(folded))[1:]):
        folded = folded[: match.start()] + folded[match.end() :]
    changing = ["speech.negations", "speech.alternatives", "dates.after", "dates.before", "dates.next"]
    for listed in (phrases(*changing, "dates.last"), glossary("numbers.bounds_before")):
        folded = listed.remove(folded)
    return frozenset(singular(word) for word in words(folded) if not word.isdecimal())


def _is_corrected(reading: Reading, readings: Sequence[Reading]) -> bool:
    """Returns whether a second thought stands between it and a later reading."""
    between = [
        reading.after[: len(reading.after) - len(other.after)]
        for other in readings
        if len(other.before) > len(reading.before) and len(other.after) < len(reading.after)
    ]
    return any(takes_back(fold(text)) for text in between)
