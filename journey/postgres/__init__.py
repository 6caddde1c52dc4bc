"""A Postgres of our own, for when DATABASE_URL names none."""
