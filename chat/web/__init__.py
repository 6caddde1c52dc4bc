"""Serves conversations: pages and forms, live updates, and the HTTP API."""
