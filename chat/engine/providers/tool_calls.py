"""A call that a model got wrong still has to be sent back, in a form that an API takes."""

import re
from typing import Any

from chat.engine.providers.wire_json import encodable, load_object


def valid_tool_name(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64] or "_"


def call_input(arguments: str) -> dict[str, Any]:
    value = load_object(arguments or "{}")
    # Wrapped, what the model wrote stays beside the error that it got.
    return {"INVALID_JSON": encodable(arguments)} if value is None else value
