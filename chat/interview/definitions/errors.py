"""What is wrong with a journey, and where in its file."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from chat.conversations import Refusal

Location = tuple[str | int, ...]

_SHOWN = 50


class FieldError(NamedTuple):
    location: Location
    problem: str

    def within(self, document: Any) -> str:
        """Returns the mistake in words, naming each question by its key as well as its number."""
        words = []
        for step in self.location:
            document = _inside(document, step)
            key = document.get("key") if isinstance(document, Mapping) else None
            number = f"number {step + 1}" if isinstance(step, int) else step
            words.append(f"{number} ({str(key)[:64]})" if key and isinstance(step, int) else number)
        return f"{', '.join(words) or _('The journey')}: {self.problem}"


class InvalidJourney(Refusal, ValueError):
    def __init__(self, found: list[FieldError], document: Any = None) -> None:
        lines = [mistake.within(document) for mistake in found[:_SHOWN]]
        more = [_("…and %(count)d more.") % {"count": len(found) - _SHOWN}] if len(found) > _SHOWN else []
        super().__init__("\n".join(lines + more))
        self.found = found


def _inside(document: Any, step: str | int) -> Any:
    try:
        return document[step]
    except (LookupError, TypeError):
        return None
