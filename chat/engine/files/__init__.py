"""Checks an upload by its content, and turns it into something that a model takes."""
