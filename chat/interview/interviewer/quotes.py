"""Finds a model's quotation in what the person really said."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from chat.conversations import Conversation
from chat.interview.models import Answer

# Models straighten quotation marks and dashes when they quote.
_LOOKALIKES = ("'‘’`´", '"“”„', "-‐‑–—")


class Quote(NamedTuple):
    words: str  # As the person wrote them.
    source: str
    message: str  # All that they sent with them.
    is_latest: bool


def find_quote(conversation: Conversation, quote: str) -> Quote | None:
    """Returns where the person said it, or None if they never did."""
    if not quote.split():
        return None
    pattern = pattern_for(quote)
    for number, (text, source) in enumerate(_everything_said(conversation)):
        if found := pattern.search(text):
            return Quote(found[0], source, text, is_latest=number == 0)
    return None


def pattern_for(quote: str) -> re.Pattern[str]:
    words = ("".join(map(_any_lookalike, word)) for word in quote.split())
    return re.compile(r"\s+".join(words), re.IGNORECASE)


def _any_lookalike(character: str) -> str:
    group = next((group for group in _LOOKALIKES if character in group), None)
    return f"[{re.escape(group)}]" if group else re.escape(character)


def _everything_said(conversation: Conversation) -> Iterator[tuple[str, str]]:
    for text in conversation.inputs.exclude(message=None).order_by("-pk").values_list("text", flat=True):
        yield text, Answer.Source.TYPED
    for call in conversation.calls.filter(name="askUser", cause="").exclude(ended_at=None).order_by("-pk"):
        yield call.output.get("other") or call.output.get("entered", ""), Answer.Source.TYPED
        yield ", ".join(call.output["selected"]), Answer.Source.TAPPED
