"""Takes out of an imported journey the settings that `check` refuses, and names each as a loss."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.errors import FieldError, InvalidJourney
from chat.interview.definitions.importers.source import Source
from chat.interview.definitions.validation import check

_SETTINGS = {"default", "min", "max", "min_length", "max_length", "pattern", "unit"}
_ROUNDS = 10  # One repair can bring another mistake to light.


def repair(journey: dict[str, Any], sources: Mapping[str, Source]) -> None:
    """Changes the journey in place. `sources` has the source of each item, by its key."""
    for _round in range(_ROUNDS):
        try:
            check({**journey, "slug": "imported"}, with_translations=False)
            return
        except InvalidJourney as invalid:
            repaired = [_repair(journey, mistake, sources) for mistake in invalid.found]
        if not any(repaired):
            return
        _prune(journey)


def show_always(item: dict[str, Any], source: Source, cause: str) -> None:
    """Gives up an item's condition. Its questions become optional, since they may not apply."""
    lost = _("Its condition is not carried over, so it is always shown, and can be skipped. %(cause)s")
    source.lose(lost % {"cause": cause})
    make_optional(item)


def make_optional(item: dict[str, Any]) -> None:
    if item.get("required"):
        item["required"] = False
    for inner in item.get("questions", ()):
        make_optional(inner)


def _repair(journey: dict[str, Any], mistake: FieldError, sources: Mapping[str, Source]) -> bool:
    item, steps = journey, list(mistake.location)
    while len(steps) > 2 and steps[0] == "questions":
        item, steps = item["questions"][steps[1]], steps[2:]
    source, field = sources.get(item.get("key", "")), str(steps[0]) if steps else ""
    if source is None or field not in item or field not in {"when", "value", *_SETTINGS}:
        return False
    del item[field]
    if field == "when":
        show_always(item, source, mistake.problem)
    elif field == "value":
        source.lose(
            _("It is left out, since it cannot be calculated. %(cause)s") % {"cause": mistake.problem}
        )
    else:
        source.lose(_("Its “%(field)s” is left out. %(cause)s") % {"field": field, "cause": mistake.problem})
    return True


def _prune(parent: dict[str, Any]) -> None:
    """Removes the computed items that have lost their value, and the groups that this empties."""
    if "questions" in parent:
        for item in parent["questions"]:
            _prune(item)
        parent["questions"] = [
            item
            for item in parent["questions"]
            if item.get("questions") != [] and (item["type"] != "computed" or "value" in item)
        ]
