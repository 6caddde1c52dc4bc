"""Leaves out each setting that a journey cannot hold, such as a pattern with look-around, and names it."""

from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.errors import FieldError, InvalidJourney
from chat.interview.definitions.importers.repairs import make_optional, repair_in_rounds
from chat.interview.definitions.importers.surveyjs.survey import Item, Survey

_OPTIONAL = {
    *("when", "check", "filter", "default", "pattern", "image", "redirect", "score"),
    *("min", "max", "min_length", "max_length"),
}
_ROUNDS = 5


def leave_out_invalid_settings(journey: Item, survey: Survey) -> None:
    def repair_round(invalid: InvalidJourney) -> bool:
        repaired = [_leave_out(mistake, journey, survey) for mistake in invalid.found]
        return any(repaired)

    repair_in_rounds(journey, repair_round, rounds=_ROUNDS)


def _leave_out(mistake: FieldError, journey: Item, survey: Survey) -> bool:
    holder: Any = journey
    source = survey.source
    for step in mistake.location:
        if isinstance(holder, dict):
            source = survey.sources.get(holder.get("key", ""), source)
            # Without its condition, an ending would turn everyone away.
            if step not in holder or (step, holder.get("type")) == ("when", "ending"):
                return False
            if step in _OPTIONAL:
                words = {"name": step, "value": str(holder[step])[:80], "problem": mistake.problem}
                source.lose(_("Its %(name)s, “%(value)s”, is left out. %(problem)s") % words)
                for name in [name for name in holder if name.partition("@")[0] == step]:
                    del holder[name]
                if step == "when":
                    make_optional(holder)
                return True
        elif not (isinstance(holder, list) and isinstance(step, int)):
            return False
        holder = holder[step]
    return False
