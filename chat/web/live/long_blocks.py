"""Lets a long code block, list or table grow without rendering its finished lines again.

A short head stands in for those lines: the fence, the table's header, or one dummy item of the list.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from chat.web.live.markdown import render
from chat.web.live.markup import count_elements, element_ends

_FENCE = re.compile(r"\n*((?:```|~~~)[^\n]*\n)")
_TABLE_HEADER = re.compile(r"\n*(\|[^\n]*\n\|[-:| ]+\n)")
_LIST_MARKER = re.compile(r"(?:[-*+]|\d+[.)]) ")


@dataclass(frozen=True, slots=True)
class LongBlock:
    head: str
    opening: str  # The HTML that the head accounts for.
    closing: str
    inside: str = ""  # Selects, within the block, the element that grows.
    start: int = 0  # Of the text that follows the head.
    kept: int = 0  # The items, rows or lines before `start`.

    def split(self, html: str) -> tuple[str, str] | None:
        """Splits HTML into what follows the head within the block, and the blocks after it.

        Returns None if the head has ceased to fit, as when a blank line makes every item of a list a
        paragraph.
        """
        if not html.startswith(self.opening):
            return None
        # Only a list can hold its own closing tag.
        end = html.find(self.closing) + len(self.closing) if self.inside else next(element_ends(html))
        return html[len(self.opening) : end - len(self.closing)], html[end:]

    def count(self, html: str) -> int:
        return html.count("\n") if self.inside == ">code" else count_elements(html)


def shorten(source: str, before: LongBlock | None, text: str, end: int) -> LongBlock | None:
    """Returns a `LongBlock` whose head replaces all but the last line of `source`.

    `source` is the open block up to `end`. Returns None unless the shortened block renders the same way.
    """
    line = source[source.rfind("\n", 0, -1) + 1 :]
    if line.isspace() or "\r" in source:
        return None
    html = render(source)
    if count_elements(html) != 1:
        return None
    fitting = []
    for block in _candidates(source, line):
        last, followers = block.split(render(block.head + line)) or ("", "")
        if last and not followers and html.endswith(last + block.closing):
            fitting.append((block, last))
    if len(fitting) != 1:  # Some items look the same in a tight list and a loose one.
        return None
    [(block, last)], start = fitting, end - len(line)
    if not block.split(render(block.head + text[start:])):
        return None
    opening = before.opening if before else block.opening if block.inside else html[: html.index(">") + 1]
    if not html.startswith(opening):
        return None
    dropped = html[len(opening) : -len(last + block.closing)]
    return replace(block, start=start, kept=(before.kept if before else 0) + block.count(dropped))


def _candidates(source: str, line: str) -> Iterator[LongBlock]:
    if fence := _FENCE.match(source):
        closing = "</code></pre>"
        yield LongBlock(fence[1], render(fence[1]).removesuffix(closing), closing, ">code")
    elif header := _TABLE_HEADER.match(source):
        opening = render(header[1]).removesuffix("</table>") + "<tbody>"
        yield LongBlock(header[1], opening, "</tbody></table>", ">tbody")
    elif marker := _LIST_MARKER.match(line):
        for head in (f"{marker[0]}x\n", f"{marker[0]}x\n\n"):
            # It takes a second item to show whether the list is loose.
            two_items = render(head + head)
            yield LongBlock(head, two_items[: two_items.index("</li>") + 5], two_items[-5:])
