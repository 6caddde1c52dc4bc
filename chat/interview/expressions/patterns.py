"""Matches text against a regular expression in linear time, with the Rust engine that Pydantic has."""

from functools import lru_cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

_LONGEST = 1000


def is_a_pattern(pattern: str) -> bool:
    return _matcher(pattern) is not None


def matches(text: str, pattern: str) -> bool:
    """Returns whether all of the text matches."""
    matcher = _matcher(pattern)
    return matcher is not None and matcher.isinstance_python(text)


@lru_cache(256)
def _matcher(pattern: str) -> SchemaValidator | None:
    if len(pattern) > _LONGEST:
        return None
    try:
        SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))  # As in "a)(b".
        return SchemaValidator(core_schema.str_schema(pattern=f"^(?:{pattern})$", regex_engine="rust-regex"))
    except SchemaError:
        return None
