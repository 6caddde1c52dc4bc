"""Recognises what people say in place of an answer: a greeting, a question about the interview."""

import re

from .speech import content_words, first_clause, last_clause
from .text import fold, words
from .vocabulary import glossary, own_phrases, phrases

_LONGEST = 16  # In words. A longer message is taken to be about the question.
# These have everyday meanings too, so they count only beside this many other words. The other kinds count
# when they are the whole message, or are in a question.
_ONLY_ALONE = {"greeting": 1, "acknowledgement": 0, "back": 0, "stop": 0, "help": 0, "keep": 1, "wait": 3}
# A phrase of several words is less likely to be there by chance, so it may have more beside it.
_BESIDE_A_PHRASE = {"back": 2, "stop": 3, "help": 2, "person": 3, "erase": 2}
_ALSO_NOUNS = {"greeting", "back", "wait"}  # "This morning", "my back", "the wait".


def find_aside(text: str) -> str:
    """Returns the key in the vocabulary's `asides`, or "question" for any other question, or nothing."""
    folded = fold(text)
    if len(words(folded)) > _LONGEST:
        return ""
    known = glossary("asides")
    rest = [word for word in content_words(known.remove(folded)) if word != "?"]
    rest = [word for word in rest if word not in own_phrases("text.pronouns", "text.sentence_words")]
    found = sorted(known.find(folded), key=lambda pair: (pair[0] in _ONLY_ALONE, -len(pair[1][0])))
    for kind, match in found:
        if not is_a_question(folded) and _is_told_of(kind, match):
            continue
        allowed = _ONLY_ALONE.get(kind, 0)
        if " " in match[0]:
            allowed = _BESIDE_A_PHRASE.get(kind, allowed)
        elif kind == "greeting" and match.start():  # "Pain in the morning".
            allowed = 0
        if len(rest) <= allowed or (kind not in _ONLY_ALONE and is_a_question(folded)):
            return kind
    return "question" if is_a_question(folded) else ""


def without_asides(text: str) -> str:
    return glossary("asides").remove(fold(text))


def is_a_question(folded: str) -> bool:
    return folded.rstrip(" !").endswith("?") or phrases("speech.question_openers").start(folded.lstrip("¿"))


def _is_told_of(kind: str, match: re.Match[str]) -> bool:
    """Returns whether the phrase is part of an account, as in "a long wait" and "they had to cancel"."""
    if kind == "wait" and match[0] not in own_phrases("text.delays", "text.durations"):
        return False  # "Baby crying hang on".
    before, after = last_clause(match.string[: match.start()]), first_clause(match.string[match.end() :])
    signs = own_phrases("speech.narration").pattern.finditer(before + match[0] + after)
    if any(sign.start() < len(before) or sign.end() > len(before + match[0]) for sign in signs):
        return True
    if " " not in match[0] and "".join(words(before)[-1:]) in own_phrases("speech.determiners"):
        return kind in _ALSO_NOUNS
    # A request to wait opens its clause, but for such words as "just give me".
    lead_ins = own_phrases(
        "text.pronouns", "text.sentence_words", "speech.second_thoughts", "speech.requests"
    )
    return kind == "wait" and bool(content_words(lead_ins.remove(without_asides(before))))
