"""Registers the workspace with the admin, which looks for a module of this name."""

from chat.interview.workspace import journeys  # noqa: F401
