"""Finds a model's quotation in what the person really said."""

import re
from collections.abc import Iterator

from chat.conversations import Conversation
from chat.interview.interviewer.events import Quote
from chat.interview.models import Answer
from chat.interview.reading.text import EDGE

_EDGE = rf"(?i:{EDGE})(?:(?<!\d)|(?![.,]?\d))(?:(?<!\d[.,])|(?!\d))"
# Models straighten quotation marks and dashes when they quote.
_LOOKALIKES = ("'‘’`´", '"“”„', "-‐‑–—")


def find_quote(conversation: Conversation, quote: str) -> Quote | None:
    """Returns where the person said it, or None if they never did."""
    if not quote.split():
        return None
    pattern = pattern_for(quote)
    for text, source in _everything_said(conversation):
        if found := pattern.search(text):
            return Quote(found[0], source, text[: found.start()], text[found.end() :])
    return None


def pattern_for(quote: str) -> re.Pattern[str]:
    words = ("".join(map(_any_lookalike, word)) for word in quote.split())
    # The "50" of "500" and the "no" of "know" were never said.
    return re.compile(_EDGE + r"\s+".join(words) + _EDGE, re.IGNORECASE)


def _any_lookalike(character: str) -> str:
    group = next((group for group in _LOOKALIKES if character in group), None)
    return f"[{re.escape(group)}]" if group else re.escape(character)


def _everything_said(conversation: Conversation) -> Iterator[tuple[str, str]]:
    """Yields all that a model was sent, so that a guess at private words cannot be confirmed."""
    inputs = conversation.inputs.filter(private=False).exclude(message=None)
    for text in inputs.order_by("-pk").values_list("text", flat=True):
        yield text, Answer.Source.TYPED
    cards = conversation.calls.filter(name="askUser", cause="", private=False).exclude(ended_at=None)
    for call in cards.order_by("-pk"):
        yield call.output.get("other") or call.output.get("entered", ""), Answer.Source.TYPED
        if "button" not in call.output:  # An offer's labels are the server's words.
            yield ", ".join(call.output["selected"]), Answer.Source.TAPPED
