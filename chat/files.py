"""Reads the files that people bring. See docs/developers/apps.md."""

from chat.engine.files.content import Content, Unusable
from chat.engine.files.images import read_image
from chat.engine.files.texts import read_text

__all__ = [
    "Content",
    "Unusable",
    "read_image",
    "read_text",
]
