"""References to an option by its place: "the second one", "option 3", "the last"."""

import re

from .number_words import with_digits
from .speech import content_words
from .vocabulary import glossary, pattern, phrases


def read_positions(folded: str, count: int, *, bare_numbers: bool) -> list[int] | None:
    """Returns the indexes that the whole text refers to, if it does nothing else and they all exist."""
    ordinals = glossary("options.places")
    if ordinals.occur_in(folded):  # Beside an ordinal, any language's articles are safe to pass over.
        folded = phrases("speech.filler").remove(folded)
    places = [int(place) for place, _match in ordinals.find(folded)]
    rest = ordinals.remove(folded)
    if phrases("options.middle").occur_in(rest) and count % 2:
        places, rest = [count // 2 + 1], phrases("options.middle").remove(rest)
    if places and (many := re.fullmatch(r"[2-4]", with_digits(" ".join(content_words(rest))))):
        # "The first two".
        places = [place * step for step in range(1, int(many[0]) + 1) for place in places if abs(place) == 1]
    elif not places and (bare_numbers or pattern("<options.numbered>").search(rest)):
        rest = with_digits(phrases("options.numbered").remove(rest))
        marks = re.findall(r"\d+|^\(?[a-f][.)]?$", rest)
        if content_words(re.sub(r"\d+|^\(?[a-f][.)]?$", " ", rest)) or re.search(r"\d[-.]\d|-", rest):
            return None
        places = [int(mark) if mark.isdecimal() else "abcdef".index(mark.strip("(.)")) + 1 for mark in marks]
    elif content_words(rest):
        return None
    indexes = [place - 1 if place >= 0 else count + place for place in places]
    return sorted(indexes) if indexes and all(0 <= index < count for index in indexes) else None
