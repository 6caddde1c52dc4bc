"""References to an option by its place: "the second one", "option 3", "the last"."""

import re

from .speech import COURTESY
from .text import Glossary, Phrases, words

_ORDINALS = Glossary(
    {
        1: "first|1st|top|former|primero|primera|primeiro|primeira|premier|première|erste|primo|prima|первый",
        2: "second|2nd|segundo|segunda|deuxième|seconde|zweite|secondo|seconda|tweede|второй",
        3: "third|3rd|tercero|tercera|terceiro|terceira|troisième|dritte|terzo|terza|derde|третий",
        4: "fourth|4th|cuarto|cuarta|quarto|quarta|quatrième|vierte|четвёртый",
        5: "fifth|5th|quinto|quinta|cinquième|fünfte|пятый",
        6: "sixth|6th|sexto|sexta|sixième|sechste|шестой",
        7: "seventh|7th",
        8: "eighth|8th",
        9: "ninth|9th",
        10: "tenth|10th",
        -1: "last|final|bottom|latter|último|última|dernier|dernière|letzte|laatste|последний|最后|最後",
        -2: "second to last|second-to-last|second last|2nd last|2nd to last|next to last|penultimate",
    }
)
_PADDING = Phrases("""
    the|one|ones|option|options|choice|answer|i|i'll|i'd|we|we're|we'll|are|go|going|with|take|pick|choose
    say|think|guess|it's|is|probably|maybe|definitely|just|only|let's|that|el|la|le|der|die|das|il|o|a|de
    opción|opção|opzione|вариант|个|一个
""")
_CARDINALS = {word: place for place, word in enumerate(("one", "two", "three", "four", "five", "six"), 1)}
_NUMBERED = re.compile(
    r"(?:\b(?:option|choice|number|no\.|nr\.?|opcion|opcao|вариант)|#|第) ?"
    r"(\d\d?|[a-f]|one|two|three|four|five|six)\b"
    r"|(?:第([一二三四五六]))|(\d)(?:番目|번째|번)"
)


def read_positions(folded: str, count: int, *, bare_numbers: bool) -> list[int] | None:
    """The indexes that the whole text refers to. They may be out of range."""
    text = COURTESY.remove(folded)
    if several := re.fullmatch(
        r"(?:the )?(first|top|last) (two|three|four|[2-4])(?: ones| options)?\W*", text
    ):
        many = _place(several[2])
        return list(range(count - many, count) if several[1] == "last" else range(many))
    if numbered := _NUMBERED.search(text):
        places, rest = [_place(numbered[1] or numbered[2] or numbered[3])], _NUMBERED.sub("", text, count=1)
    elif "middle" in words(text) and count % 2:
        places, rest = [count // 2 + 1], text.replace("middle", "")
    else:
        places, rest = [place for place, _match in _ORDINALS.find(text)], _ORDINALS.remove(text)
    if places:
        unexplained = words(_PADDING.remove(rest))
        return None if unexplained else [place - 1 if place >= 0 else count + place for place in places]
    if not bare_numbers:
        return None
    if re.fullmatch(r"\(?[a-f][.)]?", text):
        return [_place(text.strip("(.)")) - 1]
    if span := re.fullmatch(r"([1-9]) ?(?:-|to) ?([1-9])", text):
        return list(range(int(span[1]) - 1, int(span[2]))) or None
    bare = words(text) if text in _CARDINALS else words(_PADDING.remove(text))
    if bare and all(re.fullmatch(r"[0-9]{1,2}", word) or word in _CARDINALS for word in bare):
        return None if re.search(r"\d[.%+]\d|[%+$€£-]", text) else [_place(word) - 1 for word in bare]
    return None


def _place(word: str) -> int:
    if word.isdecimal():
        return int(word)
    return _CARDINALS.get(word) or "abcdef".find(word) + 1 or "一二三四五六".find(word) + 1
