"""A postal address, typed in the usual order or with each part named."""

import re

from .text import fold
from .vocabulary import cache_by_language, own_phrases, phrases, vocabulary_language

PARTS = ("street", "line2", "city", "region", "postcode", "country")

_NAMED = re.compile(rf"({'|'.join(PARTS)})\s*:\s*(.*)", re.IGNORECASE)
_POSTCODE = (
    r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|\d{4} ?[A-Z]{2}"
    r"|\d{2,5}-\d{3,4}|\d{3} \d\d|\d{4,6}"
)
_WITH_POSTCODE = re.compile(rf"(?:(\D*) )?({_POSTCODE})(?: (\D*))?", re.IGNORECASE)


def split(text: str) -> dict[str, str] | None:
    """Returns the parts by name, or None if it cannot tell which piece is which."""
    named = [_NAMED.fullmatch(piece.strip()) for piece in re.split(r"[;\n]", text) if piece.strip()]
    if all(named):
        return {found[1].lower(): found[2].strip() for found in named if found}
    pieces = [piece.strip(" .") for piece in re.split(r"[,;\n]", text) if piece.strip(" .")]
    if pieces and (opening := phrases("addresses.introductions").pattern.match(fold(pieces[0]))):
        pieces[0] = " ".join(pieces[0].split()[len(opening[0].split()) :])
    parts = {}
    if len(pieces) > 2 and _is_a_country(pieces[-1]):
        parts["country"] = pieces.pop()
    if unit := next((piece for piece in pieces[:2] if phrases("addresses.units").start(fold(piece))), None):
        parts["line2"] = unit
        pieces.remove(unit)
    if len(pieces) < 2 or not re.search(r"\d", pieces[0]):
        return None
    parts["street"], *places = pieces
    if found := _WITH_POSTCODE.fullmatch(places[-1]):
        parts["postcode"] = found[2].upper()
        places[-1:] = [words.strip() for words in (found[1], found[3]) if words]
    if len(places) == 2 and not re.search(r"\d", places[1]):
        parts["region"] = places[1].upper() if len(places[1]) <= 3 else places[1]
        places.pop()
    if len(places) != 1 or re.search(r"\d", places[0]):
        return None
    return {**parts, "city": places[0]}


def is_clear(text: str, parts: dict[str, str]) -> bool:
    """Returns whether the split is beyond doubt. In "Clifton, Bristol", the second place is no region."""
    lower_case = " ".join(word for word in " ".join(parts.values()).split() if word.islower() or word == "I")
    is_a_sentence = own_phrases("text.pronouns", "text.sentence_words").occur_in(fold(lower_case))
    return bool(_NAMED.match(text)) or (len(parts.get("region", "")) <= 3 and not is_a_sentence)


def _is_a_country(text: str) -> bool:
    return fold(text) in _country_names()


@cache_by_language
def _country_names() -> frozenset[str]:
    from babel import Locale

    names = {
        fold(name)
        for language in ("en", vocabulary_language())
        for code, name in Locale(language).territories.items()
        if str(code).isalpha()
    }
    # Georgia is also a state.
    return frozenset(names - {"georgia"} | phrases("addresses.countries").all)
