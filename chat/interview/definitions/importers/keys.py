"""Makes keys and labels for imported items, from their identifiers where a person could read those."""

import re
from collections import Counter

from django.utils.text import slugify

from chat.interview.expressions.piping import fill
from chat.interview.expressions.syntax import KEY

_GENERATED = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"  # A UUID.
    r"|(?<![a-z0-9])0[0-9a-z]{25}(?![a-z0-9])"  # A ULID.
    r"|(?<![a-z0-9])(?=[a-f]*\d)[0-9a-f]{12,}(?![a-z0-9])"
    r"|^(?=.*\d[a-f])[0-9a-f]{4,}$",
    re.IGNORECASE,
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_SAYS_NOTHING = re.compile(r"(q|question|field|item|ref|block|step|[a-z])?[\d_-]*[a-z]?", re.IGNORECASE)
_SMALL_WORDS = re.compile(
    r"a|an|the|of|to|in|on|for|and|or|is|are|was|were|be|been|do|does|did|have|has|had|you|your|youre|us|we"
    r"|what|whats|which|would|please|any|following|that|this|it"
)
_LONGEST_MADE_KEY = 40
_LONGEST_LABEL = 60


def is_readable(identifier: str) -> bool:
    """Returns whether a person seems to have chosen it, and not a random generator."""
    if not 0 < len(identifier) <= 255 or _GENERATED.search(identifier):
        return False
    return not any(map(_is_jumbled, re.split(r"[\W_]+", identifier)))


def is_a_key(text: str) -> bool:
    return re.fullmatch(KEY, text) is not None


def reads_well(key: str) -> bool:
    """Returns whether the key could stand for its question in a list of answers."""
    return len(key) <= _LONGEST_MADE_KEY and not _SAYS_NOTHING.fullmatch(key)


def shorten(text: str, limit: int) -> str:
    """Returns the text, or as many of its words as fit with an ellipsis."""
    if len(text) <= limit:
        return text
    start = text[: limit - 1]
    last_space = max(start.rfind(" "), start.rfind("\n"))
    if last_space > limit // 2:
        return f"{start[:last_space].rstrip()}…"
    # Half of a doubled brace would be read as a pipe.
    return re.sub(r"\{{1,3}[^{}]{0,200}\}?$", "", start) + "…"


def label_from(words: str) -> str:
    """Returns the short name that a question has until it is given one."""
    return shorten(" ".join(fill(words, lambda _reference: "…").split()).rstrip(" :."), 60)


class Keys:
    """Hands out keys and labels, each once, in any letter case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers: Counter[str] = Counter()
        self._labels: Counter[str] = Counter()

    def claim(self, name: str) -> str:
        """Returns the name if it can be a key and is free, and otherwise nothing."""
        if not is_a_key(name) or name.lower() in self._taken:
            return ""
        self._taken.add(name.lower())
        return name

    def make(self, words: str, fallback: str) -> str:
        """Returns a new key from the words, or from `fallback` if they have no Latin letter."""
        found = re.sub(r"^[^a-z]+", "", slugify(words[:300].replace("/", " "))).replace("-", " ").split()
        telling = [word for word in found if not _SMALL_WORDS.fullmatch(word)]
        stem = "_".join((telling if telling and telling[0][0].isalpha() else found)[:5])
        if len(stem) > _LONGEST_MADE_KEY:
            stem = stem[: _LONGEST_MADE_KEY + 1].rsplit("_", 1)[0][:_LONGEST_MADE_KEY]
        return self.claim(stem or fallback) or self.numbered(stem or fallback, start=2)

    def numbered(self, stem: str, start: int = 1) -> str:
        while True:
            self._numbers[stem] = max(self._numbers[stem] + 1, start)
            if key := self.claim(f"{stem[:56]}_{self._numbers[stem]}"):
                return key

    def label(self, words: str) -> str:
        label = shorten(words.rstrip(" :."), _LONGEST_LABEL)
        self._labels[label.lower()] += 1
        count = self._labels[label.lower()]
        return f"{label} ({count})" if label and count > 1 else label


def _is_jumbled(chunk: str) -> bool:
    """Returns whether it looks random, like `VAhMhtbtBe99`.

    Such text changes between capitals, small letters and digits every two or three characters.
    """
    words = _WORD.findall(chunk)
    return len(chunk) >= 10 and len(words) >= 5 and len(chunk) < 3 * len(words)
