"""Takes out of an imported journey the settings that `check` refuses, and names each as a loss."""

from collections.abc import Callable, Mapping
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.errors import FieldError, InvalidJourney
from chat.interview.definitions.importers.source import Source
from chat.interview.definitions.validation import check

_SETTINGS = {"default", "min", "max", "min_length", "max_length", "pattern", "unit"}
_ROUNDS = 10


def repair_in_rounds(
    journey: dict[str, Any],
    repair_round: Callable[[InvalidJourney], bool],
    *,
    rounds: int,
    with_translations: bool = True,
) -> None:
    """Checks the journey and repairs it, until it is valid or `repair_round` says that it changed nothing.

    One repair can bring another mistake to light. `formats.read_form` refuses whatever is left.
    """
    for _round in range(rounds):
        try:
            check({**journey, "slug": "imported"}, with_translations=with_translations)
            return
        except InvalidJourney as invalid:
            if not repair_round(invalid):
                return


def repair(journey: dict[str, Any], sources: Mapping[str, Source]) -> None:
    """Repairs a FHIR or Google form's journey in place. `sources` has each item's source, by its key."""

    def repair_round(invalid: InvalidJourney) -> bool:
        repaired = [_repair(journey, mistake, sources) for mistake in invalid.found]
        if any(repaired):
            prune(journey)
        return any(repaired)

    repair_in_rounds(journey, repair_round, rounds=_ROUNDS, with_translations=False)


def locate(journey: dict[str, Any], mistake: FieldError) -> tuple[dict[str, Any], str]:
    """Returns the item that has the mistake, or else the journey, and the name of the setting."""
    item, steps = journey, list(mistake.location)
    while len(steps) > 1 and steps[0] == "questions":
        item, steps = item["questions"][steps[1]], steps[2:]
    return item, str(steps[0]) if steps else ""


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
    item, field = locate(journey, mistake)
    source = sources.get(item.get("key", ""))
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


def prune(parent: dict[str, Any]) -> None:
    """Removes the computed items that have lost their value, and the groups that this empties."""
    if "questions" in parent:
        for item in parent["questions"]:
            prune(item)
        parent["questions"] = [
            item
            for item in parent["questions"]
            if item.get("questions") != [] and (item["type"] != "computed" or "value" in item)
        ]
