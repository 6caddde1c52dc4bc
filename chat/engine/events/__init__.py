"""Tells open pages that a conversation has changed, in this process and in others."""
