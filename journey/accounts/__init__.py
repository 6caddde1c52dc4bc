"""Signing in and out, and creating the first admin."""
