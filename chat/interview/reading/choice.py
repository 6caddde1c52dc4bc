"""One option or several. A pick is an option's position, or the person's own words as {"other": text}."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from . import yes_no
from .free_text import is_plain, names_in
from .no_value import read_no_value, says_no
from .option_words import Named, exact_options, find_named, spelled_out
from .outcomes import Certainty, NoValue, Reading
from .positions import read_positions
from .range_options import find_holding, has_ranges
from .speech import content_words, is_turned_down, negations_in, takes_back
from .text import blank, fold, words
from .vocabulary import own_phrases, pattern, phrases

_TYPED_SEPARATOR = re.compile(r",(?!\d{3}\b)|[;\n、，；،•/+&]|[.!?]+(?: |$)|(?<=\s)-\s|^- ")


def read(text: str, labels: Sequence[str], *, multi: bool) -> list[Reading] | NoValue:
    """Returns readings whose values are lists of picks. With none, the message names no option."""
    if multi and (listed := exact_options(text, labels)):
        return [Reading(listed)]
    folded, spelled = fold(text), spelled_out(text)
    named = find_named(spelled, labels)
    if declined := read_no_value(text):
        # Where there is an option "Not sure yet", "not sure" means it.
        ways_out = [one.position for one in named if read_no_value(labels[one.position]) == declined]
        return [Reading([ways_out[0]])] if ways_out else declined
    nones = [at for at, label in enumerate(labels) if _means_none(label)]
    if answers := _as_yes_or_no(text, labels, named):
        return answers
    if len(nones) == 1 and says_no(folded):
        return [Reading(nones)]
    is_numeric = has_ranges(labels)
    places = read_positions(folded, len(labels), bare_numbers=not is_numeric)
    if places and not any(one.is_whole for one in named):
        return [Reading(places)] if multi else [Reading([place]) for place in places]
    if is_numeric and (holding := find_holding(text, labels)):
        by_words = [one for one in named if one.is_whole and not re.search(r"\d", labels[one.position])]
        return [*(replace(one, value=[one.value]) for one in holding), *(_one(n, spelled) for n in by_words)]
    if not multi:
        return [_one(one, spelled) for one in named]
    found = _several(text, spelled, labels, named)
    if not found and len(nones) == 1 and not named and negations_in(folded):
        return [Reading(nones, certainty=Certainty.LIKELY)]
    return found


def with_echoes(text: str, labels: Sequence[str], found: list[Reading]) -> list[Reading]:
    """Adds a first reading for a question with a negation: to "What do you not eat?", "no nuts" is Nuts."""
    folded = fold(text)
    negations = negations_in(folded)
    for negation in negations:
        folded = blank(folded, *negation.span())
    picks = [one.position for one in find_named(spelled_out(folded), labels) if one.is_whole]
    if not negations or not picks or says_no(fold(text)) or exact_options(text, labels):
        return found
    others = [replace(one, certainty=Certainty.LIKELY) if not one.is_fallback else one for one in found]
    return [Reading(picks, certainty=Certainty.LIKELY), *(one for one in others if one.value != picks)]


def own_answer(text: str) -> str:
    """Returns the words after "Other:", if the message begins so."""
    label, colon, rest = text.partition(":")
    return rest.strip() if colon and fold(label) in phrases("options.other") else ""


def _means_none(label: str) -> bool:
    return says_no(fold(label)) or phrases("declining.nothing").start(fold(label))


def _as_yes_or_no(text: str, labels: Sequence[str], named: list[Named]) -> list[Reading]:
    """Reads "yep" as the option "Yes", unless the message names a third option."""
    positions = {fold(label): at for at, label in enumerate(labels)}
    by_answer = {
        answer: next((at for label, at in positions.items() if label in own_phrases(name)), None)
        for answer, name in [(True, "yes_no.yes_label"), (False, "yes_no.no_label")]
    }
    if None in by_answer.values() or any(one.position not in by_answer.values() for one in named):
        return []
    found = yes_no.read(text)
    return [replace(one, value=[by_answer[one.value]]) for one in found] if isinstance(found, list) else []


def _one(named: Named, spelled: str) -> Reading:
    for word in named.words:
        spelled = blank(spelled, word.start, word.end)
    first = named.words[0]
    return Reading.at([named.position], spelled, first.start, first.end, is_sure=named.is_whole)


def _several(text: str, spelled: str, labels: Sequence[str], named: list[Named]) -> list[Reading]:
    """Reads a list. What it turns down is left out, and what is on no option is the person's own."""
    rest = spelled
    for word in (word for one in named for word in one.words):
        rest = blank(rest, word.start, word.end)
    wanted: list[Named] = []
    refused: list[Named] = []
    for previous, one in zip([None, *named], named, strict=False):
        start, end = one.words[0].start, one.words[0].end
        between = rest[previous.words[0].end : start] if previous else rest[:start]
        goes_on = between.strip(" /") in {"", *phrases("speech.conjunctions").all}  # "Not X or Y".
        if is_turned_down(between, _until_next(rest, end, named)) or (goes_on and previous in refused):
            refused.append(one)
        else:
            wanted = [one] if previous and takes_back(between) else [*wanted, one]
    picks: list[Any] = [one.position for one in wanted]
    if (every := phrases("options.all").pattern.search(rest)) and not wanted:
        ways_out = {one.position for one in refused} | {
            at for at, name in enumerate(labels) if _is_way_out(name)
        }
        picks, rest = [at for at in range(len(labels)) if at not in ways_out], blank(rest, *every.span())
    is_shared = len({one.words for one in wanted}) < len(wanted)  # "Ads" fits two options alike.
    if is_shared:
        return [Reading([pick], certainty=Certainty.LIKELY) for pick in picks]
    others = [{"other": item} for item in _own_items(text, labels)]
    if not picks:
        is_a_list = len(others) > 1 and is_plain(text)
        return [Reading.fallback(others)] if is_a_list else [_one(one, spelled) for one in refused]
    is_mixed = len(picks) > 1 and any(_means_none(labels[pick]) for pick in picks)
    is_sure = all(one.is_whole for one in wanted) and not (others or refused or is_mixed)
    rest = pattern(r"<speech.conjunctions>|[+&]").sub(lambda word: word[0] if _is_or(word[0]) else " ", rest)
    reading = Reading(
        picks + others, after=f". {rest}", certainty=Certainty.SURE if is_sure else Certainty.LIKELY
    )
    return [reading, Reading.fallback(picks)]


