"""Reads one object of a survey's JSON, as forgivingly as SurveyJS does, and notes what is lost of it."""

import re
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.losses import Loss
from chat.interview.expressions.values import as_number
from chat.interview.text import storable


class Source:
    """One object of a survey's JSON.

    Each method that takes several names reads the first that is set: SurveyJS has renamed many.
    """

    def __init__(self, data: dict[str, Any], where: str, losses: dict[Loss, None]) -> None:
        self.data = {name.strip().lower(): value for name, value in data.items() if value not in (None, "")}
        self.where, self.losses = where, losses

    def get(self, *names: str) -> Any:
        return next((self.data[name.lower()] for name in names if name.lower() in self.data), None)

    def text(self, *names: str) -> str:
        if isinstance(value := self.get(*names), dict | list):
            raise self.wrong(names[0], _("text"))
        return as_string(value).strip()

    def flag(self, *names: str, default: bool = False) -> bool:
        value = self.get(*names)
        return default if value is None else str(value).strip().lower() not in ("false", "0")

    def number(self, *names: str) -> Decimal | None:
        value = self.get(*names)
        if value is not None and as_number(value) is None:
            self.lose_setting(names[0])
        return as_number(value)

    def whole(self, *names: str, default: int = 0) -> int:
        number = self.number(*names)
        return default if number is None else int(number)

    def listed(self, *names: str) -> list[Any]:
        value = self.get(*names)
        return [one for one in (value if isinstance(value, list) else [value]) if one is not None]

    def objects(self, *names: str) -> list["Source"]:
        """Returns a list's objects. One with a name is a place of its own in the list of losses."""
        if not all(isinstance(one, dict) for one in self.listed(*names)):
            raise self.wrong(names[0], _("a list of objects"))
        found = [self.part(one) for one in self.listed(*names)]
        for one in found:
            if name := shorten(one.text("name"), 64):
                title = shorten(rough_words(one.get("title")), 60)
                one.where = f"“{title}” ({name})" if title else name
        return found

    def part(self, data: dict[str, Any]) -> "Source":
        return Source(data, self.where, self.losses)

    def lose(self, what: str) -> None:
        self.losses[Loss(self.where, what)] = None

    def lose_setting(self, name: str) -> None:
        self.lose(_("Its setting “%(name)s” is left out.") % {"name": name})

    def wrong(self, name: str, wanted: str) -> Refusal:
        words = {"where": self.where, "name": name, "wanted": wanted}
        return Refusal(_("%(where)s: “%(name)s” should be %(wanted)s.") % words)


def as_string(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else storable(str(value).replace("\0", ""))


def rough_words(value: Any) -> str:
    """Returns the start of a title with no tags or pipes, to make a name from."""
    if isinstance(value, dict):
        value = value.get("default") or value.get("en") or next(iter(value.values()), "")
    return " ".join(re.sub(r"<[^<>]*>|\{[^{}]*\}", " ", as_string(value)[:1000]).split())
