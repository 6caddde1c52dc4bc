"""The outcome of checking a file: its content, or the reason why it cannot be used."""

from dataclasses import dataclass

MEGABYTE = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Content:
    """A file as it is stored and sent."""

    media_type: str
    data: bytes
    pages: int = 0


class Unusable(Exception):
    """A file cannot be used. The message says why, and what the person can do about it."""
