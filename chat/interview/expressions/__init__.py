"""The one language of conditions, checks, computed values and option filters.

See docs/reference/expressions.md.
"""
