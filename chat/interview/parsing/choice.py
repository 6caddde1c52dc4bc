"""One option or several, with anything else kept in the person's words as {"other": text}."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from .clauses import Clause, split_clauses
from .no_value import read_no_value, says_no
from .option_words import Match, is_filler, match_words
from .outcomes import Unclear, Value
from .positions import read_positions
from .range_options import has_ranges, options_holding
from .speech import COURTESY, HEDGES, NEGATIONS, either, excerpt, takes_back
from .text import Phrases, fold, tidy, words

Pick = str | dict[str, str]

_ALL = Phrases("""
    all|all of them|all of these|all of those|all of the above|all of it|all three|all four|all five|every one
    everything|everywhere|both|both of them|todos|todas|todo|ambos|tous|toutes|tout|les deux|alle|alles|beide
    tutti|tutte|все|всё|全部|すべて|所有
""")
_EXCEPT = Phrases(
    "except|except for|apart from|other than|besides|excluding|minus|außer|sauf|excepto|menos|кроме"
)
_NONE_OF_THESE = re.compile(r"(?:none|neither)(?: of (?:these|those|them|the above))?|other|something else")
_NOT_ANY = re.compile(
    r"^(?:we |i )?(?:dont|do not|havent|have not|arent|are not|were not|not|no) .*\b(?:any\w*|yet)\b"
)
_LEAD_IN = re.compile(
    r"^(?:(?:we|i|we're|also|use|do|run|are|mostly|mainly|some|just|only|maybe|on|a bit of|a little|other:) )+"
)


@dataclass
class _Heard:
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


def read(text: str, options: Sequence[str], *, multi: bool, allow_other: bool) -> Value | Unclear:
    folded = fold(text)
    bare = " ".join(words(COURTESY.remove(folded)))
    nones = [label for label in options if _means_none(label)]
    if len(nones) == 1 and (says_no(folded) or _NONE_OF_THESE.fullmatch(bare)) and "other" not in bare:
        if "else" not in bare:
            return Value(nones if multi else nones[0])
    if says_no(folded) or _NONE_OF_THESE.fullmatch(bare):
        return _ask_again("none_of_these", options, allow_other)
    if not multi and has_ranges(options) and read_positions(folded, len(options), bare_numbers=False) is None:
        if holding := options_holding(text, options):
            return Value(holding[0]) if len(holding) == 1 else _ask_between(holding)

    heard = _listen(text, options, multi)
    picks = [
        pick for index, pick in enumerate(heard.picks) if pick not in (*heard.refused, *heard.picks[:index])
    ]
    labels = [pick for pick in picks if isinstance(pick, str)]
    if unsettled := [label for label in heard.possible if label not in heard.refused]:
        if not set(unsettled) & set(labels):
            return _ask_between(unsettled if multi else labels + unsettled)
    if not labels and len(nones) == 1 and not heard.refused and _NOT_ANY.match(bare):
        return Value(nones if multi else nones[0])
    if not picks and heard.refused:
        return _ask_again("negated", [label for label in options if label not in heard.refused], allow_other)
    if (
        len(picks) > 1
        and labels
        and (heard.is_undecided or (not multi and (len(labels) > 1 or heard.adds_other)))
    ):
        question = _("Which is closest: %(options)s?") % {"options": either([show(pick) for pick in picks])}
        return Unclear("several_values", question)
    if labels and not multi:
        return Value(labels[0])
    if not multi and words(folded) and (picks or NEGATIONS.occur_in(folded)) and not heard.possible:
        picks = picks if heard.refused and len(picks) == 1 else [{"other": text}]
    if not picks or (not allow_other and len(picks) > len(labels)):
        return _ask_again("no_match", options, allow_other)
    return Value(picks if multi else picks[0])


def show(value: Pick | list[Pick]) -> str:
    if isinstance(value, list):
        return ", ".join(map(show, value))
    return value if isinstance(value, str) else value["other"]


def _listen(text: str, options: Sequence[str], multi: bool) -> _Heard:
    heard = _Heard()
    refusing = excepting = after_all = corrects = False
    for clause in split_clauses(text, options):
        folded = HEDGES.remove(fold(clause.text))
        joiner = set(clause.joiner.split())
        excepting = excepting or (after_all and "but" in joiner)
        refusing = excepting or (refusing and bool(joiner) and joiner <= {"or", "and", "/", "&"})
        if label := exact_option(clause.text, options):
            wanted, unwanted = Match(named=[label]), None
        else:
            corrects = corrects or (takes_back(f", {folded}, ") and not joiner & {"and", "plus"})
            folded = re.sub(r"^(?:no )?wait\b|^(?:no|i meant?|make that|scratch that|oops)$", "", folded)
            wanted, folded, unwanted = _read_clause(folded, options)
            excepting = excepting or _EXCEPT.occur_in(fold(clause.text))
        after_all = _is_all(folded)
        if refusing:
            heard.refused += wanted.named + wanted.possible
        elif wanted.named or wanted.possible or not is_filler(folded):
            if corrects and (wanted.named or not multi) and not (multi and "actually" in folded.split()[1:]):
                heard = _Heard(refused=heard.refused)
            corrects = False
            heard.is_undecided |= bool(joiner & {"or", "oder", "ou", "или"})
            heard.possible += wanted.possible
            heard.picks += wanted.named
            if not (wanted.named or wanted.possible):
                heard.picks.append({"other": _own_words(clause, cut=unwanted is not None)})
                heard.adds_other |= bool(joiner & {"and", "&", "+", "plus"})
        if unwanted is not None:
            heard.refused += unwanted.named + unwanted.possible
            refusing = True
    return heard


def _read_clause(folded: str, options: Sequence[str]) -> tuple[Match, str, Match | None]:
    """What a clause asks for, the words that ask for it, and what it turns down after a "not"."""
    negation = _EXCEPT.pattern.search(folded) or NEGATIONS.pattern.search(folded)
    whole = _identify(folded, options)
    if not negation or whole.named:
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
    if places is None or by_words.named:
        return by_words
    if all(0 <= place < len(options) for place in places):
        return Match(named=[options[place] for place in places])
    return Match(possible=list(options))


def _is_all(folded: str) -> bool:
    return _ALL.occur_in(folded) and is_filler(_ALL.remove(folded)) and "that" not in folded


def _means_none(label: str) -> bool:
    folded = fold(label)
    return says_no(folded) or folded.startswith(("none ", "neither"))


def _is_way_out(label: str) -> bool:
    """Whether a label is one that "all of them" leaves out."""
    return _means_none(label) or fold(label) == "other" or read_no_value(label, "choice") is not None


def _own_words(clause: Clause, cut: bool) -> str:
    text = clause.text
    if cut:
        kept = re.split(r"(?i) (?:not|no|never|without|except|instead|rather|\w+n['’]?t)\b", text, maxsplit=1)
        text = kept[0]
    return _LEAD_IN.sub("", re.sub(r"^(?:We|I) ", "we ", text)).rstrip(" .!?") or text


def _ask_between(labels: Sequence[str]) -> Unclear:
    options = either(list(dict.fromkeys(labels)))
    return Unclear("ambiguous_option", _("Did you mean %(options)s?") % {"options": options})


def _ask_again(cause: str, options: Sequence[str], allow_other: bool) -> Unclear:
    if not options:
        return Unclear(cause, _("What should I put instead?"))
    if allow_other:
        listed = ", ".join(map(excerpt, options[:8]))
        return Unclear(cause, _("Which is it then: %(options)s, or something else?") % {"options": listed})
    return Unclear(cause, _("Which of these is closest: %(options)s?") % {"options": either(options)})
