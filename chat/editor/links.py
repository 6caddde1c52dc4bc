"""Finds and renders the links in the site's Markdown.

An address can leak data to another site, so links are disabled until their page or post is published.
"""

import re
from collections.abc import Iterable
from html import unescape

from django.utils.safestring import SafeString, mark_safe

from chat.agents import render_markdown

# The renderer escapes all text and never nests links, so this finds exactly the real ones.
_LINK = re.compile(r'<a [^>]*?href="(?P<address>[^"]*)"[^>]*>(?P<text>.*?)</a>', re.DOTALL)
_LOCAL = re.compile(r"#|/(?![/\\])")


def render(text: str, *, is_public: bool) -> SafeString:
    def rewrite(link: re.Match[str]) -> str:
        address, words = link["address"], link["text"]
        if not is_public:
            shown = "" if words == address else f" <small>({address})</small>"
            return f'<span class="held-link">{words}</span>{shown}'
        return f'<a href="{address}">{words}</a>' if _LOCAL.match(address) else link[0]

    return mark_safe(_LINK.sub(rewrite, render_markdown(text)))


def outside_addresses(texts: Iterable[str]) -> list[str]:
    return [address for address in _addresses(texts) if not _LOCAL.match(address)]


def local_addresses(texts: Iterable[str]) -> list[str]:
    return [address for address in _addresses(texts) if _LOCAL.match(address)]


def _addresses(texts: Iterable[str]) -> list[str]:
    found = (link["address"] for text in texts for link in _LINK.finditer(render_markdown(text)))
    return list(dict.fromkeys(map(unescape, found)))
