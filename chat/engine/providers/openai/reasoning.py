"""The reasoning that a server wants back with later requests, as DeepSeek and OpenRouter do."""

from typing import Any

from chat.engine.providers.wire_json import dump, load_object

_FIELDS = ("reasoning_content", "reasoning_details")
_TEXT_OF_TYPE = {"reasoning.text": "text", "reasoning.summary": "summary"}


class ReasoningFields:
    """Gathers those fields from the deltas of one reply."""

    def __init__(self) -> None:
        self._content: list[str] = []
        self._details: list[dict[str, Any]] = []

    def add(self, delta: dict[str, Any]) -> None:
        if text := delta.get("reasoning_content"):
            self._content.append(text)
        for fragment in delta.get("reasoning_details") or ():
            self._add_detail(fragment)

    def raw(self) -> str:
        values = zip(_FIELDS, ("".join(self._content), self._details), strict=True)
        fields = {name: value for name, value in values if value}
        return dump(fields) if fields else ""

    def _add_detail(self, fragment: dict[str, Any]) -> None:
        # A block arrives in fragments, and its signature holds only for the whole text.
        name, last = _TEXT_OF_TYPE.get(fragment.get("type", "")), self._details[-1] if self._details else {}
        if name and all(last.get(key) == fragment.get(key) for key in ("type", "index")):
            text = (last.get(name) or "") + (fragment.get(name) or "")
            last.update({key: value for key, value in fragment.items() if value}, **{name: text})
        else:
            self._details.append(dict(fragment))


def fields_in(raw: str) -> dict[str, Any]:
    """Returns the fields of an assistant message that a stored part holds."""
    return {name: value for name, value in (load_object(raw) or {}).items() if name in _FIELDS}
