"""Guided mode: the operator's own questions, in order, with the parser in place of a model."""
