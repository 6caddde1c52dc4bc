"""Summaries, tags and themes: a model proposes them on the queue, and the server checks and counts."""
