"""Tidies the names and sentences that a model or an operator writes."""

from chat.interview.reading.text import comparable, tidy
from chat.interview.text import storable


def one_line(text: str) -> str:
    return " ".join(tidy(storable(text)).split())


def name_key(name: str) -> str:
    """Returns what two labels' names must differ by."""
    return comparable(one_line(name))
