"""Finds and withdraws the cards that wait for the person. Call these with the row locked."""

from collections.abc import Callable

from chat.engine.core.calls import Call, Cause
from chat.engine.transcript import history, reading
from chat.models import Conversation


def open_cards(conversation: Conversation) -> list[Call]:
    """Returns the calls whose cards are open. Each has `id`, `name`, and as `input` what the card shows."""
    return [row.as_call() for row in reading.open_calls(conversation) if row.interactive]


def withdraw_cards(conversation: Conversation, where: Callable[[Call], bool] = lambda call: True) -> bool:
    """Closes open cards as no longer needed, and returns whether there were any."""
    stale = [row for row in reading.open_calls(conversation) if row.interactive and where(row.as_call())]
    history.close_cards(conversation, stale, Cause.WITHDRAWN)
    return bool(stale)