def _is_or(word: str) -> bool:
    return word in phrases("speech.alternatives")


def _until_next(rest: str, end: int, named: list[Named]) -> str:
    return rest[
        end : min((one.words[0].start for one in named if one.words[0].start >= end), default=len(rest))
    ]


def _own_items(text: str, labels: Sequence[str]) -> list[str]:
    """Returns the items of a list that name no option, without the words that lead into them."""
    joiners = "|".join(map(re.escape, phrases("speech.conjunctions").all))
    items = []
    for part in _TYPED_SEPARATOR.split(text):
        for item in map(str.strip, re.split(rf"(?i)(?:^|\s)(?:{joiners})\s", part)):
            parts = item.split()
            lead_in = max(at for at in range(len(parts) + 1) if not content_words(fold(" ".join(parts[:at]))))
            item = " ".join(parts[lead_in:])
            folded = fold(item)
            is_spoken_for = find_named(spelled_out(item), labels) or phrases("options.all").occur_in(folded)
            if content_words(folded) and not is_spoken_for and not negations_in(folded):
                items += (
                    [item] if is_plain(item) else names_in(item, "")[:1] if len(words(folded)) < 5 else []
                )
    return items


def _is_way_out(label: str) -> bool:
    """Returns whether a label is one that "all of them" leaves out."""
    return (
        _means_none(label)
        or fold(label) in phrases("options.other", "options.all")
        or bool(read_no_value(label))
    )
