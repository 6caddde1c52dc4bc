"""Conversations in Postgres: the commands that change them and the runs that answer them."""
