"""Goes through an answer to a choice clause by clause, noting what it asks for and what it turns down."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from .clauses import Clause, split_clauses
from .no_value import read_no_value, says_no
from .option_words import Match, is_filler, match_words
from .positions import read_positions
from .range_options import has_ranges
from .speech import CORRECTIONS, HEDGES, NEGATIONS, takes_back
from .text import Phrases, fold, tidy

Pick = str | dict[str, str]

_ALL = Phrases("""
    all|all of them|all of these|all of those|all of the above|all of it|all three|all four|all five
    every one|anything|anyone|everyone|everything|everywhere|both|both of them|todos|todas|todo|ambos|tous
    toutes|tout|les deux|alle|alles|beide|tutti|tutte|все|всё|全部|すべて|所有
""")
_EXCEPT = Phrases(
    "except|except for|apart from|other than|besides|excluding|minus|außer|sauf|excepto|menos|кроме"
)
# A remark on what came before, as in "Google, which works well".
_REMARK = re.compile(r"(?:[Ii]t|[Ii]ts|[Tt]hat|thats|[Tt]hey|which|because|since|although|though)\b")
_LEAD_IN = re.compile(
    r"^(?:(?:we|i|we're|also|use|do|run|are|mostly|mainly|some|just|only|maybe|on"
    r"|a bit of|a little|sometimes) )+"
)


@dataclass
class Heard:
    """What the clauses of an answer came to."""

    picks: list[Pick] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    possible: list[str] = field(default_factory=list)
    # Joined by "or", or by an "and" that adds something not on the list.
    is_undecided: bool = False
    adds_other: bool = False


def exact_option(text: str, options: Sequence[str]) -> str | None:
    """The option that the text is, but for case, accents or a closing full stop."""
    if text in options:
        return text
    for same in (tidy, lambda label: fold(tidy(label)).strip(" .!\"'“”")):
        typed = same(text)
        if typed and len(found := [label for label in options if same(label) == typed]) == 1:
            return found[0]
    return None


def listen(text: str, options: Sequence[str], multi: bool) -> Heard:
    heard = Heard()
    refusing = excepting = after_all = corrects = False
    for clause in split_clauses(text, options):
        folded = HEDGES.remove(fold(clause.text))
        own_words = _own_words(clause.text)
        joiner = set(clause.joiner.split())
        excepting = excepting or (after_all and "but" in joiner)
        refusing = excepting or (refusing and bool(joiner) and joiner <= {"or", "and", "/", "&"})
        if label := exact_option(clause.text, options):
            wanted, unwanted = Match(named=[label]), None
        else:
            corrects = corrects or _takes_back(folded, joiner)
            folded = "" if folded == "no" else CORRECTIONS.remove(folded)
            wanted, folded, unwanted = _read_clause(folded, options)
            if own_words != clause.text and wanted == Match() and unwanted is None:
                wanted = _identify(fold(own_words), options)
            excepting = excepting or _EXCEPT.occur_in(fold(clause.text))
        after_all = _is_all(folded)
        if refusing:
            heard.refused += wanted.named + wanted.possible
        elif wanted.named or wanted.possible or not _is_chatter(folded, clause, heard):
            if corrects and (wanted.named or not multi):
                heard = Heard(refused=heard.refused)
            corrects = False
            heard.is_undecided |= bool(joiner & {"or", "oder", "ou", "или"})
            heard.possible += wanted.possible
            heard.picks += wanted.named
            if not (wanted.named or wanted.possible):
                heard.picks.append({"other": own_words if unwanted is None else _before_not(own_words)})
                heard.adds_other |= bool(joiner & {"and", "&", "+", "/", "plus"})
        if unwanted is not None:
            heard.refused += unwanted.named + unwanted.possible
            refusing = True
    return heard


def _takes_back(folded: str, joiner: set[str]) -> bool:
    """ "…, actually Meta" corrects what came before; "… and actually Meta" adds to it."""
    is_marked = folded == "no" or CORRECTIONS.start(folded.removeprefix("no "))
    return is_marked and takes_back(f", {folded}, ") and not joiner & {"and", "plus"}


def _is_chatter(folded: str, clause: Clause, heard: Heard) -> bool:
    has_option = any(isinstance(pick, str) for pick in heard.picks)
    own_words = _own_words(clause.text)
    if says_no(fold(own_words)) or read_no_value(own_words):
        return True
    return is_filler(folded) or (has_option and _REMARK.match(clause.text) is not None)


def _read_clause(folded: str, options: Sequence[str]) -> tuple[Match, str, Match | None]:
    """What a clause asks for, the words that ask for it, and what it turns down after a "not"."""
    negation = _EXCEPT.pattern.search(folded) or NEGATIONS.pattern.search(folded)
    whole = _identify(folded, options)
    if not negation or any(negation[0] in fold(label) for label in whole.named):
        return whole, folded, None
    head, tail = folded[: negation.start()].strip(), folded[negation.end() :].strip()
    wanted, unwanted = _identify(head, options), _identify(tail, options)
    if unwanted.named or unwanted.possible:
        return wanted, head, unwanted
    if re.match(r"non-|no-|not[ -]for[ -]", folded[negation.start() :]):
        return Match(), folded, None
    # In "LinkedIn didn't work" the negation points back.
    if wanted.named and (is_filler(tail) or negation[0].endswith("nt") or head.endswith((" is", " did"))):
        return Match(), "", wanted
    return wanted, head, unwanted


def _identify(folded: str, options: Sequence[str]) -> Match:
    if _is_all(folded):
        catch_all = [label for label in options if fold(label) in _ALL]
        real = [label for label in options if not _is_way_out(label)]
        if not catch_all and "both" in folded and len(real) != 2:
            return Match(possible=real)
        return Match(named=catch_all[:1] or real)
    places = read_positions(folded, len(options), bare_numbers=not has_ranges(options))
    by_words = match_words(folded, options)
    if not by_words.named and "(" in folded:
        outside = match_words(re.sub(r"\([^()]*\)", " ", folded), options)
        by_words = outside if outside.named else by_words
    if places is None or by_words.named:
        return by_words
    if all(0 <= place < len(options) for place in places):
        return Match(named=[options[place] for place in places])
    return Match(possible=list(options))


def _is_all(folded: str) -> bool:
    # "That's all" closes a list.
    return _ALL.occur_in(folded) and is_filler(_ALL.remove(folded)) and "that" not in folded


def means_none(label: str) -> bool:
    folded = fold(label)
    return says_no(folded) or folded.startswith(("none ", "neither"))


def _is_way_out(label: str) -> bool:
    """Whether a label is one that "all of them" leaves out."""
    return means_none(label) or fold(label) == "other" or read_no_value(label) is not None


def _before_not(text: str) -> str:
    return re.split(r"(?i) (?:not|no|never|without|except|instead|rather|\w+n['’]?t)\b", text, maxsplit=1)[0]


def _own_words(text: str) -> str:
    bare = _LEAD_IN.sub("", re.sub(r"^(?:We|I) ", "we ", text)).rstrip(" .!?")
    return re.sub(r"(?: (?:too|also|as well|mostly|mainly|sometimes))+$", "", bare) or text
