"""An amount of money, a range, or an open bound."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from .currencies import ASKED, SHARED, distinct, mark_currencies, sign
from .locales import locale, number_marks
from .no_value import says_nothing
from .number import too_large
from .number_words import with_digits
from .numerals import LIMIT, as_entered, plain, show_decimal
from .outcomes import Certainty, Found, Reading, Unclear
from .quantities import Quantity, find_quantities
from .speech import Mention, first_clause, last_clause
from .text import LETTER, blank, fold, words
from .units import TIMES_A_YEAR
from .vocabulary import glossary, pattern, phrases, rewrite

Money = dict[str, str | None]

_COMMA_IS_DECIMAL = {"EUR", "BRL", "TRY", "IDR", "VND", "ARS", "COP", "CLP", "DKK", "RON"}


def read(text: str, currency: str = "", period: str = "") -> Found:
    """Finds each amount. With the `currency` CAD, "$" means CAD. One for another `period` is converted."""
    folded = fold(text)
    if says_nothing(folded) or " ".join(words(folded)) in phrases("money.free"):
        certainty = (
            Certainty.SURE if says_nothing(folded) else Certainty.LIKELY
        )  # "No budget" may be no limit.
        return [Reading({"amount": "0", "currency": None}, certainty=certainty)]
    folded = re.sub(r"(?<=\d)[.,/]-(?!\d)", " ", rewrite("money.rewrites", with_digits(folded)))
    marked, currencies = mark_currencies(folded, text)
    quantities = [one for one in find_quantities(marked, text) if _may_be_money(one, marked)]
    if any(abs(end) >= LIMIT for quantity in quantities for end in quantity.ends):
        return too_large()
    has_signs = any(_is_signed(quantity, marked) for quantity in quantities)
    readings: list[Reading] = []
    for quantity in quantities:
        named = _currencies_of(quantity, currencies, is_alone=len(quantities) == 1)
        if currency and all(currency in SHARED.get(name, [name]) for name in named):
            named = [currency]
        if not has_signs or _is_signed(quantity, marked):
            readings += _readings(quantity, marked, named, period)
        elif max(quantity.ends) >= 100 or quantity.numerals[-1].scale > 1:
            readings += _readings(replace(quantity, is_sure=False), marked, named, period)
    return readings or Unclear("no_amount", _("Roughly how much money is that? A figure or a range is fine."))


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


def show_for_period(value: Money, period: str) -> str:
    """Returns the amount with its period, if it has one: "$900 a month"."""
    wordings = {
        "hour": _("%(amount)s an hour"),
        "day": _("%(amount)s a day"),
        "week": _("%(amount)s a week"),
        "fortnight": _("%(amount)s a fortnight"),
        "month": _("%(amount)s a month"),
        "quarter": _("%(amount)s a quarter"),
        "year": _("%(amount)s a year"),
    }
    return wordings.get(period, "%(amount)s") % {"amount": show(value)}


def in_signs(value: Money) -> str:
    """Returns the value without words, so that it reads back in any language: "≥ 1200,50 EUR"."""
    ends = {
        key: as_entered(Decimal(amount), min_places=2)
        for key in ("amount", "min", "max")
        if (amount := value.get(key)) is not None
    }
    bound = "" if len(ends) == 2 or "amount" in ends else "≥" if "min" in ends else "≤"
    return f"{bound} {'–'.join(ends.values())} {value.get('currency') or ''}".strip()


def periods_in(folded: str) -> list[Mention[str]]:
    """Finds "monthly", "a month" and the like."""
    found = [Mention(period, *match.span()) for period, match in glossary("money.periods").find(folded)]
    for unit, match in glossary("units").find(folded):
        per = pattern("(?:<money.per>|/) ?$").search(folded[: match.start()])
        if unit in TIMES_A_YEAR or unit == "hour":
            is_bare = re.search(r"[\dk¤] $", folded[: match.start()]) and not match[0].endswith("s")
            found += (
                [Mention(unit, per.start() if per else match.start(), match.end())] if per or is_bare else []
            )
    return sorted(found, key=lambda mention: (mention.start, -mention.end))


def period_in_words(period: str) -> str:
    names = {"hour": _("an hour"), "day": _("a day"), "week": _("a week"), "fortnight": _("a fortnight")}
    return {**names, "month": _("a month"), "quarter": _("a quarter"), "year": _("a year")}.get(period, "")


def _show_amount(amount: Decimal, currency: str | None) -> str:
    number, found = show_decimal(amount, min_places=2), locale()
    if not (currency and found):
        return (sign(currency) if currency else "") + number

    from babel.numbers import format_currency

    # Babel would round to the currency's own places, so it only puts the sign around the number.
    layout = re.sub(r"[#,]*0\.0+", "0", found.currency_formats["standard"].pattern)
    return format_currency(0, currency, layout, found, currency_digits=False).replace("0", number, 1)


def _may_be_money(quantity: Quantity, text: str) -> bool:
    """Returns whether it could be money, and is not a percentage, a length of time or a count of things."""
    after = text[quantity.numerals[-1].end :].lstrip(" -")
    is_a_length = glossary("units").start(after) and max(quantity.ends) < 100
    return _is_signed(quantity, text) or not (phrases("money.not_money").start(after) or is_a_length)


def _is_signed(quantity: Quantity, text: str) -> bool:
    first, last = quantity.numerals[0], quantity.numerals[-1]
    return bool(
        re.search(r"¤ ?$", text[: first.start]) or re.match(rf" ?(?:{LETTER}{{2}} )?¤", text[last.end :])
    )


def _currencies_of(quantity: Quantity, currencies: list[Mention[str]], *, is_alone: bool) -> list[str]:
    beside = [one for one in currencies if quantity.start - 2 <= one.start <= quantity.end + 2]
    return distinct([one.value for one in (currencies if is_alone or not beside else beside)])


def _readings(quantity: Quantity, text: str, named: list[str], wanted_period: str) -> Iterator[Reading]:
    codes = [code for name in named for code in SHARED.get(name, (name,))[: 4 if name in ASKED else 1]]
    currencies: list[str | None] = [*codes] or [None]
    values = [_value(ends, code) for code in currencies for ends in _ends(quantity, code, text)]
    is_as_typed = quantity.ends == sorted(quantity.ends) and min(quantity.ends) >= 0
    is_sure = quantity.is_sure and is_as_typed and len(values) == 1
    text, period = text.replace("¤", " "), _period_beside(quantity, text)
    if period and wanted_period:
        text = blank(text, period.start, period.end)
    for value in values:
        reading = Reading.at(value, text, quantity.start, quantity.end, is_sure=is_sure)
        if period and wanted_period not in ("", period.value):
            yield from _converted(reading, period.value, wanted_period)
        else:
            yield reading


def _ends(quantity: Quantity, currency: str | None, text: str) -> list[list[Decimal | None]]:
    """Returns each way to read the low and the high end, the likeliest first."""
    from babel.numbers import get_currency_precision

    def in_order(ends: list[Decimal | None]) -> list[Decimal | None]:
        low, high = (end and abs(end) for end in ends)
        return [high, low] if low is not None and high is not None and low > high else [low, high]

    low, high = ends = [quantity.low, quantity.high]
    rivals = {numeral.value: numeral.rival for numeral in quantity.numerals if numeral.rival is not None}
    # The dot of "1.500" groups thousands where the currency is written so, or has no such small parts.
    groups = currency in _COMMA_IS_DECIMAL or (currency and get_currency_precision(currency) == 0)
    if rivals and not (
        groups and all(one.grouped_by_dot and one.value > one.rival for one in quantity.numerals if one.rival)
    ):
        both = [in_order(ends), in_order([end and rivals.get(end, end) for end in ends])]
        # Few currencies have thousandths, so "1,200" is likelier to be whole in any language.
        has_thousandths = any(
            one.rival and one.scale == 1 and one.rival > one.value > 0 for one in quantity.numerals
        )
        return both[::-1] if has_thousandths else both
    if low and high and 0 < low * 1000 <= high and re.search(LETTER, text[quantity.start : quantity.end]):
        return [[low * 1000, high], ends]  # "4 to 9,000" may leave out the first "thousand".
    if (
        low
        and currency in ("USD", "GBP")
        and number_marks()[0] == "."
        and re.fullmatch(r"\d{1,3},00", text[quantity.start : quantity.end])
    ):
        return [[low * 1000, low * 1000], ends]
    return [in_order(ends)]


def _value(ends: list[Decimal | None], currency: str | None) -> Money:
    low, high = (None if end is None else plain(end) for end in ends)
    return (
        {"amount": low, "currency": currency}
        if low == high
        else {"min": low, "max": high, "currency": currency}
    )


def _period_beside(quantity: Quantity, text: str) -> Mention[str] | None:
    start = quantity.start - len(last_clause(text[: quantity.start]))
    end = quantity.end + len(
        first_clause(re.sub(r"^ ?[(,]", lambda mark: " " * len(mark[0]), text[quantity.end :]))
    )
    near = [period for period in periods_in(text) if start <= period.start <= end]
    return min(
        near, key=lambda one: (one.start < quantity.start, abs(one.start - quantity.end)), default=None
    )


def _converted(reading: Reading, period: str, wanted: str) -> Iterator[Reading]:
    as_said = show_for_period(reading.value, period)
    if period in TIMES_A_YEAR and wanted in TIMES_A_YEAR:
        ratio = Decimal(TIMES_A_YEAR[period]) / TIMES_A_YEAR[wanted]
        ends = {name: end for name, end in reading.value.items() if name != "currency" and end is not None}
        value = reading.value | {name: plain(round(Decimal(end) * ratio, 2)) for name, end in ends.items()}
        label = f"{show_for_period(value, wanted)} ({as_said})"
        yield replace(reading, value=value, certainty=Certainty.LIKELY, label=label)
    yield Reading.fallback(reading.value, label=show_for_period(reading.value, wanted))
