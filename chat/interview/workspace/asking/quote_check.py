"""Keeps a quotation that the model made up from being shown as one."""

import html
import re
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from chat.ai import Delta, Middleware, Reasoning, Reply, Request, Text
from chat.interview.reading.text import searchable

_LONGEST_TERM = 3  # In words. So few in quotation marks are more often a term than a quote.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"  # Thai, Japanese and Chinese, in which each character is a word.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_IN_A_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_PARAGRAPH_END = r"(?=\n[ \t]*\n|\Z)"
_NOT_AFTER_A_WORD = rf"(?<![^\W_{_UNSPACED}])"
_QUOTATION = re.compile(
    "|".join(
        [
            r"^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)*>(.*(?:\n[ \t]*\S.*)*)",  # Markdown's block quote.
            rf"{_NOT_AFTER_A_WORD}[\"＂”]({_IN_A_PARAGRAPH}+?)(?:[\"＂”]|{_PARAGRAPH_END})",
            rf"[“„‟]({_IN_A_PARAGRAPH}+?)(?:[”“\"]|{_PARAGRAPH_END})",
            rf"[«»‹「『]({_IN_A_PARAGRAPH}+?)(?:[»«›」』]|{_PARAGRAPH_END})",
            # A single mark is also an apostrophe, so it must be closed, and soon.
            rf"{_NOT_AFTER_A_WORD}['‘‚]({_IN_A_PARAGRAPH}{{1,1000}}?)['’‘](?![^\W_])",
        ]
    ),
    re.MULTILINE,
)


def checked(text: str, sources: Iterable[str], asked: Iterable[str] = ()) -> str:
    """Returns the text with only the quotations that one of `sources` has, word for word.

    A short term, or words that the person `asked` with, lose their marks. Any other quotation is removed.
    """
    real, own = "\n".join(map(_words, sources)), "\n".join(map(_words, asked))

    def check(quotation: re.Match[str]) -> str:
        inside = next(group for group in quotation.groups() if group is not None)
        words = _words(inside)
        if words in real or words.isspace():
            return quotation[0]
        if words in own or len(words.split()) <= _LONGEST_TERM:
            return re.sub("[\"'“”„‟‘’«»‹›>]\\B|\\B[\"'“”„‟‘’«»‹›>]", "", inside).strip()
        return _("(a quote was removed here, because it is not in the answers that were read)")

    plain = text
    while (unescaped := html.unescape(plain)) != plain:  # Markdown would show `&quot;` as a mark.
        plain = unescaped
    result = _QUOTATION.sub(check, plain)
    return text if result == plain else result


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(searchable(text)))} "


@dataclass
class QuoteCheck(Middleware):
    """Holds a reply's words back until it is whole, and then checks its quotations."""

    sources: Sequence[str]
    terms: Sequence[str] = ()  # Such as themes' names, which nobody said. They only lose their marks.

    async def stream(self, request: Request) -> AsyncGenerator[Delta | Reply, None]:
        asked = [
            part.text
            for message in request.messages
            for part in message.parts
            if message.role == "user" and isinstance(part, Text)
        ]
        async with aclosing(self.model.stream(request)) as events:
            async for event in events:
                if isinstance(event, Reply):
                    yield self._checked(event, [*asked, *self.terms])
                elif event.kind == "tool-call":
                    yield event

    def _checked(self, reply: Reply, asked: list[str]) -> Reply:
        parts = list(reply.parts)
        for index, part in enumerate(parts):
            if isinstance(part, Text | Reasoning):
                text = checked(part.text, self.sources, asked)
                if text != part.text:
                    # The provider's own block is kept for thinking, which must go back to it unchanged.
                    parts[index] = Text(text) if isinstance(part, Text) else replace(part, text=text)
        return replace(reply, parts=tuple(parts))
