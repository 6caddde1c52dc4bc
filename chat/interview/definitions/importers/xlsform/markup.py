"""Turns a label's mix of Markdown and HTML into Markdown, or into plain words."""

import html
import re

NAME_IN_WORDS = re.compile(r"\$\{\s*([^{}\s]{1,255})\s*\}")

_BREAK = re.compile(r"</?(?:br|p|div|h[1-6]|li|ul|ol|tr)\b[^<>]{0,500}>", re.IGNORECASE)
_BOLD = re.compile(r"</?(?:b|strong)>", re.IGNORECASE)
_TAG = re.compile(r"</?(?:span|font|i|u|em|a|big|small|sub|sup|center|table|td|th)\b[^<>]{0,500}>", re.I)
_HTML_LINK = re.compile(r"""<a href=["']([^"'<>]{1,2000})["'][^<>]{0,200}>([^<>]{1,500})</a>""", re.I)
_LINK = re.compile(r"\[([^\[\]]{1,500})\]\(([^()\s]{1,2000})\)")
_HEADING = re.compile(r"^ {0,3}(#{1,6})(?!#) *(?=[^\W\d]|[*_])|^ {0,3}(#{1,6}) +(?=\d)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w\\])(\*{1,3}|_{1,3})(?![\s*_])([^*\n]{1,1000}?)(?<![\s_])\1(?!\w)")


def as_markdown(text: str) -> str:
    text = _TAG.sub("", _BOLD.sub("**", _BREAK.sub("\n", _HTML_LINK.sub(r"[\2](\1)", text))))
    return _HEADING.sub(lambda found: f"{found[1] or found[2]} ", text).strip()


def as_plain(text: str) -> str:
    text = _LINK.sub(r"\1 (\2)", _HEADING.sub("", as_markdown(text)))
    text = _EMPHASIS.sub(r"\2", text).replace("**", "")
    return " ".join(html.unescape(re.sub(r"\\([*_#\\])", r"\1", text)).split())
