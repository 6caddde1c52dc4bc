"""Finds the nearest question for a custom widget, whose code is not in the survey's file."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.surveyjs.source import Source

# Those that SurveyJS itself publishes.
_PUBLISHED: dict[str, dict[str, Any]] = {
    "barrating": {"type": "dropdown"},
    "emotionsratings": {"type": "dropdown"},
    "sortablelist": {"type": "ranking"},
    "nouislider": {"type": "slider"},
    "bootstrapslider": {"type": "slider"},
    "datepicker": {"type": "text", "inputtype": "date"},
    "bootstrapdatepicker": {"type": "text", "inputtype": "date"},
    "editor": {"type": "comment"},
}
_COMPARISON = re.compile(r"""\{(?:panel\.|row\.)?([^{}]{1,200})\}\s*(?:==?|!=|<>)\s*['"]([^'"]{1,200})['"]""")


class Widgets:
    def __init__(self, document: dict[str, Any]) -> None:
        objects = [Source(one, "", {}) for one in _objects(document)]
        types = {
            str(one.get("name")).strip().lower(): str(one.get("type")).strip().lower() for one in objects
        }
        self.tested_values: dict[str, dict[str, None]] = {}  # By type.
        for one in objects:
            for name, value in _COMPARISON.findall(str(one.get("visibleIf", "enableIf", "expression"))):
                self.tested_values.setdefault(types.get(name.lower(), ""), {})[value] = None

    def stand_in(self, source: Source) -> None:
        """Turns the source into that of a built-in type, and names the loss."""
        kind = source.text("type").lower()
        if kind in _PUBLISHED:
            source.data |= _PUBLISHED[kind]
            outcome = _("The nearest built-in question takes its place.")
        elif source.get("choices"):
            source.data["type"], outcome = "radiogroup", _("It is asked as a choice.")
        elif pair := _yes_and_no(self.tested_values.get(kind, {})):
            choices = [{"value": pair[0], "text": _("Yes")}, {"value": pair[1], "text": _("No")}]
            source.data |= {"type": "radiogroup", "choices": choices}
            outcome = _("It is asked as yes or no, going by the values that conditions test.")
        elif values := self.tested_values.get(kind):
            source.data |= {"type": "radiogroup", "choices": list(values), "showotheritem": True}
            outcome = _("It is asked as a choice among the values that conditions test.")
        elif source.text("titleLocation").lower() == "hidden" or source.get("html"):
            source.data |= {
                "type": "html",
                "heading": source.get("title"),
                "html": source.get("html", "body"),
            }
            outcome = _("Its words are shown, and conditions take it as true once they have been.")
        else:
            source.data["type"], outcome = "text", _("It is asked as text.")
        words = {"type": kind[:60], "outcome": outcome}
        source.lose(_("“%(type)s” is a custom widget, or a type that Journey lacks. %(outcome)s") % words)


def _yes_and_no(tested: Collection[str]) -> tuple[str, str] | None:
    pairs = [("y", "n"), ("Y", "N"), ("yes", "no"), ("Yes", "No")]
    return next((pair for pair in pairs if tested and set(tested) <= set(pair)), None)


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects(part)
