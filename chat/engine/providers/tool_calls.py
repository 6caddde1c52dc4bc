"""Puts a tool call that a model got wrong into a form that an API accepts, since it must be sent back."""

import re
from typing import Any

from chat.engine.providers.wire_json import encodable, load_object


def valid_tool_name(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64] or "_"


def call_input(arguments: str) -> dict[str, Any]:
    value = load_object(arguments or "{}")
    # Invalid arguments are wrapped, so that the model sees what it wrote beside the error that it got.
    return {"INVALID_JSON": encodable(arguments)} if value is None else value
