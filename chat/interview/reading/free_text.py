"""Text: whether a message is plainly the answer, and otherwise the name that it may hold."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .asides import find_aside, is_a_question, without_asides
from .number_words import with_digits
from .outcomes import Certainty, Reading
from .speech import content_words, is_turned_down, singular, without_courtesies
from .text import fold, words
from .vocabulary import glossary, has_own_words, own_phrases, pattern, phrases

_LONGEST_NAME = 8  # In words.
_LONGEST_INTRODUCTION = 10  # In words. Looking further back from each word would take quadratic time.
_LONGEST_SEARCHED = 2000  # In characters. A longer message is offered whole, with no search for a name.
_PARAGRAPH = 14  # From this many words, a statement is an answer however it begins.
_TOKEN = re.compile(r"[^\s,;!?\"“”]+|[,;!?]")
_QUOTED = re.compile(r"[\"“]([^\"“”]+)[\"”]")
# "72 not 70", "actually the 4th".
_CORRECTING = r"\d\S*,? <speech.negations> \W?\d|<speech.second_thoughts> (?:\w+ )?\W?\d"
# "I had to wait 2 hours" and "the wait was 40 minutes" take nothing back.
_A_DELAY = r"(?:<speech.determiners>|<speech.narration>|<text.prepositions>) (?:\w+ )?<text.delays>"
_ABBREVIATED = r"(?:<text.abbreviations>|\.\w|^\w)\.$"


class Token(NamedTuple):
    text: str
    folded: str
    start: int
    opens_a_sentence: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_a_word(self) -> bool:
        return self.text not in ",;!?.:-"

    @property
    def has_a_capital(self) -> bool:
        return self.text != self.text.lower()


Test = Callable[[Token], bool]


def read(text: str, wording: str, *, is_long: bool) -> list[Reading]:
    """Returns the message itself if it is plainly an answer, and otherwise any names before it."""
    wording, as_typed = fold(wording), Reading.fallback(text)
    asks_for_prose = own_phrases("wording.prose").occur_in(wording)
    if is_long or (asks_for_prose and not own_phrases("wording.only_a_name").occur_in(wording)):
        return [as_typed] if may_be_talk(text, wording) else [Reading(text)]
    if len(text) > _LONGEST_SEARCHED:
        return [as_typed]
    if is_plain(text, wording):
        return [Reading(text)]
    # "Hi, I'm Ana" holds a name, and "let me ask Ana" does not.
    names = names_in(text, wording) if find_aside(text) in ("", "question", "greeting") else []
    rest = set(content_words(without_asides(text)))
    names = [name for name in names if rest & set(words(fold(name))) and not _is_a_pronoun(name)]
    names = [name for name in names if name != text and not _is_turned_down(name, text)]
    likely = [text, *names] if names and _may_be_one_name(text) else names
    return [*(Reading(name, certainty=Certainty.LIKELY) for name in likely[:3]), as_typed]


def may_be_talk(text: str, wording: str = "") -> bool:
    """Returns whether it could be said to the interviewer: an aside, a question, a correction or an order."""
    folded = fold(text)
    if _is_a_yes_or_no(folded):
        return not own_phrases("wording.yes_or_no").start(wording)
    statements = [part for part in re.split(r"(?<=[.!?]) ", folded) if not is_a_question(part)]
    if is_a_paragraph(" ".join(statements)):
        return phrases("speech.opening_corrections").occur_in(" ".join(folded.split()[:5]))
    is_correcting = phrases("speech.clear_corrections").occur_in(folded) or corrects_a_figure(folded)
    # "*Anne" corrects a spelling.
    is_addressed = (
        pattern(r"^\*\w[^*]*$|<text.addressing>|^<text.verbs> <text.objects>").search(folded) is not None
    )
    has_a_question = len(" ".join(statements)) < len(folded)
    if own_phrases("wording.duration").occur_in(wording):
        text = own_phrases("text.durations").remove(folded)
    return bool(is_correcting or is_addressed or has_a_question or find_aside(text))


def corrects_a_figure(folded: str) -> bool:
    return pattern(_CORRECTING).search(pattern(_A_DELAY).sub(" ", folded)) is not None


def is_a_paragraph(text: str) -> bool:
    return len(text.split()) >= _PARAGRAPH


def is_plain(text: str, wording: str = "") -> bool:
    """Returns whether it is a name or a short phrase, with no sign of a sentence."""
    tokens = [token for token in _tokens(text) if token.is_a_word]
    if not words(text):
        return False
    if may_be_talk(text, wording) or _introduced(text) or _holds_another_value(text, wording):
        return False
    if _is_a_yes_or_no(fold(text)):
        return True
    is_titled = all(token.has_a_capital or _is(token, "name_links") for token in tokens[1:])
    # The "IT" of "IT manager" and the "US" of "US sales" are no pronouns.
    folded = fold(text if text.isupper() else re.sub(r"\b[A-Z]{2,}\b", "x", text))
    if len(tokens) > 1 and is_titled and any(token.has_a_capital for token in tokens[1:]):
        # "Will Smith" is a name, but "To Diego" and "I'm Diego" hold one.
        is_set_off = text[tokens[0].end] in ",.!" and _is_common(tokens[0])
        is_a_verb = _is(tokens[0], "verbs") and not _is(tokens[1], "name_links")  # "Head of Sales".
        is_led_in = is_set_off or is_a_verb or _is(tokens[0], "prepositions", "lead_ins")
        return not (is_led_in or own_phrases("text.pronouns").occur_in(folded))
    if len(tokens) > _LONGEST_NAME or any(token.opens_a_sentence for token in tokens[1:]):
        return False
    if own_phrases("text.pronouns", "text.sentence_words").occur_in(folded):
        return False
    if len(tokens) > 1 and _is(tokens[0], "prepositions", "verbs"):
        return False
    if not own_phrases("wording.name").occur_in(wording):
        return True
    whole = text[tokens[0].start : tokens[-1].end]
    return not any(_is(token, "prepositions") and not _is(token, "name_links") for token in tokens) or (
        whole in _runs_with_a_number(text, _tokens(text))
    )


def names_in(text: str, wording: str) -> list[str]:
    """Returns the parts of a sentence that could be the answer, the likeliest first."""
    tokens, asked = _tokens(text), set(map(singular, words(wording)))
    figures, proper = _runs_with_a_number(text, tokens), _proper_names(text, tokens, asked)
    if introduced := _introduced(text):
        return list(dict.fromkeys([*introduced, *(name for name in proper if name not in introduced[0])]))
    found = _QUOTED.findall(text)
    found += [*figures, *proper] if own_phrases("wording.figure").occur_in(wording) else proper
    is_by_position = all(text.startswith(name) and " " not in name for name in found)
    if is_by_position and (own_phrases("wording.name").occur_in(wording) or not wording):
        found += _unknown_words(text, tokens, asked)
    return list(dict.fromkeys([*found, *figures]))


def _tokens(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        opens = not tokens or tokens[-1].text in ".!?" or "\n" in text[tokens[-1].end : match.start()]
        word = match[0] if pattern(_ABBREVIATED).search(fold(match[0])) else match[0].rstrip(".:")
        tokens += [Token(word, fold(word), match.start(), opens)] if word else []
        tokens += [Token(".", ".", match.start() + len(word), False)] if word != match[0] else []
    return tokens


def _is(token: Token, *kinds: str) -> bool:
    return token.folded in own_phrases(*(f"text.{kind}" for kind in kinds))


def _is_common(token: Token) -> bool:
    kinds = ("pronouns", "sentence_words", "lead_ins", "prepositions", "articles", "verbs", "name_links")
    return _is(token, *kinds) or token.folded in phrases("speech.courtesies", "speech.second_thoughts")


def _holds_another_value(text: str, wording: str) -> bool:
    """Returns whether it has an amount, a measure, a date or an email that the question does not ask for."""
    measure = rf"\d ?(?:{glossary('units').pattern.pattern})"
    found = re.search(rf"[$€£]\d|\w@\w+\.|\d \w+ (?:19|20)\d\d|{measure}", fold(text))
    if found and found[0][-1].isalpha() and found[0] not in text:
        return False  # The M of "3M" is no metre.
    return bool(found and wording and not own_phrases("wording.value").occur_in(wording))


def _may_be_one_name(text: str) -> bool:
    """Returns whether only small words lack a capital, as in "Department for Work and Pensions"."""
    first, *others = _tokens(text)
    is_joined = all(token.has_a_capital or _is(token, "name_links", "name_joiners") for token in others)
    return (
        first.has_a_capital
        and is_joined
        and not _is(first, "pronouns", "sentence_words", "verbs", "prepositions", "lead_ins")
    )


def _is_turned_down(name: str, text: str) -> bool:
    before, _name, _after = text.partition(name)
    return is_turned_down(fold(before), "")


def _is_a_pronoun(name: str) -> bool:
    return fold(name) in own_phrases("text.pronouns")


def _is_a_yes_or_no(folded: str) -> bool:
    return without_courtesies(folded).strip(" .,!") in own_phrases("text.bare_replies")


def _introduced(text: str) -> list[str]:
    """Finds the name after "we are called", up to the end of its clause."""
    tokens = _tokens(text)
    for at in range(len(tokens)):
        said = " ".join(token.folded for token in tokens[max(at - _LONGEST_INTRODUCTION, 0) : at])
        is_longer = f"{said} {tokens[at].folded}".endswith(tuple(phrases("text.introductions").all))
        if pattern(r"<text.introductions>$").search(said) and (at > 1 or has_own_words()) and not is_longer:
            name: list[Token] = []
            for token in tokens[at:]:
                is_trailing = not token.has_a_capital and _is(token, "pronouns", "sentence_words")
                if not token.is_a_word or (name and is_trailing):
                    break
                name.append(token)
            return [text[run[0].start : run[-1].end] for run in [_trimmed(name)] if run]
    return []


def _proper_names(text: str, tokens: Sequence[Token], asked: set[str]) -> list[str]:
    def is_proper(token: Token) -> bool:
        is_by_position = token.opens_a_sentence and (_is_common(token) or singular(token.folded) in asked)
        is_pronoun = token.folded in own_phrases("text.always_capitalised")
        return token.has_a_capital and not (is_by_position or is_pronoun)

    def is_inside(token: Token) -> bool:
        return _is(token, "name_links") or token.text[0].isdecimal() or token.text in "-,"

    runs = list(_runs(tokens, is_proper, is_inside))
    # A word that opens a sentence has its capital anyway.
    runs.sort(key=lambda run: len(run) == 1 and run[0].opens_a_sentence)
    names = [text[run[0].start : run[-1].end] for run in runs]
    return [part for name in names for part in (name, name.partition(",")[0])]


def _runs_with_a_number(text: str, tokens: Sequence[Token]) -> list[str]:
    """Finds a time or a telephone number, as it was written."""

    def is_a_number(token: Token) -> bool:
        return re.search(r"\d", with_digits(token.folded)) is not None

    def belongs(token: Token) -> bool:
        is_a_half = token.folded in glossary("times.halves") and token.folded != "am"
        is_clock = is_a_half or token.folded in phrases("times.words", "times.oclock")
        return is_a_number(token) or is_clock or (token.folded == "am" and follows_a_number(token))

    def follows_a_number(token: Token) -> bool:
        return any(is_a_number(other) for other in tokens if 0 <= token.start - other.end <= 1)

    def is_inside(token: Token) -> bool:
        return token.folded in phrases("times.past", "times.to", "times.inside") or token.text == "-"

    runs = [run for run in _runs(tokens, belongs, is_inside) if any(map(is_a_number, run))]
    return [text[run[0].start : run[-1].end] for run in sorted(runs, key=len, reverse=True)]


def _unknown_words(text: str, tokens: Sequence[Token], asked: set[str]) -> list[str]:
    """Finds the stretches of words that are not everyday ones, for a name typed without capitals."""

    def is_unknown(token: Token) -> bool:
        return token.is_a_word and not _is_common(token) and singular(token.folded) not in asked

    runs = list(_runs(tokens, is_unknown, lambda token: token.folded in own_phrases("text.name_links")))
    before = {token.start: earlier for earlier, token in pairwise(tokens)}

    def follows_a_preposition(run: list[Token]) -> bool:
        return run[0].start in before and _is(before[run[0].start], "prepositions")

    if is_a_question(fold(text)):  # "Is there one in leeds?" names a place, and "is it raining?" does not.
        runs = list(filter(follows_a_preposition, runs))
    runs.sort(key=lambda run: (follows_a_preposition(run), run[0].start))
    return [text[run[0].start : run[-1].end] for run in reversed(runs) if len(run) <= _LONGEST_NAME]


def _runs(tokens: Sequence[Token], belongs: Test, is_inside: Test) -> Iterator[list[Token]]:
    """Yields each stretch of tokens that belong, with any that may stand only between two of those."""
    run: list[Token] = []
    waiting: list[Token] = []
    for token in tokens:
        if token.is_a_word and belongs(token):
            run, waiting = [*run, *waiting, token], []
        elif run and is_inside(token):
            waiting.append(token)
        elif run:
            yield run
            run, waiting = [], []
    if run:
        yield run


def _trimmed(name: list[Token]) -> list[Token]:
    while name and not name[-1].has_a_capital and _is_common(name[-1]):
        name = name[:-1]
    return name
