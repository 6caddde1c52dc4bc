"""Renders growing Markdown without rendering its finished blocks again."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from chat.live.markdown import render

_LINE_AFTER_A_BLANK = re.compile(r"\n[ \t\r]*\n(\S[^\n]*\n)")
_LINK_DEFINITION = re.compile(r"(?:^|\r)[ \t>*+\-\d.)\ufeff]*\[(?:[^\[\]\\]|\\[\s\S])++\]:", re.MULTILINE)
_TAG = re.compile(r"<(/?)[a-z][^>]*?(/?)>")


class Patch(NamedTuple):
    """Keep the first `keep` blocks, and replace the rest with `html`."""

    keep: int
    html: str


class BlockStream:
    def __init__(self) -> None:
        self._start = 0  # Of the text that is still open.
        self._searched = 0
        self._finished_blocks = 0
        self._has_definitions = False

    def update(self, text: str) -> Patch:
        """Takes all the text so far."""
        # A link definition can change any block before or after it, so nothing is finished any more.
        if not self._has_definitions and _defines_a_link(text[self._start :]):
            self._has_definitions, self._start, self._finished_blocks = True, 0, 0
        keep = self._finished_blocks
        finished = "" if self._has_definitions else self._finish_blocks(text)
        return Patch(keep, finished + render(text[self._start :]))

    def _finish_blocks(self, text: str) -> str:
        finished = ""
        cuts = deque(self._new_lines_after_a_blank(text))
        while cuts:
            cut, end = cuts.popleft()
            before = render(text[self._start : cut])
            # The renderer itself says whether the line starts a new block or goes on with a fence or list.
            if before + render(text[cut:end]) == render(text[self._start : end]):
                finished += before
                self._start = cut
                self._finished_blocks += _count_blocks(before)
            elif cuts:
                # Each miss renders the whole open block, so trying them all would take quadratic time.
                cuts = deque([cuts[-1]])
        return finished

    def _new_lines_after_a_blank(self, text: str) -> Iterator[tuple[int, int]]:
        while line := _LINE_AFTER_A_BLANK.search(text, self._searched):
            self._searched = line.end() - 1
            yield line.span(1)


def _defines_a_link(text: str) -> bool:
    return "]:" in text and _LINK_DEFINITION.search(text) is not None


def _count_blocks(html: str) -> int:
    blocks = depth = 0
    for closes, is_void in _TAG.findall(html):
        depth += -1 if closes else 0 if is_void else 1
        blocks += depth == 0
    return blocks
