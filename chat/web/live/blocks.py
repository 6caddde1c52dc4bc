"""Renders growing Markdown without rendering its finished blocks again."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from chat.web.live.long_blocks import LongBlock, shorten
from chat.web.live.markdown import render
from chat.web.live.markup import count_elements

# Where a block may begin: after a blank line, or with a fence, a list's marker or a table's two first lines.
_LIKELY_START = re.compile(
    r"\n(?:[ \t\r]*\n(?=\S)|(?=```|~~~|(?:[-*+]|\d+[.)]) ))([^\n]*\n)|\n(\|[^\n]*\n\|[-:| ]+\n)"
)
_LINK_DEFINITION = re.compile(r"(?:^|\r)[ \t>*+\-\d.)\ufeff]*\[(?:[^\[\]\\]|\\[\s\S])++\]:", re.MULTILINE)

LONG = 400  # Once an open block has more characters than this, its finished lines are not rendered again.


class Patch(NamedTuple):
    """A change to rendered Markdown: keep the first `keep` blocks, and replace the rest with `html`.

    `inside` is a CSS selector within the text's element. With it, the patch applies to the items, rows or
    lines of the element that it selects.
    """

    keep: int
    html: str
    inside: str = ""


class BlockStream:
    def __init__(self) -> None:
        self._start = 0  # Of the text that is still open.
        self._searched = 0
        self._finished_blocks = 0
        self._has_definitions = False
        self._long: LongBlock | None = None  # The first open block, if its beginning is finished.
        self._has_followers = False

    def update(self, text: str) -> list[Patch]:
        """Takes all the text so far, and returns the patches that bring its HTML up to date."""
        # A link definition can change any block before or after it, so nothing is finished any more.
        if not self._has_definitions and _defines_a_link(self._source(text, len(text))):
            self._has_definitions, self._start, self._finished_blocks, self._long = True, 0, 0, None
        last_line_end = text.rfind("\n", self._searched) + 1
        patches = self._patches(text)
        if last_line_end and not self._has_definitions:
            self._finish_blocks(text)
            self._finish_lines(text, last_line_end)
            self._searched = last_line_end
        return patches

    def _source(self, text: str, end: int) -> str:
        long = self._long
        return long.head + text[long.start : end] if long else text[self._start : end]

    def _patches(self, text: str) -> list[Patch]:
        keep, long = self._finished_blocks, self._long
        html = render(self._source(text, len(text)))
        if long and (split := long.split(html)):
            rest, followers = split
            patches = [Patch(long.kept, rest, f">:nth-child({keep + 1}){long.inside}")]
            if followers or self._has_followers:
                patches.append(Patch(keep + 1, followers))
            self._has_followers = bool(followers)
            return patches
        self._long, self._has_followers = None, True
        return [Patch(keep, render(text[self._start :]) if long else html)]

    def _finish_blocks(self, text: str) -> None:
        cuts = deque(self._likely_starts(text))
        while cuts:
            cut, end = cuts.popleft()
            before = render(self._source(text, cut))
            # The renderer itself says whether the line starts a new block or goes on with a fence or list.
            if before + render(text[cut:end]) == render(self._source(text, end)):
                self._start, self._long = cut, None
                self._finished_blocks += count_elements(before)
            elif cuts:
                # Each miss renders the whole open block, so trying them all would take quadratic time.
                cuts = deque([cuts[-1]])

    def _likely_starts(self, text: str) -> Iterator[tuple[int, int]]:
        position = self._long.start if self._long else self._start
        # A new line can complete a start that began on the line before it.
        position = max(position, text.rfind("\n", position, max(self._searched - 1, 0)))
        while line := _LIKELY_START.search(text, position):
            position = line.end() - 1
            if line.end() > self._searched:
                yield line.span(line.lastindex or 0)

    def _finish_lines(self, text: str, end: int) -> None:
        if len(source := self._source(text, end)) > LONG:
            self._long = shorten(source, self._long, text, end) or self._long


def _defines_a_link(text: str) -> bool:
    return "]:" in text and _LINK_DEFINITION.search(text) is not None
