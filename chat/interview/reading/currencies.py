"""Currency symbols, codes and names."""

import re
from collections import defaultdict

from .speech import Mention
from .text import LETTER, Glossary, fold, tidy
from .vocabulary import cache_by_language, glossary, vocabulary_language

# A sign or word that several currencies share. The first is assumed, unless the sign is in ASKED.
SHARED = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP", "UYU", "BRL"),
    "¥": ("JPY", "CNY"),
    "pound": ("GBP", "EGP"),
    "rupee": ("INR", "PKR", "LKR", "NPR"),
    "dirham": ("AED", "MAD"),
    "peso": ("MXN", "ARS", "COP", "CLP", "PHP", "UYU", "DOP"),
    "krona": ("SEK", "NOK", "DKK", "ISK"),
    "franc": ("CHF", "XOF", "XAF"),
    "riyal": ("SAR", "QAR", "OMR"),
    "dinar": ("KWD", "BHD", "JOD", "DZD", "TND", "IQD", "RSD"),
    "shilling": ("KES", "TZS", "UGX"),
}
ASKED = {"peso", "krona", "franc", "riyal", "dinar", "shilling"}

# Codes that are also words count in capitals, or at the end of an amount.
_WORDLIKE = {"all", "try", "top", "mad", "cup", "pen", "sos", "bob", "gel", "mop", "ron", "cop", "rub", "bam"}
_AFTER_AMOUNT = re.compile(
    r"(?:(?<=[\dk])|(?<=[\dk] )|(?<=million ))(won|real|ft|р|try|rub|pen|cop|ron|mad)\b"
)
_CODE_OF = {"won": "KRW", "real": "BRL", "ft": "HUF", "р": "RUB"}


def mark_currencies(folded: str, typed: str) -> tuple[str, list[Mention[str]]]:
    """Returns the text with "¤" for each currency, and each one's code or key in SHARED, with its place."""
    folded = re.sub(r"(?<=\d)([km])(?=eur|usd|gbp|chf)", r"\1 ", folded)
    spans = [
        (match.start(), match.end(), code)
        for code, match in _glossary().find(folded)
        if match[0] not in _WORDLIKE or (match[0].upper() in typed and not _is_shouted(typed))
    ]
    spans += [(*m.span(), _CODE_OF.get(m[1], m[1].upper())) for m in _AFTER_AMOUNT.finditer(folded)]
    spans += [(*match.span(), "ZAR") for match in re.finditer(rf"(?<!{LETTER})r(?=\d)", folded)]
    text, position, found = "", 0, []
    for start, end, code in sorted(spans):
        if start >= position:
            text += folded[position:start] + "¤"
            found.append(Mention(code, len(text) - 1, len(text)))
            position = end
    return text + folded[position:], found


def distinct(mentioned: list[str]) -> list[str]:
    """Returns the currencies that are meant: in "$5k CAD" the code explains the sign."""
    unique = list(dict.fromkeys(mentioned))
    return [one for one in unique if not any(other in SHARED.get(one, ()) for other in unique)]


def sign(code: str) -> str:
    """Returns what goes before an amount: "$", "CA$" or "CHF "."""
    from babel.numbers import get_currency_symbol

    symbol = get_currency_symbol(code, "en")
    return f"{code} " if symbol[-1].isalpha() or symbol[-1] in ".¤" else symbol


def _is_shouted(typed: str) -> bool:
    return typed.isupper() and len(set(re.findall(r"[A-Z]{2,}", typed))) > 1


@cache_by_language
def _glossary() -> Glossary[str]:
    from babel import Locale
    from babel.numbers import get_currency_name, get_territory_currencies

    english = Locale("en")
    in_use = {code for territory in english.territories for code in get_territory_currencies(str(territory))}
    listings = {}
    for code in sorted(in_use | {"BGN", "ANG"}):
        names = [code, sign(code), *(get_currency_name(code, count, english) for count in (1, 2))]
        listings[code] = "|".join(name for name in names if fold(name) not in SHARED)
    if (language := vocabulary_language()) != "en":
        for name, code in _local_names(sorted(in_use), language).items():
            listings[code] += f"|{name}"
    for name, code in glossary("money.currencies").meanings.items():
        listings[code] = f"{listings.get(code, '')}|{name}"
    return Glossary(listings)


def _local_names(codes: list[str], language: str) -> dict[str, str]:
    """Returns the codes by their names and signs in a language, without any that could be something else."""
    from babel.numbers import get_currency_name, get_currency_symbol

    found: dict[str, set[str]] = defaultdict(set)
    for code in codes:
        names = [get_currency_name(code, count, language) for count in (None, 1, 2, 3)]
        symbol = get_currency_symbol(code, language)
        for name in names if symbol.isalpha() else [*names, symbol]:
            found[fold(tidy(name))].add(code)
    taken = {*SHARED, *glossary("money.currencies").all, "¤"}
    return {name: min(meant) for name, meant in found.items() if len(meant) == 1 and name not in taken}
