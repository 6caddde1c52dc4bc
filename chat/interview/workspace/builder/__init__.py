"""Edits a journey's draft, and publishes it."""
