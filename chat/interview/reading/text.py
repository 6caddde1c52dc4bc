"""Cleans text for storage, folds it for comparison, and finds phrases in it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Generic, TypeVar

T = TypeVar("T")

# A letter of a script that puts spaces between words. `\w` would miss Indic vowel signs, and would
# find no word boundary in "約50万円".
LETTER = r"[a-zß-öø-ɏͰ-ԯא-תء-يٱ-ۓ\u0900-\u0963\u0970-\u0dff]"
EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
WORD = re.compile(rf"(?:{LETTER}|\d)+|[\u0e00-\u0e7f\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3]+|[^\W_]+")

_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u202a-\u202e"
    r"\u2060-\u206f\u2800\u3164\ud800-\udfff\ufeff\uffa0]"
)
# These hold emoji and Persian words together, so stored text keeps them.
_JOINERS = "\u200c\u200d\ufe0e\ufe0f"
_SPELLINGS = str.maketrans(
    dict.fromkeys(_JOINERS + "\u20e3\u0640", "")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("’‘ʼ`´", "'")
    | dict.fromkeys("،、٬", ",")
    | {"。": ".", "٫": ".", "؟": "?", "٪": "%", "〜": "~", "ı": "i", "ł": "l", "đ": "d", "º": "°", "№": "#"}
    # Compatibility folding would turn "2½" into "21⁄2" and "10²" into "102".
    | {"½": ".5", "¼": ".25", "¾": ".75"}
    | {power: f"^{unicodedata.digit(power)}" for power in "⁰¹²³⁴⁵⁶⁷⁸⁹"}
)
_PLAIN_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ð": "d", "đ": "d", "þ": "th", "ł": "l"})
_ACCENTS = re.compile(r"[\u0300-\u036f\u064b-\u0655]")
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")


def tidy(typed: str) -> str:
    """Returns the text as it is stored: no invisible characters, and no space around it."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", typed)).strip()
    if not text.translate(dict.fromkeys(map(ord, _JOINERS))).strip():
        return ""
    return re.sub(r"\r\n?", "\n", text)


def narrow(text: str) -> str:
    """Returns the text with full-width forms as ASCII, and with case and accents kept."""
    return unicodedata.normalize("NFKC", text).translate(dict.fromkeys(map(ord, _JOINERS))).replace("。", ".")


def comparable(text: str) -> str:
    """Returns the text as values and labels are compared: normalised, and in any letter case."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def fold(text: str) -> str:
    """Returns the text as typed words are compared: no case or accents, ASCII digits, plain punctuation."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.translate(_SPELLINGS)).casefold()
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", text))
        text = _FOREIGN_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    text = " ".join(text.lower().replace("\n", "; ").split())
    return re.sub(r"(?<=[a-z])'(?=[a-z])", "", text)


def searchable(text: str) -> str:
    """Returns the text as the inbox searches it: folded, and with plain letters for the likes of ø."""
    return fold(text).translate(_PLAIN_LETTERS)


def words(folded: str) -> list[str]:
    return WORD.findall(folded)


def blank(text: str, start: int, end: int) -> str:
    """Returns the text with spaces in place of that span, so that other spans keep their positions."""
    return text[:start] + " " * (end - start) + text[end:]


def entries(listing: str) -> list[str]:
    """Returns the folded entries of a word list, written with "|" or a line break between them."""
    return [fold(entry) for entry in re.split(r"[|\n]", listing) if entry.strip()]


class Phrases:
    """Phrases to find in folded text, as whole words and longest first."""

    def __init__(self, folded: Iterable[str]) -> None:
        self.all = frozenset(folded)

    def __contains__(self, folded: str) -> bool:
        return folded in self.all

    @cached_property
    def source(self) -> str:
        """A regular expression for any one of them."""
        longest_first = sorted(self.all, key=lambda phrase: (-len(phrase), phrase))
        return f"(?:{EDGE}(?:{'|'.join(map(re.escape, longest_first))}){EDGE})" if self.all else "(?!)"

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def occur_in(self, folded: str) -> bool:
        return self.pattern.search(folded) is not None

    def start(self, folded: str) -> bool:
        return self.pattern.match(folded) is not None

    def remove(self, folded: str) -> str:
        return " ".join(self.pattern.sub(" ", folded).split())


class Glossary(Phrases, Generic[T]):
    """Phrases that each mean something."""

    def __init__(self, listings: Mapping[T, str]) -> None:
        self.meanings = {
            phrase: meaning for meaning, listing in listings.items() for phrase in entries(listing)
        }
        super().__init__(self.meanings)

    def find(self, folded: str) -> Iterator[tuple[T, re.Match[str]]]:
        return ((self.meanings[match[0]], match) for match in self.pattern.finditer(folded))
