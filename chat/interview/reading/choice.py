"""One option or several, with anything else kept in the person's words as {"other": text}."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from . import yes_no
from .clauses import split_clauses
from .no_value import read_no_value, says_no
from .option_words import match_words
from .outcomes import NoValue, Outcome, Unclear, Value
from .picks import Heard, Pick, listen, means_none
from .positions import read_positions
from .range_options import has_ranges, options_holding
from .speech import COURTESY, NEGATIONS, either, excerpt
from .text import fold, tidy, words

_MAX_ITEMS = 30
_NONE_OF_THESE = re.compile(r"(?:none|neither)(?: of (?:these|those|them|the above))?")
_NOT_ANY = re.compile(
    r"(?:we |i )?(?:dont|do not|havent|have not|arent|are not|were not|not|no) .*\b(?:any|yet)"
)
_ANNOUNCES_OTHER = re.compile(r"^(?:(?:other|something else|none of th[eo]se) ?[:,-] (?=\w))+", re.IGNORECASE)
_QUESTION = re.compile(
    r"(?:what|whats|which|why|how|can you|could you|do you|huh|sorry)\b.*\?$|(?:what|why|huh|help)$"
    r"|(?:what do you mean|i dont understand|(?:it )?depends)\b"
)


def read(text: str, options: Sequence[str], *, multi: bool, allow_other: bool) -> Outcome:
    outcome = _read(text, options, multi, allow_other)
    if not isinstance(outcome, Value) or isinstance(outcome.value, str):
        return outcome
    # Words cut from a sentence may mean something else on their own, and so would change at the next edit.
    if _read(tidy(show(outcome.value)), options, multi, allow_other) != outcome:
        return _ask_again("no_match", options, allow_other)
    return outcome


def _read(text: str, options: Sequence[str], multi: bool, allow_other: bool) -> Outcome:
    items = [clause.text for clause in split_clauses(text, options)]
    if multi and items and set(items) <= set(options) and ", ".join(items) == text:
        return Value(list(dict.fromkeys(items)))
    if len(items) > _MAX_ITEMS + len(options):
        return Unclear("too_long", _("That is a long list. Which of them matter most?"))
    text = _ANNOUNCES_OTHER.sub("", text)
    folded = fold(text)
    bare = " ".join(words(COURTESY.remove(folded)))
    nones = [label for label in options if means_none(label)]
    if declined := read_no_value(text):
        label = _option_for(declined, folded, options)
        return Value([label] if multi else label) if label else declined
    if label := _yes_or_no_option(text, options):
        return Value([label] if multi else label)
    says_none = says_no(folded) or _NONE_OF_THESE.fullmatch(bare)
    if says_none and len(nones) == 1:
        return Value(nones if multi else nones[0])
    if says_none or bare in ("other", "something else"):
        return _ask_again("none_of_these", options, allow_other)
    if (len(items) == 1 or not multi) and (holding := _ranges_holding(text, options)):
        return Value(holding if multi else holding[0]) if len(holding) == 1 else _ask_between(holding)

    if _QUESTION.match(folded):
        return _ask_again("no_match", options, allow_other)

    heard = listen(text, options, multi)
    if len(nones) == 1 and _NOT_ANY.match(bare) and not (heard.picks or heard.refused):
        return Value(nones if multi else nones[0])
    picks = _settle(heard, options, multi, allow_other)
    if isinstance(picks, Unclear):
        return picks
    labels = [pick for pick in picks if isinstance(pick, str)]
    if multi and len(picks) > 1 and set(nones) & set(labels) and not text.startswith(show(picks)):
        return Unclear("both", _("Which is right: %(options)s?") % {"options": either([*map(show, picks)])})
    if labels and not multi:
        return Value(labels[0])
    if not multi and not (heard.refused and len(picks) == 1) and (picks or NEGATIONS.occur_in(folded)):
        picks = [{"other": text}]
    if not picks or (not allow_other and len(picks) > len(labels)):
        return _ask_again("no_match", options, allow_other)
    return Value(picks if multi else picks[0])


def show(value: Pick | list[Pick]) -> str:
    if isinstance(value, list):
        return ", ".join(map(show, value))
    return value if isinstance(value, str) else value["other"]


def _option_for(declined: NoValue, folded: str, options: Sequence[str]) -> str | None:
    """Where there is an option "Not sure yet", "not sure" means it."""
    ways_out = [label for label in options if read_no_value(label) == declined]
    return next(iter(match_words(folded, ways_out).named), None)


def _yes_or_no_option(text: str, options: Sequence[str]) -> str | None:
    labels = {fold(label): label for label in options}
    if len(text) > 30 or not {"yes", "no"} <= labels.keys():
        return None
    third_way = match_words(fold(text), [labels[key] for key in labels.keys() - {"yes", "no"}])
    answer = yes_no.read(text)
    if third_way.named or third_way.possible or not isinstance(answer, Value):
        return None
    return labels["yes" if answer.value else "no"]


def _ranges_holding(text: str, options: Sequence[str]) -> list[str] | None:
    if len(text) > 200 or not has_ranges(options):
        return None
    is_position = read_positions(fold(text), len(options), bare_numbers=False) is not None
    return None if is_position else options_holding(text, options)


def _settle(heard: Heard, options: Sequence[str], multi: bool, allow_other: bool) -> list[Pick] | Unclear:
    """The picks that stand, unless the clauses left something open."""
    picks = [pick for at, pick in enumerate(heard.picks) if pick not in (*heard.refused, *heard.picks[:at])]
    labels = [pick for pick in picks if isinstance(pick, str)]
    unsettled = [label for label in heard.possible if label not in heard.refused]
    if unsettled and not set(unsettled) & set(labels):
        return _ask_between(unsettled if multi else labels + unsettled)
    if not picks and heard.refused:
        return _ask_again("negated", [label for label in options if label not in heard.refused], allow_other)
    if labels and {"other": "others"} in picks:
        return Unclear("no_match", _("Which others? Please name them all."))
    too_many = not multi and (len(labels) > 1 or heard.adds_other)
    if labels and len(picks) > 1 and (heard.is_undecided or too_many):
        question = _("Which is closest: %(options)s?") % {"options": either([show(pick) for pick in picks])}
        return Unclear("several_values", question)
    return picks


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
