"""Turns a conversation into HTML: once for a page, and again in fragments as it changes."""
