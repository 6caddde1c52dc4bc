"""A schema as Claude's structured output takes it."""

from collections.abc import Iterator
from typing import Any

from chat.engine.core.model import ModelError
from chat.engine.providers.schema import plain_schema

_UNIONS = ("anyOf", "oneOf", "allOf")


def output_format(schema: dict[str, Any]) -> dict[str, Any]:
    """Returns the request's `format`. Raises `ModelError`, naming each field that Claude could not fill."""
    # The API enforces only a subset of JSON Schema, and the SDK moves the rest into descriptions.
    from anthropic import transform_schema

    plain = plain_schema(schema)
    if problems := list(dict.fromkeys(_problems(plain, schema.get("title", "reply")))):
        raise ModelError("request", f"Claude cannot write this schema. {' '.join(problems)}")
    return {"type": "json_schema", "schema": transform_schema(plain)}


def _problems(schema: dict[str, Any], path: str) -> Iterator[str]:
    if "$ref" in schema:
        yield f"{path} is recursive: use a flat list, or a model for each level."
    elif not schema.keys() & {"type", "enum", "const", *_UNIONS}:
        yield f"{path} can be anything: give it a type."
    elif schema.get("type") == "object" and "properties" not in schema:
        # The SDK would close it, so that it could only ever be empty.
        yield f"{path} is a dictionary: use a list of models, each with a key and a value."
    for name, field in schema.get("properties", {}).items():
        yield from _problems(field, f"{path}.{name}")
    for union in _UNIONS:
        for member in schema.get(union, ()):
            yield from _problems(member, path)
    if isinstance(schema.get("items"), dict):
        yield from _problems(schema["items"], f"{path}[]")
