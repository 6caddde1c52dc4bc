"""Finds the outermost elements in the Markdown renderer's own HTML, where every "<" starts a tag."""

import re
from collections.abc import Iterator

_TAG = re.compile(r"<(/?)[a-z][^>]*?(/?)>")


def element_ends(html: str) -> Iterator[int]:
    depth = 0
    for tag in _TAG.finditer(html):
        depth += -1 if tag[1] else 0 if tag[2] else 1
        if depth == 0:
            yield tag.end()


def count_elements(html: str) -> int:
    return sum(1 for _ in element_ends(html))
