"""Postgres: a private cluster for when DATABASE_URL names none, and our variant of Django's backend."""
