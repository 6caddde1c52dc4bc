"""Reads questions as people paste them from a document, and guesses their types from their words."""

import re
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.keys import Keys
from chat.interview.definitions.limits import MAX_QUESTIONS
from chat.interview.expressions.piping import escape_braces
from chat.interview.reading.text import tidy

MAX_PASTED_LENGTH = 200_000

_NUMBER = re.compile(r"(?:q(?:uestion)? ?\d{1,4}[.):]?|\(?\d{1,4}[.)])\s+", re.IGNORECASE)
# Word's own bullets are in the private range.
_BULLET = re.compile(r"[-*–—o]\s+|[•·●○◦▪■◯➢\uf020-\uf0ff]\s*|\(?[a-zA-Z][.)]\s+|\(\s?\)\s*")
_BOX = re.compile(r"[☐□▢❏]\s*|\[\s?[xX]?\]\s*")
_HEADING = re.compile(r"(section|part) \w{1,5}\b[^?]*", re.IGNORECASE)
_BLANK_TO_FILL = re.compile(r"\s*(_{2,}|\.{4,}|…{2,})[\s_./…]*$")
_OPTIONAL = re.compile(r"\s*\((optional|if any)\)", re.IGNORECASE)
_SEVERAL = re.compile(r"all that apply|one or more|as many as", re.IGNORECASE)
_LISTED = re.compile(
    r"(?<=[?:])\s*\(?([^()?:/]{1,60}(?:/[^()?:/]{1,60}){1,30})\)?$|\s*\(([^()/]{1,60}(?:/[^()/]{1,60}){1,30})\)"
)
_RANGE = re.compile(r"\b([01])\s*(?:-|–|to)\s*([3-7]|10)\b")
_OTHER = re.compile(r"other\b(\s*[:(,].*)?", re.IGNORECASE)
_GUESSES = [
    (re.compile(words, re.IGNORECASE), settings)
    for words, settings in [
        (
            r"^(do|does|did|is|are|was|were|have|has|will|would|may)\b(?!.*\b(or|tell|describe|else)\b).*\?$",
            {"type": "yes_no"},
        ),
        (r"\be-?mail( address)?\W*$", {"type": "email"}),
        (r"\b(phone|mobile|telephone)( number| no)?\W*$", {"type": "phone"}),
        (r"\b(website|web address|url)\W*$", {"type": "url"}),
        (r"\baddress\W*$", {"type": "address"}),
        (r"\bdate\b|\bborn\b|\bbirthday\b|^dob\b", {"type": "date"}),
        (r"^what time\b", {"type": "time"}),
        (r"^how (many|old)\b|^(your )?age\W*$|^number of\b", {"type": "number"}),
        (r"\b(budget|salary|income)\W*$", {"type": "money"}),
        (r"^(please )?(upload|attach)\b", {"type": "file"}),
        (r"\b(describe|explain|tell us|comments?|anything else)\b|^why\b", {"type": "long_text"}),
    ]
]


@dataclass
class _Pasted:
    words: str
    is_numbered: bool
    options: list[str] = field(default_factory=list)
    has_boxes: bool = False


def read_questions(text: str) -> list[dict[str, Any]]:
    """Returns a journey file's `questions`. Raises `Refusal`."""
    if len(text) > MAX_PASTED_LENGTH:
        raise Refusal(_("Paste up to %(limit)s characters.") % {"limit": f"{MAX_PASTED_LENGTH:,}"})
    found, keys = _split(tidy(text)), Keys()
    if not found:
        raise Refusal(_("Paste some questions, each on a line of its own."))
    if len(found) > MAX_QUESTIONS:
        raise Refusal(_("A journey can have up to %(limit)s questions.") % {"limit": f"{MAX_QUESTIONS:,}"})
    is_numbered = sum(one.is_numbered for one in found) > len(found) / 2
    return [
        {"key": keys.make(one.words, "heading"), "type": "section", "text": escape_braces(one.words)}
        if _is_a_heading(one, among_numbers=is_numbered)
        else _question(one, keys)
        for one in found
    ]


def _is_a_heading(pasted: _Pasted, *, among_numbers: bool) -> bool:
    stands_out = among_numbers and not pasted.is_numbered and not pasted.words.endswith(("?", ":"))
    return not pasted.options and bool(stands_out or _HEADING.fullmatch(pasted.words))


def _split(text: str) -> list[_Pasted]:
    found: list[_Pasted] = []
    after_a_gap, indent_of_question = False, 0
    for raw in text.expandtabs().splitlines():
        line = " ".join(raw.split())[:2000]
        if not re.search(r"[^\W_]", line):
            after_a_gap = True
            continue
        indent, last = len(raw) - len(raw.lstrip()), found[-1] if found else None
        number, box = _NUMBER.match(line), _BOX.match(line)
        marker = number or box or _BULLET.match(line)
        words = _BLANK_TO_FILL.sub("", line[marker.end() :] if marker else line)
        if last and _is_an_option(last, words, marker, number, indent > indent_of_question, after_a_gap):
            last.options += filter(None, map(str.strip, _BOX.split(words)))
            last.has_boxes |= bool(box)
        elif words:
            question, *options = map(str.strip, _BOX.split(words))
            found.append(_Pasted(question or words, bool(number), [*filter(None, options)], bool(options)))
            indent_of_question = indent
        after_a_gap = False
    return found


def _is_an_option(
    last: _Pasted, words: str, marker: Any, number: Any, is_indented: bool, after_a_gap: bool
) -> bool:
    if words.endswith("?") or _HEADING.fullmatch(words):
        return False
    if number:
        return is_indented or (not last.is_numbered and last.words.endswith("?") and not after_a_gap)
    return bool(marker or is_indented or (last.is_numbered and not after_a_gap))


def _question(pasted: _Pasted, keys: Keys) -> dict[str, Any]:
    words, options = _OPTIONAL.sub("", pasted.words).rstrip(" *"), pasted.options
    if not options and (listed := _LISTED.search(words)) and not re.search(r"(?i)\b(dd|mm|yy+)\b", listed[0]):
        words, options = words.replace(listed[0], "").strip() or words, (listed[1] or listed[2]).split("/")
    settings = (
        _with_options(words, [one.strip() for one in options], pasted.has_boxes) if options else _guess(words)
    )
    return {
        "key": keys.make(words, "question"),
        "question": escape_braces(words),
        "label": keys.label(words),
        **({"required": False} if _OPTIONAL.search(pasted.words) else {}),
        **settings,
    }


def _with_options(words: str, options: list[str], has_boxes: bool) -> dict[str, Any]:
    if [option.lower() for option in options] in (["yes", "no"], ["y", "n"]):
        return {"type": "yes_no"}
    own = [escape_braces(option) for option in dict.fromkeys(options) if not _OTHER.fullmatch(option)]
    is_multi = bool(_SEVERAL.search(words)) or (has_boxes and not re.search(r"(?i)\bone\b", words))
    return {"type": "choice", "options": own, "multi": is_multi, "other": any(map(_OTHER.fullmatch, options))}


def _guess(words: str) -> dict[str, Any]:
    if points := _RANGE.search(words):
        is_nps = points.groups() == ("0", "10") and "recommend" in words.lower()
        return {
            "type": "scale",
            "min": int(points[1]),
            "max": int(points[2]),
            **({"style": "nps"} if is_nps else {}),
        }
    return next((settings for pattern, settings in _GUESSES if pattern.search(words)), {})
