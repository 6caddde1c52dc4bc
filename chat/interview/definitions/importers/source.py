"""Reads the file's objects, noting each key that is read, so that the rest can be named as losses."""

from collections.abc import Collection
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.losses import Loss
from chat.interview.expressions.values import as_number
from chat.interview.question_types.base.fields import tidy_prose

_LARGEST = 10**15


class Source:
    """One object of the file. A value of the wrong type raises `Refusal`, and null is as good as absent."""

    def __init__(self, data: Any, where: str, losses: dict[str, list[str]]) -> None:
        if not isinstance(data, dict):
            raise Refusal(_("%(where)s: This should be an object, in braces.") % {"where": where})
        self.data: dict[str, Any] = data
        self.where = where
        self._losses = losses
        self._read: set[str] = set()
        self._inner: dict[str, Source] = {}
        losses.setdefault(where, [])  # So that losses are listed in the form's order.

    def named(self, data: Any, where: str) -> "Source":
        """Returns another object of the same file, whose losses go under a name of its own."""
        return Source(data, where, self._losses)

    def value(self, key: str) -> Any:
        self._read.add(key)
        return self.data.get(key)

    def text(self, key: str) -> str:
        value = self.value(key)
        if isinstance(value, bool | list | dict):
            raise self._wrong(key, _("text"))
        return "" if value is None else clean(str(value))

    def flag(self, key: str, *, default: bool = False) -> bool:
        value = self.value(key)
        if value is not None and str(value).lower() not in ("true", "false"):
            raise self._wrong(key, _("true or false"))
        return default if value is None else str(value).lower() == "true"

    def whole(self, key: str) -> int | None:
        value = self.value(key)
        number = number_in(value)
        if value is not None and (number is None or number != int(number)):
            raise self._wrong(key, _("a whole number of up to 15 digits"))
        return None if number is None else int(number)

    def listed(self, key: str) -> list[Any]:
        value = self.value(key)
        if value and not isinstance(value, list):
            raise self._wrong(key, _("a list"))
        return value or []

    def inner(self, key: str) -> "Source":
        if key not in self._inner:
            value = self.value(key)
            if value and not isinstance(value, dict):
                raise self._wrong(key, _("an object, in braces"))
            self._inner[key] = self.named(value or {}, self.where)
        return self._inner[key]

    def each(self, key: str) -> list["Source"]:
        if not all(isinstance(entry, dict) for entry in self.listed(key)):
            raise self._wrong(key, _("a list of objects"))
        return [self.named(entry, self.where) for entry in self.listed(key)]

    def lose(self, what: str) -> None:
        self._losses[self.where].append(what)

    def lose_unread(self, ignored: Collection[str] = ()) -> None:
        """Reports as a loss each setting that is on, unless it has been read or is among those to ignore."""
        for key, value in self.data.items():
            if key not in self._read and key not in ignored and not _is_off(value):
                self.lose(_why_lost(key))

    def all_losses(self) -> list[Loss]:
        return [Loss(where, what) for where, lost in self._losses.items() for what in dict.fromkeys(lost)]

    def _wrong(self, key: str, wanted: str) -> Refusal:
        words = {"where": self.where, "key": key, "wanted": wanted, "found": quoted(self.data[key])}
        return Refusal(_("%(where)s: “%(key)s” should be %(wanted)s, and is %(found)s.") % words)


def clean(text: str) -> str:
    """Returns the text as a journey would store it."""
    return str(tidy_prose(text))


def number_in(value: Any) -> Decimal | None:
    """Returns the value as a number that a journey can hold, if it is one."""
    number = None if isinstance(value, bool) else as_number(value)
    return None if number is None or abs(number) >= _LARGEST else round(number, 9).normalize() + 0


def quoted(value: Any, limit: int = 80) -> str:
    """Returns a value from the file, fit to be printed in a message."""
    line = " ".join(clean(str(value)[:1000]).split())
    return "“" + shorten("".join(filter(str.isprintable, line)), limit) + "”"


def _is_off(value: Any) -> bool:
    if isinstance(value, dict):
        return value.get("enabled") is False or all(map(_is_off, value.values()))
    return value is None or value is False or value in ("", [])


def _why_lost(key: str) -> str:
    match key:
        case "randomize":
            return _("Its options are always in the same order, and not shuffled.")
        case "notification" | "notifications":
            return _("Its notification emails are not sent.")
        case "translation_languages":
            return _("Its translations are not in this file.")
    return _("The setting %(key)s has no counterpart in Journey.") % {"key": quoted(key)}
