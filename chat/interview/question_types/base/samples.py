"""Makes up numbers and text within given limits, for a type's `sample`."""

import math
import string
from importlib import import_module
from random import Random
from typing import Any

_PHRASES = [
    "Blue Harbour",
    "Copper Kettle",
    "Garden Supplies",
    "Maple Workshop",
    "Orchard Lane",
    "Paper Lantern",
    "River Transport",
    "Winter Market",
]
_SENTENCES = [
    "The delivery came late and the box was damaged.",
    "Booking took ages because the calendar kept resetting.",
    "Our team needs a quicker way to share the weekly rota.",
    "The instructions left out the hardest step.",
    "My knee aches after climbing stairs.",
    "The invoice listed a charge that nobody could explain.",
]
_USUAL_SPAN = 60
_ALPHABET = string.ascii_letters + string.digits + "-. "
_CATEGORIES = {"DIGIT": string.digits, "SPACE": " ", "WORD": string.ascii_letters + string.digits}


def number_between(chance: Random, least: float | None, most: float | None, *, unit: int = 1) -> int | float:
    """Returns a number within the limits: if one fits, a multiple of `unit`, or else a whole number."""
    span = _USUAL_SPAN * unit
    if least is None:
        least = unit if most is None or most > unit else most - span
    if most is None:
        most = max(least, 0) + span
    for step in (unit, 1):
        first, last = math.ceil(least / step), math.floor(most / step)
        if first <= last:
            return chance.randint(first, last) * step
    return min(max(round(chance.uniform(least, most), 2), least), most)


def phrase(chance: Random) -> str:
    return chance.choice(_PHRASES)


def text_between(chance: Random, shortest: int | None, longest: int | None, *, in_sentences: bool) -> str:
    parts = _SENTENCES if in_sentences else _PHRASES
    text = chance.choice(parts)
    while len(text) < (shortest or 0):
        text += f" {chance.choice(parts)}"
    text = text[:longest]
    return f"{text[:-1]}s" if text.endswith(" ") else text  # A last space would be trimmed away.


def text_matching(chance: Random, pattern: str) -> str:
    """Returns text that is likely to match the regular expression, or "" if Python cannot parse that."""
    parser = import_module("re._parser")  # The standard library has no public parser.
    try:
        return _expand(chance, parser.parse(pattern))
    except parser.error:
        return ""


def _expand(chance: Random, nodes: Any) -> str:
    return "".join(_expand_node(chance, str(kind), argument) for kind, argument in nodes)


def _expand_node(chance: Random, kind: str, argument: Any) -> str:
    match kind:
        case "LITERAL":
            return chr(argument)
        case "ANY" | "NOT_LITERAL":
            return chance.choice(string.ascii_lowercase)
        case "IN":
            return chance.choice(_characters_in(argument) or _ALPHABET)
        case "BRANCH":
            return _expand(chance, chance.choice(argument[1]))
        case "SUBPATTERN":
            return _expand(chance, argument[-1])
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, repeated = argument
            count = chance.randint(least, min(most, least + 4))
            return "".join(_expand(chance, repeated) for _ in range(count))
    return ""  # An anchor.


def _characters_in(members: Any) -> str:
    characters = ""
    for kind, argument in members:
        if str(kind) == "LITERAL":
            characters += chr(argument)
        elif str(kind) == "RANGE":
            characters += "".join(map(chr, range(argument[0], argument[1] + 1)[:26]))
        elif str(kind) == "CATEGORY":
            named = _CATEGORIES[str(argument).rpartition("_")[2]]
            characters += _all_but(named) if "_NOT_" in str(argument) else named
    return _all_but(characters) if str(members[0][0]) == "NEGATE" else characters


def _all_but(characters: str) -> str:
    return "".join(one for one in _ALPHABET if one not in characters)
