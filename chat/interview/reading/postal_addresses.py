"""A postal address, typed in the usual order or with each part named."""

import re
from functools import cache

from .text import fold

PARTS = ("street", "line2", "city", "region", "postcode", "country")

_NAMED = re.compile(rf"({'|'.join(PARTS)})\s*:\s*(.*)", re.IGNORECASE)
_POSTCODE = (
    r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|\d{4} ?[A-Z]{2}"
    r"|\d{2,5}-\d{3,4}|\d{3} \d\d|\d{4,6}"
)
_WITH_POSTCODE = re.compile(rf"(?:(\D*) )?({_POSTCODE})(?: (\D*))?", re.IGNORECASE)
_UNIT = re.compile(r"(?:flat|apt|apartment|unit|suite|ste|floor|room|#)(?![a-z])", re.IGNORECASE)
_INTRODUCTION = re.compile(
    r"^(?:(?:my|our|the) address is|it['’]?s|(?:i|we) live (?:at|in)|at)\s+", re.IGNORECASE
)


def split(text: str) -> dict[str, str] | None:
    """Returns the parts by name, or None if it cannot tell which piece is which."""
    named = [_NAMED.fullmatch(piece.strip()) for piece in re.split(r"[;\n]", text) if piece.strip()]
    if all(named):
        return {found[1].lower(): found[2].strip() for found in named if found}
    pieces = [
        piece.strip(" .") for piece in re.split(r"[,;\n]", _INTRODUCTION.sub("", text)) if piece.strip(" .")
    ]
    parts = {}
    if len(pieces) > 2 and _is_a_country(pieces[-1]):
        parts["country"] = pieces.pop()
    if unit := next((piece for piece in pieces[:2] if _UNIT.match(piece)), None):
        parts["line2"] = unit
        pieces.remove(unit)
    if len(pieces) < 2 or not re.search(r"\d", pieces[0]):
        return None
    parts["street"], *places = pieces
    if found := _WITH_POSTCODE.fullmatch(places[-1]):
        parts["postcode"] = found[2].upper()
        places[-1:] = [words.strip() for words in (found[1], found[3]) if words]
    # Of two places, the second is a region only if it is an abbreviation: "Springfield, IL".
    if len(places) == 2 and re.fullmatch(r"[A-Z]{2,3}", places[1], re.IGNORECASE):
        parts["region"] = places.pop().upper()
    if len(places) != 1 or re.search(r"\d", places[0]):
        return None
    return {**parts, "city": places[0]}


def _is_a_country(text: str) -> bool:
    return fold(text) in _country_names()


@cache
def _country_names() -> frozenset[str]:
    from babel import Locale

    names = {fold(name) for code, name in Locale("en").territories.items() if str(code).isalpha()}
    # Georgia is also a state.
    return frozenset(names - {"georgia"} | {"uk", "usa", "us", "england", "scotland", "wales", "uae"})
