"""Turns typed text into values.

Each type's reader finds *readings*. `rule.decide` then says whether to store one, to offer them, or to ask.
"""
