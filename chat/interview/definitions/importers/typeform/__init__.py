from typing import Any

from chat.interview.definitions.importers.losses import Loss


def is_typeform(document: Any) -> bool:
    return False


def translate(form: dict[str, Any]) -> tuple[dict[str, Any], list[Loss]]:
    raise NotImplementedError
