"""Pydantic's JSON Schema, reduced to what a model needs and an API accepts."""

from collections.abc import Mapping
from typing import Any

_HOLD_SCHEMAS = {
    *("items", "prefixItems", "contains", "additionalProperties", "propertyNames"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
}
_HOLD_NAMED_SCHEMAS = {"properties", "patternProperties", "dependentSchemas"}
_HOLD_DATA = {
    *("type", "description", "enum", "const", "default", "examples", "required", "dependentRequired"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "format"),
    *("minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
}
_DEFINITIONS = "#/$defs/"


def plain_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Inlines references, and drops titles and non-standard keywords. Only recursion keeps its `$defs`."""
    definitions = schema.get("$defs", {})
    recursive: list[str] = []

    def reduce(node: Any, inside: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [reduce(item, inside) for item in node]
        if not isinstance(node, Mapping):
            return node
        result = follow(node["$ref"], inside) if "$ref" in node else {}
        for keyword, value in node.items():
            if keyword in _HOLD_DATA:
                result[keyword] = value
            elif keyword in _HOLD_SCHEMAS:
                result[keyword] = reduce(value, inside)
            elif keyword in _HOLD_NAMED_SCHEMAS:
                result[keyword] = {name: reduce(item, inside) for name, item in value.items()}
        return result

    def follow(reference: str, inside: tuple[str, ...]) -> Any:
        name = reference.removeprefix(_DEFINITIONS)
        if name in definitions and name not in inside:
            return reduce(definitions[name], (*inside, name))
        if name in definitions and name not in recursive:
            recursive.append(name)
        return {"$ref": reference}

    result: dict[str, Any] = {"type": "object", **reduce(schema, ())}
    for name in recursive:  # The list can grow on the way.
        result.setdefault("$defs", {})[name] = reduce(definitions[name], (name,))
    return result
