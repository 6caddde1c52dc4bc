"""Stores and erases answers, and works out which questions apply."""
