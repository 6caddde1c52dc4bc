"""Finds the quotations in a model's sentences, and says whether a quote was really said."""

import re
from collections.abc import Callable, Collection

from chat.interview.interviewer.quotes import pattern_for
from chat.interview.reading.text import WORD

_MARKS = "\"＂“”„‟«»‹›「」『』'‘’‚ \n"
_PUNCTUATION = ".,;:!?…。、"
_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"  # Thai, Japanese and Chinese, which have no spaces between words.
_IN_A_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_PARAGRAPH_END = r"(?=\n[ \t]*\n|\Z)"
# One that is never closed runs to the end of its paragraph.
_QUOTATION = re.compile(
    "|".join(
        [
            r"^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)*>(.*(?:\n[ \t]*\S.*)*)",  # Markdown's block quote.
            # A mark after a digit opens nothing, as in 40" screen.
            rf"(?<!\d)[\"＂”]({_IN_A_PARAGRAPH}+?)(?:[\"＂”]|{_PARAGRAPH_END})",
            rf"[“„‟]({_IN_A_PARAGRAPH}+?)(?:[”“\"]|{_PARAGRAPH_END})",
            rf"[«»‹›「『]({_IN_A_PARAGRAPH}+?)(?:[»«›‹」』]|{_PARAGRAPH_END})",
            # A single mark is also an apostrophe, so it must be closed, and soon.
            rf"(?<![^\W_{_UNSPACED}])['‘‚]({_IN_A_PARAGRAPH}{{1,1000}}?)['’‘](?![^\W_])",
        ]
    ),
    re.MULTILINE,
)
_UNIT = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:['’][^\W_{_UNSPACED}]+)*")


def quotations_in(text: str) -> list[str]:
    """Returns what stands in quotation marks or a block quote, which a reader takes for a person's words."""
    return list(map(_inside, _QUOTATION.finditer(text)))


def replace_quotations(text: str, replacement: Callable[[str, str], str]) -> str:
    """Replaces each quotation. `replacement` is given it with its marks, and then without."""
    return _QUOTATION.sub(lambda found: replacement(found[0], _inside(found)), text)


def without_quotation_marks(text: str) -> str:
    return replace_quotations(text, lambda whole, inside: inside)


def as_said(quote: str, texts: Collection[str]) -> str:
    """Returns the quote as one of the texts has it, in whole words, or "" if none does.

    Case, spacing, the style of dashes and quotation marks, and the punctuation at its ends may differ.
    """
    quote = quote.strip(_MARKS)
    if quote in texts:  # Most quotes of short answers, and it spares compiling a pattern.
        return quote
    longest = max(WORD.findall(quote.casefold()), key=len, default="")
    likely = [text for text in texts if longest and longest in text.casefold()]  # A pattern is far slower.
    for words in dict.fromkeys([quote, quote.strip(_MARKS + _PUNCTUATION)]) if likely else ():
        if found := next(filter(None, map(pattern_for(words).search, likely)), None):
            return found[0]
    return ""


def count_words(text: str) -> int:
    """Returns how many words it has. In a script with no spaces, each character counts as one."""
    return len(_UNIT.findall(text))


def _inside(quotation: re.Match[str]) -> str:
    return next(group for group in quotation.groups() if group is not None)
