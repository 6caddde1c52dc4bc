"""Finds a model's quotation in what the person really said."""

import re
from collections.abc import Iterator

from chat.conversations import Conversation
from chat.interview.models import Answer

# Models straighten quotation marks and dashes when they quote.
_LOOKALIKES = ("'‘’`´", '"“”„', "-‐‑–—")


def find_quote(conversation: Conversation, quote: str) -> tuple[str, str] | None:
    """The person's own words and their source, or None if they never gave them."""
    if not quote.split():
        return None
    pattern = pattern_for(quote)
    for text, source in _everything_said(conversation):
        if found := pattern.search(text):
            return found[0], source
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
        yield call.output.get("other", ""), Answer.Source.TYPED
        yield ", ".join(call.output["selected"]), Answer.Source.TAPPED
