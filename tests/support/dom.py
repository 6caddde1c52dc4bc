"""Just enough of a DOM to read a page and apply the socket's frames to it, with no browser."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

VOID = {"area", "br", "col", "hr", "img", "input", "link", "meta", "source", "wbr"}


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict = field(default_factory=dict)
    nodes: list = field(default_factory=list)  # Elements and strings.

    @property
    def children(self):
        return [node for node in self.nodes if isinstance(node, Element)]

    @property
    def text(self):
        """With each run of white space as one space."""
        return " ".join("".join(self._strings()).split())

    def all(self, selector):
        """The descendants that match one `tag`, `#id` or `.class`."""
        for child in self.children:
            if child._matches(selector):
                yield child
            yield from child.all(selector)

    def find(self, selector):
        return next(self.all(selector), None)

    def apply(self, frame):
        """As htmx does, it looks up every target before the first swap, and skips those that are missing."""
        swaps = [
            (self._select(partial.attributes["hx-target"]), partial) for partial in parse(frame).children
        ]
        for target, partial in swaps:
            if target:
                target._swap(partial.attributes["hx-swap"], partial)

    def _select(self, selector):
        first, *steps = selector.split(">")
        found = self.find(first)
        for step in steps if found else []:
            number = step.removeprefix(":nth-child(").rstrip(")")
            found = found.children[int(number) - 1] if number.isdecimal() else found.find(step)
        return found

    def _swap(self, style, new):
        if self.tag == "code":
            kept = "".join(self.nodes).split("\n")[: int(style.split(":")[1])]
            self.nodes = ["".join([*(line + "\n" for line in kept), *new.nodes])]
        elif style.startswith("tail from:"):
            first = int(self.children[0].attributes.get("data-depth", 0)) if self.children else 0
            kept = self.children[: max(0, int(style.split(":")[1].split()[0]) - first)]
            self.nodes = [node for child in kept + new.children for node in (child, "\n")]
        else:
            assert style == "innerMorph", style
            self.nodes = new.nodes

    def _matches(self, selector):
        if selector[0] == "#":
            return self.attributes.get("id") == selector[1:]
        if selector[0] == ".":
            return selector[1:] in self.attributes.get("class", "").split()
        return self.tag == selector

    def _strings(self):
        for node in self.nodes:
            yield from node._strings() if isinstance(node, Element) else [node]


class _Builder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("")]

    def handle_starttag(self, tag, attributes):
        element = Element(tag, dict(attributes))
        self.open[-1].nodes.append(element)
        if tag not in VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        if any(element.tag == tag for element in self.open):
            while self.open.pop().tag != tag:
                pass

    def handle_data(self, data):
        self.open[-1].nodes.append(data)


def parse(html):
    builder = _Builder()
    builder.feed(html)
    builder.close()
    return builder.open[0]
