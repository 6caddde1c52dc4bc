"""An amount of money, a range, or an open bound. Periods such as "a month" are left alone."""

import re
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from .currencies import ASKED, SHARED, distinct, mark_currencies, sign
from .no_value import says_nothing
from .number import ask_about_reading
from .number_words import with_digits
from .numerals import Numeral, Unreadable, find_numerals, plain, show_decimal
from .outcomes import Unclear, Value
from .quantities import Quantity, find_quantities, opens_a_range
from .speech import HEDGES, Mention, ask_instead, ask_which, either
from .text import LETTER, Phrases, fold, words

Money = dict[str, str | None]

_NOT_MONEY = Phrases("""
    %|percent|per cent|pct|prozent|por ciento|por cento|pour cent|figure|figures|digits|x|times|day|days
    week|weeks|month|months|year|years|hours|meses|mois|monate|monaten|people|employees|users|customers
    clients|clicks|leads|impressions|views|campaigns|cent|cents|pence|btc|bitcoin|eth|个月|ヶ月|か月|月
""")
# What may follow a small bare number that is money. Any other word may be a thing counted, or a magnitude.
_AFTER_MONEY = Phrases("""
    a|an|per|each|every|monthly|weekly|daily|yearly|or|and|to|max|tops|min|plus|ish|maybe|at|for|i|is|but
    not|no|actually|sorry|please|thanks|right|so|al|por|par|pro|im|bis|y|e|et|und|в
""")
_SUFFIXES = re.compile(r"(?<=[\dk])(?:ish|pm|pcm|pa|mo)\b|(?<=\d)[.,/]-(?!\d)")
_ARITHMETIC = re.compile(
    r"\^|⁄|\b(?:half|twice|double|triple|third|not much \w+ than)\b|\b(?:more|less|extra) than (?:last|we)"
)
_UNIT_PRICE = re.compile(r"\b(?:each|apiece)\W*$|(?:\bper |\ba |/)(?:click|impression|view)\b")
_NO_SPEND = re.compile(
    r"no (?:budget|money)|free|(?:we |were |i |im )?(?:(?:dont|do not|not|arent) spend(?:ing)? anything"
    r"|spend(?:ing)? nothing)(?: yet| right now| at the moment)?"
)
_COMMA_IS_DECIMAL = {"EUR", "BRL", "TRY", "IDR", "VND", "ARS", "COP", "CLP", "DKK", "RON"}
_SPANISH_OR_PORTUGUESE = re.compile(r"pesos|reais|r\$|dolares|soles|euros|€|mxn|cop|brl|\b[a-z]{3,} mil\b")


def read(text: str, expected: str = "") -> Value | Unclear:
    """With the `expected` currency CAD, "$" means CAD."""
    folded = fold(text)
    if says_nothing(folded) or _NO_SPEND.fullmatch(" ".join(words(folded))):
        return Value({"amount": "0", "currency": None})
    marked, currencies = mark_currencies(_prepared(folded), text)
    try:
        numerals = find_numerals(marked, mil_is_thousand=bool(_SPANISH_OR_PORTUGUESE.search(folded)))
    except Unreadable:
        numerals = []
    quantities = find_quantities(marked, numerals, lambda numeral: _is_aside(numeral, numerals, marked))
    if not quantities or _ARITHMETIC.search(marked) or opens_a_range(marked, quantities[0]):
        return Unclear("no_amount", _("Roughly how much money is that? A figure or a range is fine."))
    if len(quantities) > 1:
        return ask_which([show(_stored(each, _assumed(_beside(each, currencies)))) for each in quantities])

    quantity = quantities[0]
    named = distinct([mention.value for mention in currencies])
    if len(named) > 1 and len(numerals) > len(set(quantity.ends)):
        named = _beside(quantity, currencies) or named
    if expected and all(expected in SHARED.get(name, [name]) for name in named):
        named = [expected]
    if doubt := _ask_about_currency(named, quantity):
        return doubt
    currency = _assumed(named)
    own = [
        _settle_dot(one, currency, folded) for one in numerals if quantity.start <= one.start < quantity.end
    ]
    doubt = ask_about_reading(own, lambda amount: _show_amount(amount, currency))
    return doubt or _ask_about_amount(quantity, currency, marked) or Value(_stored(quantity, currency))


def show(value: Money) -> str:
    shown = {
        key: _show_amount(Decimal(amount), value.get("currency"))
        for key in ("amount", "min", "max")
        if (amount := value.get(key)) is not None
    }
    if "amount" in shown:
        return shown["amount"]
    if len(shown) == 2:
        return "–".join(shown.values())
    return (_("Over %(min)s") if "min" in shown else _("Under %(max)s")) % shown


