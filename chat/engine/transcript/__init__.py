"""Locks, reads and appends to the messages of a conversation."""
