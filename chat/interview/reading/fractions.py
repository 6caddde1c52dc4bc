"""Finds fractions: "tres cuartos", "3/4", "fünf und ein Viertel"."""

from collections.abc import Iterator
from decimal import Decimal

from .speech import Mention, singular
from .text import fold, words
from .vocabulary import glossary, pattern

_COUNT = r"(?:(?<![\d.,/])(\d{1,6})|<numbers.articles>)"
_WHOLE = r"(?:(?<![\d.,/])(\d{1,9}) <numbers.and_a_fraction> )?"
_DECIMAL = r"(?<![\d.,/])(\d{1,9}) <numbers.before_decimals> (\d{1,3})\W*$"
_FRACTION = (
    rf"{_WHOLE}(?:(?:{_COUNT}[ -])?(<numbers.denominators>)"
    rf"|{_COUNT} ?<numbers.over> ?([1-9]\d{{0,3}})(?![\d/]))"
)


def find_fractions(text: str, wording: str) -> Iterator[Mention[Decimal]]:
    """Reads text that has digits for number words. A word of the question, as "cuartos" may be, is none."""
    asked = set(map(singular, words(fold(wording))))
    for match in pattern(_DECIMAL).finditer(text):
        yield Mention(Decimal(f"{match[1]}.{match[2]}"), *match.span())
    for match in pattern(_FRACTION).finditer(text):
        whole, count, part, top, bottom = match.groups()
        if not (part and singular(part) in asked):
            size = int(bottom or glossary("numbers.denominators").meanings[part])
            yield Mention(int(whole or 0) + round(Decimal(count or top or 1) / size, 4), *match.span())