def _prepared(folded: str) -> str:
    text = _SUFFIXES.sub(" ", with_digits(HEDGES.remove(folded)))
    if re.search(r"₹|\b(?:rs|inr|rupees)", text):
        text = re.sub(r"(?<=\d) ?l\b", " lakh", text)
    return text


def _is_aside(numeral: Numeral, numerals: list[Numeral], text: str) -> bool:
    """Whether a number is something other than money: a percentage, a year, a count of things."""
    before, after = text[: numeral.start], text[numeral.end :]
    if _is_marked(numeral, text):
        return False
    if _NOT_MONEY.start(after.lstrip(" -")) and not (numeral.value >= 100 and re.match(r" month\b", after)):
        return True
    if re.match(LETTER, after):
        return True
    if numeral.scale > 1:
        return False
    if 1990 <= numeral.value <= 2100 and re.search(r"\b(?:in|for|since|during|by|q\d) $", before):
        return True
    if numeral.value < 100 and re.search(r"\b(?:team|staff|company) of $", before):
        return True
    counts = re.match(rf" {LETTER}", after) is not None and not _AFTER_MONEY.start(after.lstrip())
    return counts and (0 < numeral.value < 100 or any(_is_marked(other, text) for other in numerals))


def _is_marked(numeral: Numeral, text: str) -> bool:
    signed = text[: numeral.start].endswith(("¤", "¤ ")) and not re.match(LETTER, text[numeral.end :])
    return signed or text[numeral.end :].startswith(("¤", " ¤", " de ¤"))


def _beside(quantity: Quantity, currencies: list[Mention[str]]) -> list[str]:
    return distinct([one.value for one in currencies if quantity.start - 2 <= one.start <= quantity.end + 1])


def _assumed(named: list[str]) -> str | None:
    return SHARED.get(named[0], named)[0] if named and named[0] not in ASKED else None


def _settle_dot(numeral: Numeral, currency: str | None, folded: str) -> Numeral:
    """The dot of "1.500" groups thousands where the currency, or the language, writes them so."""
    from babel.numbers import get_currency_precision

    if not numeral.grouped_by_dot or currency is None or get_currency_precision(currency) > 2:
        return numeral
    unsure = currency not in _COMMA_IS_DECIMAL and re.search(r"[$£]", folded)
    return numeral if unsure else replace(numeral, rival=None)


def _ask_about_currency(named: list[str], quantity: Quantity) -> Unclear | None:
    if len(named) > 1:
        codes = either([SHARED.get(name, [name])[0] for name in named])
        return Unclear("several_values", _("Which currency is that in, %(codes)s?") % {"codes": codes})
    if named and named[0] in ASKED:
        likely = SHARED[named[0]]
        question = _("Is that in %(codes)s? Please give the amount with its code, such as %(sample)s.")
        sample = f"{show(_stored(quantity, None))} {likely[0]}"
        return Unclear("currency", question % {"codes": either(likely), "sample": sample})
    return None


def _ask_about_amount(quantity: Quantity, currency: str | None, text: str) -> Unclear | None:
    shown = show(_stored(quantity, currency))
    low, high = quantity.ends[0], quantity.ends[-1]
    if quantity.negated:
        return ask_instead(shown)
    if min(low, high) < 0:
        question = _("That reads as a negative amount. Did you mean %(amount)s?")
        return Unclear("negative", question % {"amount": _show_amount(abs(min(low, high)), currency)})
    if low > high:
        question = _("%(range)s runs from high to low. What are the lowest and highest amounts?")
        return Unclear("range", question % {"range": shown})
    # "5 to 10,000" may leave out the first "thousand". "$5–$10,000" and "5–10,000" are how ranges are shown.
    if 0 < low * 1000 <= high < low * 10_000 and re.search(
        r" (?:to|and) ", text[quantity.start : quantity.end]
    ):
        readings = either([_show_amount(low, currency), _show_amount(low * 1000, currency)])
        return Unclear("magnitude", _("Does that start at %(readings)s?") % {"readings": readings})
    if _UNIT_PRICE.search(text, quantity.end):
        return Unclear("no_amount", _("At %(amount)s each, how much is that in all?") % {"amount": shown})
    if currency in ("USD", "GBP") and re.fullmatch(r"\d{1,3},00", text[quantity.start : quantity.end]):
        readings = either([shown, _show_amount(low * 1000, currency)])
        return Unclear("separator", _("Is that %(readings)s?") % {"readings": readings})
    return None


def _stored(quantity: Quantity, currency: str | None) -> Money:
    low, high = (None if end is None else plain(end) for end in (quantity.low, quantity.high))
    if quantity.is_exact:
        return {"amount": low, "currency": currency}
    return {"min": low, "max": high, "currency": currency}


def _show_amount(amount: Decimal, currency: str | None) -> str:
    return (sign(currency) if currency else "") + show_decimal(amount, min_places=2)
