"""A single number."""

import re
from collections.abc import Iterator
from decimal import Decimal

from django.utils.translation import gettext as _

from . import units
from .fractions import find_fractions
from .no_value import says_nothing
from .number_words import with_digits
from .numerals import LIMIT, show_decimal, simplest
from .outcomes import Found, Reading, Unclear
from .quantities import Quantity, find_quantities
from .speech import without_courtesies
from .text import EDGE, fold, words
from .vocabulary import glossary, pattern, phrases


def read(text: str, wording: str = "", unit: str = "", *, whole: bool = False) -> Found:
    """Finds each number. One in another unit than the question's is also offered in the question's."""
    folded = fold(text)
    if says_nothing(folded):
        return [Reading(0)]
    if " ".join(words(without_courtesies(folded))) in phrases("options.alone") and not unit:
        return [Reading(1)]
    if unit:  # Taken out first, or "5 m" would be five million.
        folded = re.sub(rf"{EDGE}{re.escape(fold(unit))}{EDGE}", " ", folded)
    folded = re.sub(r"[$€£¥₹]", "¤", with_digits(folded))
    quantities = find_quantities(folded, text)
    if any(abs(end) >= LIMIT for quantity in quantities for end in quantity.ends):
        return too_large()
    asks_an_age = not unit and phrases("wording.age").occur_in(fold(wording))
    wanted = units.unit_in(unit or wording) or ("year" if asks_an_age else "")
    readings = [one for quantity in quantities for one in _readings(quantity, folded, wanted, unit, whole)]
    if fractions := list(find_fractions(folded, wording)):
        likelier = [
            Reading.at(simplest(value), folded, start, end, is_sure=False) for value, start, end in fractions
        ]
        return [*likelier, *(Reading.fallback(one.value) for one in readings[:2])]
    article = phrases("numbers.articles").pattern.search(folded)
    if article and not (readings or phrases("numbers.vague").occur_in(folded)):
        return [Reading.at(1, folded, *article.span(), is_sure=False)]  # "Una hija".
    return readings or Unclear("no_number", _("What number should I put? A rough one is fine."))


def show(value: float | Decimal) -> str:
    # Grouping would make the year 2027 read "2,027".
    number = Decimal(str(value))
    return show_decimal(number, grouped=abs(number) >= 10_000)


def too_large() -> Unclear:
    return Unclear("too_large", _("That is a very large number. Could you check it?"))


def _readings(quantity: Quantity, text: str, wanted: str, unit: str, whole: bool) -> Iterator[Reading]:
    def reading(
        number: Decimal, end: int = quantity.end, *, is_sure: bool = False, label: str = ""
    ) -> Reading:
        return Reading.at(simplest(number), text, quantity.start, end, is_sure=is_sure, label=label)

    rivals = [numeral.rival for numeral in quantity.numerals if numeral.rival is not None]
    if rivals or not quantity.is_exact:
        yield from map(reading, [*quantity.ends, *rivals])
        return
    [number] = quantity.ends
    named = glossary("units").pattern.match(text, quantity.end + text.startswith(" ", quantity.end))
    given = glossary("units").meanings[named[0]] if named else ""
    if named and given == wanted:
        yield reading(number, named.end(), is_sure=True)
    elif named and (converted := units.convert(number, given, wanted)) is not None:
        converted = round(converted, 0 if whole else 1)
        in_own_unit = f"{show(converted)} {unit}".strip()
        yield reading(converted, named.end(), label=f"{in_own_unit} ({show(number)} {named[0]})")
        yield Reading.fallback(reading(number).value)
    else:
        if pattern("<numbers.and_me>").search(text):
            yield reading(number + 1)
        # Where there is a unit, the "m" of "6m" and the "k" of "70k" may be one.
        is_scaled = wanted and re.search(r"\d ?[km]$", text[: quantity.end])
        yield reading(number, is_sure=not (is_scaled or pattern("<numbers.and_me>").search(text)))
