"""Checks a model's value against the words that it cites, and against the words around those."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from chat.interview.interviewer.events import Quote
from chat.interview.question_types.base.question import Question
from chat.interview.reading.asides import find_aside
from chat.interview.reading.free_text import may_be_talk
from chat.interview.reading.outcomes import Certainty, NoValue, Reading, Value
from chat.interview.reading.speech import is_turned_down, takes_back
from chat.interview.reading.text import fold, words
from chat.interview.reading.vocabulary import phrases

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s|\n")


class Doubt(NamedTuple):
    """The person must confirm the value. `rivals` are what else their words may mean."""

    rivals: Sequence[Reading] = ()


def doubt_about(question: Question, outcome: Value | NoValue, quote: Quote) -> Doubt | None:
    """Returns the doubt about what the model recorded, or None if the person's words bear it out."""
    if isinstance(outcome, NoValue):
        heard = question.hear(quote.words)
        is_a_value = isinstance(heard, Value) and (not question.is_free_text or quote.words.istitle())
        return Doubt([Reading(heard.value)]) if isinstance(heard, Value) and is_a_value else None
    value, cited = outcome.value, _readings(question, quote.words)
    if not all(_is_in(part, quote.words) for part in question.own_words(value)):
        return Doubt(cited[:2])
    if question.is_free_text:
        return _doubt_about_text(question, value, quote)
    if rivals := [one for one in cited if not (_agree(question, one.value, value) or _is_refused(one))]:
        return Doubt(rivals)
    before, after = _sentence_around(quote)
    if cited:
        return _doubt_from_context(question, value, cited[0], before + quote.words + after, after)
    # The reader finds nothing, so the value is the model's own interpretation.
    is_talk = find_aside(before + quote.words + after) or find_aside(quote.words)
    is_refused = value is not False and is_turned_down(fold(before), "")
    may_interpret = question.is_interpreted or question.own_words(value)
    return None if may_interpret and not (is_talk or is_refused) else Doubt()


def _doubt_about_text(question: Question, value: Any, quote: Quote) -> Doubt | None:
    before, found, _after = fold(quote.message).partition(fold(value))
    is_whole = words(fold(value)) == words(fold(quote.message))
    is_talk = is_whole and may_be_talk(quote.message, fold(question.wording))
    return Doubt() if is_talk or (found and is_turned_down(before, "")) else None


def _doubt_from_context(
    question: Question, value: Any, cited: Reading, sentence: str, after: str
) -> Doubt | None:
    """Finds what a short quote leaves out: "60k" of "60k a year", "3" of "3, no wait, 4"."""
    found = _readings(question, sentence)
    standing = [one for one in found if not _is_refused(one)]
    same = [one for one in standing if _agree(question, one.value, value)]
    others = [one for one in standing if one not in same]
    if isinstance(value, list):  # The sentence may name more picks than the quote, for another question.
        return Doubt() if found and not standing else None
    if not same:
        is_too_long = question.longest_reply and len(sentence) > question.longest_reply
        return None if is_too_long else Doubt(others)
    is_less_sure = cited.certainty is Certainty.SURE and same[0].certainty is not Certainty.SURE
    is_cut_short = after[:1].isalpha()
    rivals = [one for one in others if is_less_sure or _is_an_alternative(same[0], one)]
    is_asked = sentence.rstrip().endswith("?") and phrases("speech.question_openers").start(fold(sentence))
    return Doubt(rivals) if rivals or is_cut_short or is_asked else None


def _is_an_alternative(one: Reading, other: Reading) -> bool:
    """Returns whether only an "or" stands between two readings, or the first is taken back for the other."""
    first, second = sorted([one, other], key=lambda reading: len(reading.before))
    between = fold(first.after[: len(first.after) - len(second.after)])  # It ends with the second's words.
    return phrases("speech.alternatives").start(between.strip(" ,")) or (first is one and takes_back(between))


def _sentence_around(quote: Quote) -> tuple[str, str]:
    is_ended = _SENTENCE_END.search(f"{quote.words[-1]}{quote.after[:1]}")
    return _SENTENCE_END.split(quote.before)[-1], "" if is_ended else _SENTENCE_END.split(quote.after)[0]


def _readings(question: Question, text: str) -> list[Reading]:
    found = question.find(text)
    return [reading for reading in found if not reading.is_fallback] if isinstance(found, list) else []


def _agree(question: Question, found: Any, value: Any) -> bool:
    if question.own_words(value):  # A model may give them capitals.
        return fold(question.show(found)) == fold(question.show(value))
    return bool(found == value)


def _is_in(part: str, text: str) -> bool:
    return f" {' '.join(words(fold(part)))} " in f" {' '.join(words(fold(text)))} "


def _is_refused(reading: Reading) -> bool:
    return is_turned_down(fold(reading.before), fold(reading.after))
