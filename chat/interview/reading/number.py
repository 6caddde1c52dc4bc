"""A single number."""

import re
from collections.abc import Callable
from decimal import Decimal

from django.utils.translation import gettext as _

from .no_value import says_nothing
from .number_words import with_digits
from .numerals import LIMIT, Numeral, Unreadable, find_numerals, show_decimal
from .outcomes import Unclear, Value
from .quantities import find_quantities, opens_a_range
from .speech import HEDGES, ask_instead, ask_which, either
from .text import fold

# "3rd", "100s", "10^3", "half of 10" and "me and 2 others" hold a number that is not the answer.
_NOT_A_COUNT = re.compile(
    r"\d'?(?:st|nd|rd|th|s)\b|\^|⁄|\b0x|\de[+-]?\d|\b(?:half|twice|double|third)\b"
    r"|\b(?:me|myself) (?:and|plus|\+) \d|(?:and|plus|\+) (?:me|myself)\b"
)


def read(text: str) -> Value | Unclear:
    folded = fold(text)
    if says_nothing(folded):
        return Value(0)
    folded = re.sub(r"[$€£¥₹]", "¤", with_digits(HEDGES.remove(folded)))
    try:
        numerals = [] if _NOT_A_COUNT.search(folded) else find_numerals(folded)
    except Unreadable:
        numerals = []
    quantities = find_quantities(folded, numerals)
    if not quantities:
        return Unclear("no_number", _("What number should I put? A rough one is fine."))
    if doubt := ask_about_reading(numerals, show):
        return doubt
    quantity = quantities[0]
    if len(quantities) > 1:
        return ask_which([show(end) for each in quantities for end in each.ends])
    if quantity.negated:
        return ask_instead(show(quantity.ends[0]))
    if not quantity.is_exact or opens_a_range(folded, quantity):
        question = _("That is a range, and I need one number. Which is closest: %(ends)s, or another?")
        return Unclear("range", question % {"ends": ", ".join(map(show, quantity.ends))})
    number = quantity.ends[0]
    return Value(int(number) if number == int(number) else float(number))


def show(value: float | Decimal) -> str:
    # Grouping would make the year 2027 read "2,027".
    number = Decimal(str(value))
    return show_decimal(number, grouped=abs(number) >= 10_000)


def ask_about_reading(numerals: list[Numeral], write: Callable[[Decimal], str]) -> Unclear | None:
    """The question to ask when one of the numbers is absurd, or can be read in two ways."""
    for numeral in numerals:
        if abs(numeral.value) >= LIMIT:
            return Unclear("too_large", _("That is a very large number. Could you check it?"))
        if numeral.rival is not None:
            readings = either([write(numeral.value), write(numeral.rival)])
            cause = "separator" if numeral.grouped_by_dot else "magnitude"
            return Unclear(cause, _("Is that %(readings)s?") % {"readings": readings})
    return None
