"""Finds the numbers in a text, whatever their separators and magnitudes, and writes them back."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from .locales import english_values, locale, number_marks
from .text import LETTER, fold
from .vocabulary import glossary, pattern, phrases

LIMIT = Decimal(10) ** 15

_DIGITS = re.compile(r"\d{1,3}(?:[ '_]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+|(?<!\S),\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}")
_FRACTION = re.compile(r" ([1-9])/([2-9]|1[06])(?![\d/])")


@dataclass(frozen=True)
class Numeral:
    value: Decimal
    start: int
    end: int
    # The magnitude that it ended with: 1000 in "10k". The other end of a range may share it.
    scale: int = 1
    # The other thing that it could mean: 1.2 for "1.200", two million for "2 mil".
    rival: Decimal | None = None
    grouped_by_dot: bool = False


class Unreadable(Exception):
    """Digits or magnitudes that make no definite number, such as "1,2,3" and "a few thousand"."""


def find_numerals(text: str, typed: str) -> list[Numeral]:
    """Returns the numbers in folded text whose number words are already digits."""
    found: list[Numeral] = []
    position = 0
    if pattern("<numbers.vague> ?<numbers.standalone>").search(text):
        raise Unreadable
    starts = {
        match.start() for find in (_DIGITS, pattern("<numbers.standalone>")) for match in find.finditer(text)
    }
    for start in sorted(starts):
        # The digit of "B2B" or "Q4" is part of a name.
        if start < position or re.fullmatch(LETTER, text[start - 1 : start]):
            continue
        numeral = _with_fraction(_read_numeral(text, start), text)
        if re.search(r"\d ?mil$", text[start : numeral.end]):
            numeral = _settle_mil(numeral, fold(typed))
        is_signed = pattern(r"(?:^|[ (:=])(?:-¤?|¤ ?-|<numbers.minus> ¤?)$").search(text[:start])
        if is_signed and not (found and not text[position:start].strip(" ¤-")):
            rival = numeral.rival and -numeral.rival
            numeral = replace(numeral, value=-numeral.value, rival=rival, start=is_signed.start())
        found.append(numeral)
        position = numeral.end
    return found


def simplest(number: float | Decimal) -> Any:
    """Returns the number as an int if it is whole, and otherwise as a float."""
    return int(number) if number == int(number) else float(number)


def plain(value: Decimal) -> str:
    """Returns the number with no grouping, exponent or trailing zeros."""
    return f"{value.normalize() + 0:f}"


def show_decimal(value: Decimal, *, grouped: bool = True, min_places: int = 0) -> str:
    """Returns the number as the language writes it. One with a fraction gets at least `min_places`."""
    if found := locale():
        from babel.numbers import format_decimal

        places = "." + "0" * min_places if min_places and value != int(value) else ""
        digits = str(found.decimal_formats[None].pattern).partition(".")[0] if grouped else "0"
        return format_decimal(Decimal(plain(value)), digits + places, found, decimal_quantization=False)
    whole, _point, places = f"{Decimal(plain(value)):{',' if grouped else ''}f}".partition(".")
    return f"{whole}.{places.ljust(min_places, '0')}" if places else whole


def without_doubt(text: str) -> str:
    """Adds a zero to "1.234", which could be read as a thousand or as one and a bit."""
    return re.sub(r"(?<![\d,.])[1-9]\d{0,2}\.\d{3}(?!\d)", r"\g<0>0", text)


def as_entered(value: Decimal, *, min_places: int = 0) -> str:
    """Returns the number in a form that reads back in any language: ungrouped, with no doubtful mark."""
    with english_values():
        text = without_doubt(show_decimal(value, grouped=False, min_places=min_places))
    return text.replace(".", ",") if number_marks()[0] == "," else text


def _with_fraction(numeral: Numeral, text: str) -> Numeral:
    part = _FRACTION.match(text, numeral.end)
    if not part or int(part[1]) >= int(part[2]):
        return numeral
    return replace(numeral, value=numeral.value + round(Decimal(part[1]) / int(part[2]), 4), end=part.end())


def _read_numeral(text: str, start: int) -> Numeral:
    """Reads "2 hundred and 50 thousand" or "1万5千" as one number."""
    first = _DIGITS.match(text, start)
    value, rival = _read_digits(first[0]) if first else (Decimal(1), None)
    terms, end, scale = [value], first.end() if first else start, 1
    has_a_dot, is_doubtful = bool(first and "." in first[0]), rival is not None and locale() is not None
    while magnitude := glossary("numbers.magnitudes").pattern.match(text, end + text.startswith(" ", end)):
        size = _size_of(magnitude)
        if rival is not None:
            terms, rival = [min(value, rival)], None
        terms, end, scale = _multiply(terms, size), magnitude.end(), size
        if terms[-1] >= LIMIT:
            break
        if (tail := re.match(r"[1-9](?![\d.,十百千万萬])", text[end:])) and magnitude[0] in "km万萬千":
            # "2k5" and "1万5" leave out the next magnitude down.
            return Numeral(sum(terms, Decimal(tail[0]) * size / 10), start, end + 1)
        if rest := _remainder(text, magnitude, size):
            terms.append(rest[0])
            end, scale = rest[1], 1
    total = sum(terms, Decimal(0))
    if is_doubtful and rival is None:  # "1,200 millones" is another amount in Spain than in Mexico.
        return Numeral(total, start, end, scale, total * 1000)
    return Numeral(total, start, end, scale, rival, grouped_by_dot=has_a_dot and rival is not None)


def _size_of(magnitude: re.Match[str]) -> int:
    return int(glossary("numbers.magnitudes").meanings[magnitude[0]])


def _multiply(terms: list[Decimal], size: int) -> list[Decimal]:
    """Applies a magnitude to every smaller term before it: 200 and 50 in "two hundred and fifty thousand"."""
    *kept, taken = terms
    while kept and kept[-1] < size:
        taken += kept.pop()
    return [*kept, taken * size]


def _remainder(text: str, magnitude: re.Match[str], size: int) -> tuple[Decimal, int] | None:
    """Returns the smaller number that continues one after its magnitude, and where that ends."""
    if size == 12 or re.fullmatch(rf"{LETTER}{{1,2}}", magnitude[0]):  # "5k 300" is two numbers.
        return None
    joiner = pattern(" ?(?:<numbers.and> )?").match(text, magnitude.end())
    assert joiner is not None
    digits = re.compile(r"\d{1,7}(?![.,]?\d)|0\.\d+").match(text, joiner.end())
    end = digits.end() if digits else magnitude.end()
    following = glossary("numbers.magnitudes").pattern.match(text, end + text.startswith(" ", end))
    next_size = _size_of(following) if following else 1
    if not digits:
        # The 百 of "千百" is a term of its own.
        return (Decimal(1), end) if following and next_size < size else None
    number = Decimal(digits[0])
    if number >= size or next_size == size or (next_size < size <= number * next_size):
        return None
    return number, end


def _read_digits(digits: str) -> tuple[Decimal, Decimal | None]:
    """Returns the value, and the rival value when a lone mark could be either kind of separator."""
    digits = re.sub(r"[ '_]", "", digits)
    if len(digits) > 40:
        raise Unreadable
    if digits.isdigit():
        return Decimal(digits), None
    as_commas = digits.replace(".", ",")
    if not ("." in digits and "," in digits) and _GROUPED.fullmatch(as_commas):
        return _read_grouped(digits)
    whole, _comma, places = as_commas.rpartition(",")
    point = digits[len(whole)]
    if "," in whole and (point in digits[: len(whole)] or not _GROUPED.fullmatch(whole)):
        raise Unreadable
    return Decimal(f"{whole.replace(',', '')}.{places}"), None


def _read_grouped(digits: str) -> tuple[Decimal, Decimal | None]:
    """Reads "1.200" or "1,200". It is sure only with the mark that groups thousands in the language."""
    marks, whole = re.findall("[.,]", digits), Decimal(re.sub("[.,]", "", digits))
    decimal_mark, group_mark = number_marks()
    if len(marks) > 1 or marks[0] == group_mark:
        return whole, None
    fraction = Decimal(digits.replace(",", "."))
    return (fraction, whole) if locale() and marks[0] == decimal_mark else (whole, fraction)


def _settle_mil(numeral: Numeral, typed: str) -> Numeral:
    """Reads "mil", which is a thousand in Spanish and Portuguese, and a million in English."""
    if phrases("numbers.mil_is_a_thousand").occur_in(typed):
        return numeral
    return replace(numeral, value=numeral.value * 1000, scale=10**6, rival=numeral.value)
