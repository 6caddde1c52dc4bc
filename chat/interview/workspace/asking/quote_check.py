"""Keeps a quotation that the model made up from being shown as one."""

import asyncio
import html
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from chat.ai import Delta, Middleware, Reasoning, Reply, Request, Text
from chat.interview.analysis.quotations import as_said, count_words, replace_quotations

_LONGEST_TERM = 3  # In words. So few in quotation marks are more often a term than a quote.
_MARKDOWN = re.compile(r"^[ \t]*>|[*_]", re.MULTILINE)  # Emphasis, and a block quote's further lines.


def checked(text: str, sources: Sequence[str], asked: Sequence[str] = ()) -> str:
    """Returns the text with only the quotations that one of `sources` has, word for word.

    A short term, or words that the person `asked` with, lose their marks. Any other quotation is removed.
    """

    def check(quotation: str, inside: str) -> str:
        words = _MARKDOWN.sub("", inside)
        if not count_words(words) or any(as_said(one, sources) for one in {inside, words}):
            return quotation
        if count_words(words) <= _LONGEST_TERM or as_said(words, asked):
            return re.sub("[\"'“”„‟‘’«»‹›>]\\B|\\B[\"'“”„‟‘’«»‹›>]", "", inside).strip()
        return _("(a quote was removed here, because it is not in the answers that were read)")

    plain = text
    while (unescaped := html.unescape(plain)) != plain:  # Markdown would show `&quot;` as a mark.
        plain = unescaped
    result = replace_quotations(plain, check)
    return text if result == plain else result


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
                    yield await asyncio.to_thread(self._checked, event, [*asked, *self.terms])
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
