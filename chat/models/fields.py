import json
from typing import Any

from django.db import models


class JSONText(models.Field):
    """JSON kept as text, because `jsonb` reorders keys and a model's prompt cache notices."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str, *args: Any) -> Any:
        return None if value is None else json.loads(value)

    def get_prep_value(self, value: Any) -> str:
        return json.dumps(value, separators=(",", ":"))
