"""Rewrites number words as digits. Magnitudes stay words: "two hundred" becomes "2 hundred"."""

import re
from functools import lru_cache

from .text import LETTER, words
from .vocabulary import cache_by_language, glossary, has_own_words, phrases, rewrite, vocabulary_language

_LANGUAGES = ("en", "es", "fr", "de", "pt", "it", "nl")  # Those that text2num knows.
_TOKEN = re.compile(rf"{LETTER}+")


@cache_by_language
def with_digits(folded: str) -> str:
    text = _add_up(rewrite("numbers.rewrites", folded))
    text = max((_in_digits(text, language) for language in _languages(text)), key=lambda result: result[1])[0]
    return rewrite("numbers.idioms", text)


def _languages(text: str) -> tuple[str, ...]:
    """Returns the languages whose number words the text may have."""
    if has_own_words():
        return tuple(language for language in (vocabulary_language(), "en") if language in _LANGUAGES)
    # Beside digits, a foreign number word is nearly always some other word.
    return ("en",) if re.search(r"\d", text) else _LANGUAGES


def _add_up(text: str) -> str:
    """Reads the languages that text2num lacks, whose numbers add up from left to right."""
    result, position, total = "", 0, 0
    for digits, match in glossary("numbers.values").find(text):
        between = text[position : match.start()]
        is_joined = between.strip() in phrases("numbers.adds")
        is_tens_after_ones = is_joined and 0 < total % 100 < 10 and re.fullmatch("[2-9]0", digits)
        follows = is_joined or (between == " " and not has_own_words())
        if is_tens_after_ones or (follows and total and total % 10 ** len(digits) == 0):
            result, total = result.removesuffix(str(total)), total + int(digits)
        else:
            result, total = result + between, int(digits)
        result, position = _followed_by(result, str(total)), match.end()
    return result + text[position:]


def _in_digits(text: str, language: str) -> tuple[str, int]:
    """Returns the text with one language's numbers as digits, and how many letters that explained."""
    tokens = list(_TOKEN.finditer(text))
    result, position, explained = "", 0, 0
    for index, token in enumerate(tokens):
        if token.start() < position or _value(token[0], language) is None or _is_magnitude(token[0]):
            continue
        end, value = token.end(), _value(token[0], language)
        for later in tokens[index + 1 : index + 6]:
            phrase = text[token.start() : later.end()]
            if _is_magnitude(later[0]) or not re.fullmatch(rf"(?:{LETTER}|[ -])+", phrase):
                break
            if _value(later[0], language) is not None and (longer := _value(phrase, language)) is not None:
                end, value = later.end(), longer
        if not _is_ordinary_word(text, token.start(), end):
            result = _followed_by(result + text[position : token.start()], str(value))
            position, explained = end, explained + end - token.start()
            # "twenty-five-thousand" is not a range.
            if text[end : end + 1] == "-" and glossary("numbers.magnitudes").start(text[end + 1 :]):
                position += 1
    return result + text[position:], explained


def _followed_by(text: str, digits: str) -> str:
    """Appends a number, so that "3 cent" does not become the "3 100" that is three thousand one hundred."""
    would_group = has_own_words() and len(digits) == 3 and re.search(r"\d $", text)
    return f"{text}; {digits}" if would_group else text + digits


def _is_magnitude(word: str) -> bool:
    return word in glossary("numbers.magnitudes") or word in phrases("numbers.not_numbers")


def _is_ordinary_word(text: str, start: int, end: int) -> bool:
    """Returns whether it is an article, or a number in one language and an everyday word in another."""
    word, after = text[start:end], text[end:].lstrip(" -")
    is_counting = any(glossary(name).start(after) for name in ("numbers.magnitudes", "money.currencies"))
    ordinary = phrases("numbers.articles" if has_own_words() else "numbers.false_friends")
    return word in ordinary and not is_counting and words(text) != [word]


@lru_cache(maxsize=4096)
def _value(phrase: str, language: str) -> int | None:
    from text_to_num import text2num  # type: ignore[import-untyped]

    try:
        return int(text2num(phrase, language)) if len(phrase) <= 60 else None
    except ValueError:
        return None
