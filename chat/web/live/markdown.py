"""Markdown from a model, as inert HTML: no raw markup, no script links and no images."""

import re

import comrak
from django.utils.html import escape
from django.utils.safestring import SafeString

from chat.engine.core.text import clean

_EXTENSIONS = comrak.ExtensionOptions()
_EXTENSIONS.table = _EXTENSIONS.strikethrough = _EXTENSIONS.autolink = True
_OPTIONS = comrak.RenderOptions()
_OPTIONS.escape = _OPTIONS.hardbreaks = _OPTIONS.compact_html = True

# Empty table cells are filled in, so a few kilobytes of Markdown can make megabytes of HTML.
_MAX_HTML_LENGTH = 500_000

# A line that opens with a tag would come out as bare text outside any block. A character in front of
# the tag, removed afterwards, makes it an ordinary paragraph.
_GUARD = "\ufdd0"
_LEADING_TAG = re.compile(
    r"(?:^|(?<=\r))([ \t>*+\-\d.)\ufeff]*)<(?!https?://|mailto:)(?=[A-Za-z/!?])", re.MULTILINE
)
_IMAGE = re.compile(r'<img src="([^"]*)" alt="([^"]*)"[^>]*>')
# A form feed in a fence's language would start another class.
_EXTRA_CLASSES = re.compile(r'(<code class="[^"\f]*)\f[^"]*')
_LINK_TAG = re.compile(r"(<a [^>]*>|</a>)")
_OUTSIDE_LINK = re.compile(r'<a [^>]*href="(?!/\w)[^>]*>')
# The renderer empties dangerous addresses, but lets images as data through.
_NO_ADDRESS = re.compile(r'<a href="(?:data:[^"]*)?"', re.IGNORECASE)


def render(text: str) -> SafeString:
    text = clean(text)
    if "<" in text:
        text = _LEADING_TAG.sub(rf"\1{_GUARD}<", text)
    html: str = comrak.render_markdown(text, _EXTENSIONS, None, _OPTIONS)
    if len(html) > _MAX_HTML_LENGTH:
        html = f"<pre>{escape(text)}</pre>"
    if "<img" in html:
        html = _IMAGE.sub(lambda image: f'<a href="{image[1]}">{image[2] or image[1]}</a>', html)
    if "<a " in html:
        html = _NO_ADDRESS.sub("<a", _without_inner_links(html))
    if "\f" in html:
        html = _EXTRA_CLASSES.sub(r"\1", html)
    return SafeString(
        html.replace(_GUARD, "")
        .replace("<a href=", '<a target="_blank" rel="noopener noreferrer nofollow" href=')
        .replace("<pre>", '<pre tabindex="0">')
        .replace("<table>", '<table tabindex="0">')
    )


def without_outside_links(html: str) -> SafeString:
    """Disables every link in HTML from `render`, except those to paths on this site."""
    return SafeString(_OUTSIDE_LINK.sub("<a>", html))


def _without_inner_links(html: str) -> str:
    """Removes the tags of links that are nested in a link. A browser would end the outer link there."""
    pieces, depth = _LINK_TAG.split(html), 0
    for index in range(1, len(pieces), 2):
        closes = pieces[index] == "</a>"
        depth -= closes
        if depth:
            pieces[index] = ""
        depth += not closes
    return "".join(pieces)
