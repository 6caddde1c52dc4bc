"""The subset of JSON Schema that the API accepts for structured output."""

import json
import re
from graphlib import CycleError, TopologicalSorter

from chat.testing.content import Json
from chat.testing.rejection import Rejected, require

_REFERENCE = re.compile(r'"#/\$defs/([^"]+)"')
_UNSUPPORTED = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "maxItems", "oneOf", "not"),
}


def check_output_format(output_format: Json) -> None:
    path = "output_config.format"
    require(output_format.get("type") == "json_schema", path, "type must be 'json_schema'")
    require(isinstance(output_format.get("schema"), dict), path, "schema must be an object")
    _check(output_format["schema"], f"{path}.schema")
    definitions = output_format["schema"].get("$defs", {})
    uses = {name: _REFERENCE.findall(json.dumps(schema)) for name, schema in definitions.items()}
    try:
        TopologicalSorter(uses).prepare()
    except CycleError:
        raise Rejected(f"{path}.schema: recursive schemas are not supported") from None


def _check(schema: Json, path: str) -> None:
    unsupported = sorted(schema.keys() & _UNSUPPORTED)
    require(not unsupported, path, f"{', '.join(unsupported)} is not supported")
    require(schema.keys() & {"type", "enum", "const", "anyOf", "allOf", "$ref"}, path, "a type is required")
    require(schema.get("minItems", 0) <= 1, path, "minItems must be 0 or 1")
    if schema.get("type") == "object":
        require(schema.get("additionalProperties") is False, path, "additionalProperties must be false")
    for name, inner in {**schema.get("properties", {}), **schema.get("$defs", {})}.items():
        _check(inner, f"{path}.{name}")
    for inner in [*schema.get("anyOf", ()), *schema.get("allOf", ())]:
        _check(inner, path)
    if "items" in schema:
        _check(schema["items"], f"{path}.items")
