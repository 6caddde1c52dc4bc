"""Turns what a person typed into a clean value, or into a question that names what is unclear.

The rule is the right value or a question, never a wrong value. Each question type calls its own reader.
"""
