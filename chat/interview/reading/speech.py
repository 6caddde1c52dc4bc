"""What people say around an answer: courtesies, hedges, negations and second thoughts."""

import re
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from django.utils.translation import gettext as _

from .outcomes import Unclear
from .text import Phrases, fold, words

T = TypeVar("T")

COURTESY = Phrases("""
    please|pls|plz|thanks|thank you|thx|ty|cheers|sorry|i'm afraid|honestly|to be honest|tbh|lol|haha|well
    hmm|hm|hmmm|umm|uh|uhh|er|erm|oh|ah|hi|hello|hey|gracias|por favor|lo siento|la verdad|merci|désolé
    désolée|s'il vous plaît|danke|bitte|leider|grazie|obrigado|obrigada|bedankt|спасибо|пожалуйста|извините
    谢谢|すみません|شكرا
""")
# These hold a negative or a comparison that does not apply to the value beside them.
HEDGES = Phrases("""
    not sure|not really sure|not too sure|not quite sure|not totally sure|not 100% sure|not certain|no idea
    don't know|do not know|don't really know|no clue|if i'm not mistaken|more or less|give or take
    plus or minus|+/-|+-|or so|or thereabouts|no sé|más o menos|mais ou menos|não sei|je ne sais pas
    plus ou moins|weiß nicht|mehr oder weniger|più o meno|non so|не знаю|плюс-минус
""")
NEGATIONS = Phrases("""
    not|no|non|never|neither|nor|nothing|don't|doesn't|didn't|isn't|aren't|wasn't|won't|wouldn't|can't
    cannot|couldn't|haven't|hasn't|shouldn't|without|instead of|rather than|no longer|used to|stopped|quit
    dropped|stop|stopping|avoid|away from|formerly|previously|nicht|kein|keine|keinen|ohne|pas|sans|não
    nunca|ni|niet|geen|nie|не|без|不是|不要
""")
CORRECTIONS = Phrases("""
    actually|i mean|i meant|make that|make it|scratch that|wait|no wait|sorry|correction|oops|or rather
    on second thought|on second thoughts|mejor dicho|perdón|digo|quiero decir|plutôt|pardon|ich meine|nein
    anzi|quer dizer|aliás|точнее|вернее|不对
""")
_SECOND_THOUGHT = re.compile(r"[,.;-] ?(?:no|nope|nah)[,.!-]|(?:,|\bbut) now(?: its| it is)?[ ¤]*$")
_CLAUSE_BREAK = re.compile(
    r"[,;!?()]|\.(?: |\.)| - |\b(?:but|so|maybe|just|only|sondern|aber|pero|sino|mais)\b"
)


class Mention(NamedTuple, Generic[T]):
    """A value, and where in the text it was found."""

    value: T
    start: int
    end: int


def last_clause(folded: str) -> str:
    return _CLAUSE_BREAK.split(folded)[-1]


def first_clause(folded: str) -> str:
    return _CLAUSE_BREAK.split(folded, maxsplit=1)[0]


def takes_back(between: str) -> bool:
    """Whether the folded words between two values withdraw the first."""
    if re.search(r"\b(?:also|too|and|plus|as well)\b", between):
        return False
    return CORRECTIONS.occur_in(between) or _SECOND_THOUGHT.search(between) is not None


def meant(text: str, mentions: Sequence[Mention[T]]) -> list[T]:
    """The distinct values that are left once the negated and the corrected ones are gone."""
    kept: list[T] = []
    previous_end = 0
    for value, start, end in mentions:
        before = HEDGES.remove(fold(text[previous_end:start]))
        previous_end = end
        if NEGATIONS.occur_in(last_clause(before + " ")):
            continue
        if takes_back(before):
            kept.clear()
        if value not in kept:
            kept.append(value)
    return [] if len(mentions) == 1 and is_refused(fold(text[previous_end:])) else kept


def is_refused(after: str) -> bool:
    """Whether the folded words after a value turn it down, as in "Friday doesn't work"."""
    following = words(HEDGES.remove(first_clause(after)))[:3]
    refusals = {"doesnt", "wont", "isnt", "didnt", "wrong", "nicht", "impossible", "longer"}
    return not refusals.isdisjoint(following) or following[:2] in (["is", "not"], ["is", "too"])


def either(things: Sequence[str]) -> str:
    """The things as alternatives in a sentence: "a, b or c"."""
    *others, last = map(excerpt, things[:8])
    return _("%(others)s or %(last)s") % {"others": ", ".join(others), "last": last} if others else last


def excerpt(text: str) -> str:
    return text if len(text) <= 80 else text[:79] + "…"


def ask_which(shown: Sequence[str]) -> Unclear:
    return Unclear("several_values", _("Which should I use, %(values)s?") % {"values": either(shown)})


def ask_instead(shown: str) -> Unclear:
    return Unclear("negated", _("If it isn't %(value)s, what should I put?") % {"value": excerpt(shown)})
