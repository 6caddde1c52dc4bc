"""The ways to a new journey."""
