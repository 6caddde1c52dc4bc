"""Turns Typeform's markup into Markdown or plain words, and its recall into pipes."""

import re
from collections.abc import Callable

from chat.interview.expressions.piping import Escaping, escape_braces
from chat.interview.expressions.syntax import Reference

# Takes a kind, such as "field", and a name. Returns what to pipe in, or else the very words to show.
Recall = Callable[[str, str], Reference | str]

_RECALL = re.compile(
    r"\{\{ ?(?:(?P<kind>[a-z]+):|(?P<old_kind>answer|hidden|var)\\?_|(?=(?:score|price) ?\}))"
    r"(?P<name>[^{}\s]{1,300}) ?\}\}"
)
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_TOKEN = re.compile(
    rf"(?P<escaped>{_ESCAPED.pattern})|(?P<recall>{_RECALL.pattern})"
    r"|\[(?P<words>(?:\\.|[^\[\]\\\n]){0,1000})\]\((?P<address>(?:[^\s()]|\([^\s()]{0,200}\)){1,2000})\)"
    r"|(?P<url>https?://[^\s*]{0,2000}[^\s*_\\])|(?P<mark>\*{1,3}|_)|(?P<newline>\n)"
)
_SPECIAL_IN_MARKDOWN = re.compile(r"[\\`*_\[\]<~|]|&(?=#?\w+;)")
_STARTS_A_BLOCK = re.compile(r"^(?=[#>]|[-=][-= ]*$)", re.MULTILINE)
# Until the last moment a pipe stands between NULs, which no text has, to tell it from literal braces.
_PIPE = re.compile("\0([^\0]*)\0")


def markdown(text: str, recall: Recall) -> str:
    lines = _Writer(Escaping.MARKDOWN, recall).write(text).replace("![", r"\![").split("\n")
    return _with_pipes(_STARTS_A_BLOCK.sub(r"\\", "\n".join(line.strip() for line in lines))).strip()


def line(text: str, recall: Recall, *, with_addresses: bool = True) -> str:
    """Returns one line of plain words, for a place that takes pipes."""
    return _with_pipes(" ".join(_Writer(Escaping.TEXT, recall, with_addresses).write(text).split()))


def plain(text: str, recalled: str = "…") -> str:
    """Returns one line of plain words, for a place that takes no pipes."""
    writer = _Writer(Escaping.TEXT, lambda kind, name: recalled, with_addresses=False)
    return " ".join(writer.write(text).split())


def address(text: str, recall: Recall) -> str:
    return _with_pipes(_Writer(Escaping.URL, recall).address(text))


def links_in(text: str) -> list[str]:
    """Returns each link, as it is written."""
    return [token[0] for token in _TOKEN.finditer(text) if token["address"]]


def has_recall(text: str) -> bool:
    return _RECALL.search(text) is not None


def _with_pipes(text: str) -> str:
    return _PIPE.sub(r"{\1}", escape_braces(text))


class _Writer:
    def __init__(self, escaping: Escaping, recall: Recall, with_addresses: bool = True) -> None:
        self.escaping, self.recall, self.with_addresses = escaping, recall, with_addresses

    def write(self, text: str) -> str:
        pieces: list[str] = []
        opened: dict[str, tuple[int, str]] = {}  # By mark: its place in `pieces`, and the character before.
        position = 0
        for token in _TOKEN.finditer(text):
            pieces.append(self._literal(text[position : token.start()]))
            position = token.end()
            if token["mark"]:
                self._mark(token, pieces, opened)
            else:
                pieces.append(self._token(token))
            if token["newline"]:
                opened.clear()
        return "".join([*pieces, self._literal(text[position:])])

    def address(self, text: str) -> str:
        return _RECALL.sub(
            lambda found: self._recalled(found, Escaping.URL.escape), _ESCAPED.sub(r"\1", text)
        )

    def _token(self, token: re.Match[str]) -> str:
        if token["recall"]:
            return self._recalled(token, self._literal)
        if token["address"]:
            return self._link(self.write(token["words"]), self.address(token["address"]))
        return self.address(token[0]) if token["url"] else self._literal(token[0][-1])

    def _literal(self, text: str) -> str:
        return _SPECIAL_IN_MARKDOWN.sub(r"\\\g<0>", text) if self.escaping is Escaping.MARKDOWN else text

    def _recalled(self, found: re.Match[str], escape: Callable[[str], str]) -> str:
        kind = found["kind"] or found["old_kind"] or "var"
        value = self.recall(
            {"answer": "field", "var": "variable"}.get(kind, kind), found["name"].replace("\\", "")
        )
        return escape(value) if isinstance(value, str) else f"\0{str(value)[1:-1]}\0"

    def _link(self, words: str, address: str) -> str:
        if self.escaping is Escaping.MARKDOWN:
            # A piped answer may have spaces, which only angle brackets allow.
            target = f"<{address}>" if "\0" in address else address
            return f"[{words or self._literal(address)}]({target})"
        is_shown = self.with_addresses and words != address
        return f"{words} ({address})" if words and is_shown else words or address

    def _mark(self, token: re.Match[str], pieces: list[str], opened: dict[str, tuple[int, str]]) -> None:
        """Closes an emphasis, or else keeps the mark as it is until another closes it."""
        mark, text = token[0], token.string
        before, after = text[max(token.start() - 1, 0) : token.start()], text[token.end() : token.end() + 1]
        start, before_start = opened.get(mark, (-1, ""))
        words = "".join(pieces[start + 1 :]) if mark in opened else ""
        # One that opens inside a word must close at the end of one, or it is a name_like_this, or 2*3*4.
        if words.strip() and not (before_start.isalnum() and (after.isalnum() or before.isspace())):
            pieces[start:] = [self._emphasised(words, mark, before_start, after)]
            for inner in [other for other, (at, _before) in opened.items() if at >= start]:
                del opened[inner]
        elif mark != "**" or "*" not in opened:  # That is one bold run ending where the next begins.
            if after.strip():
                opened[mark] = (len(pieces), before)
            is_inside_a_word = mark == "_" and before.isalnum() and after.isalnum()
            pieces.append(mark if is_inside_a_word else self._literal(mark))

    def _emphasised(self, words: str, mark: str, before: str, after: str) -> str:
        inner = words.rstrip()
        space = words[len(inner) :]
        # Markdown would show its stars where they stand between a letter and punctuation.
        is_stuck = before.isalnum() and not inner[0].isalnum()
        is_stuck |= after.isalnum() and not space and not inner[-1].isalnum()
        if self.escaping is not Escaping.MARKDOWN or is_stuck:
            return words
        stars = "*" if mark == "_" else "**"
        return f"{stars}{inner}{stars}{space}"
