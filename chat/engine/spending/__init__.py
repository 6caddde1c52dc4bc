"""Caps on what the model may cost. Each call reserves its worst case first, and settles afterwards."""
