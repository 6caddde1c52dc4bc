"""Reads HTML strictly, refusing whatever a browser would have to repair."""

from html.parser import HTMLParser

VOID = {"br", "hr", "img", "input"}


class Fragment(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.blocks = []  # For each top-level element, all of its tags and text.
        self.tags = []
        self.text = ""
        self._open = []
        self.feed(html)
        self.close()
        assert self._open == []

    def attributes(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]

    def handle_starttag(self, tag, attributes):
        assert not (tag == "a" and "a" in self._open), "A link inside a link"
        if not self._open:
            self.blocks.append([])
        self.blocks[-1].append(self.get_starttag_text())
        self.tags.append((tag, dict(attributes)))
        if tag not in VOID:
            self._open.append(tag)

    def handle_endtag(self, tag):
        if tag not in VOID:
            assert self._open.pop() == tag
            self.blocks[-1].append(f"</{tag}>")

    def handle_data(self, data):
        assert self._open, f"{data!r} is outside every element"
        self.blocks[-1].append(data)
        self.text += data

    def handle_comment(self, data):
        raise AssertionError(f"Raw markup: {data!r}")

    handle_decl = handle_pi = unknown_decl = handle_comment
