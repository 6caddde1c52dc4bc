"""Takes out, and reports, whatever a journey's own checks refuse, such as a condition on a later answer."""

from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.errors import InvalidJourney
from chat.interview.definitions.importers.repairs import locate, make_optional, prune, repair_in_rounds
from chat.interview.definitions.importers.xlsform.form import Field, Form
from chat.interview.definitions.translations import objects_in
from chat.interview.expressions.piping import escape_braces, fill
from chat.interview.question_types.base.options import LONG_LIST

_ROUNDS = 24  # Taking out a value breaks whatever names it, which the next round finds.
_COLUMNS = {"when": "relevant", "check": "constraint", "filter": "choice_filter", "value": "calculation"}
_WORDS = ("question", "text", "help", "message")


def report_left_out(field: Field, setting: str, cause: str) -> None:
    """Notes that an expression is left out, with what follows from that."""
    problem = {
        "when": _(
            "It always applies, and can be skipped, since its condition is left out: %(text)s. %(cause)s"
        ),
        "check": _("Any answer is accepted, since its constraint is left out: %(text)s. %(cause)s"),
        "filter": _("Every choice is offered, since its filter is left out: %(text)s. %(cause)s"),
        "value": _("It is left out, with its calculation: %(text)s. %(cause)s"),
    }[setting]
    field.may_not_apply |= setting == "when"
    field.lose(problem % {"text": " ".join(field.record[_COLUMNS[setting]][:200].split()), "cause": cause})


def repair(journey: dict[str, Any], form: Form) -> None:
    """Repairs the journey in place. Raises `Refusal` for a mistake that cannot be taken out."""
    by_name = {field.name[:255]: field for field in form.fields}
    by_key = {field.key: field for field in form.fields}

    def repair_round(invalid: InvalidJourney) -> bool:
        for mistake in invalid.found:
            item, setting = locate(journey, mistake)
            field = by_key.get(item.get("key", "")) or by_name.get(item.get("source_id", ""))
            if not (field and _take_out(item, setting, field, mistake.problem)):
                raise invalid
        prune(journey)
        _refuse_if_empty(journey, form)
        return True

    _refuse_if_empty(journey, form)
    repair_in_rounds(journey, repair_round, rounds=_ROUNDS)
    for item, _path in objects_in(journey):
        if (field := by_key.get(item.get("key", ""))) and field.may_not_apply:
            make_optional(item)


def _refuse_if_empty(journey: dict[str, Any], form: Form) -> None:
    if not journey["questions"]:
        raise Refusal("\n".join([_("Nothing in the form can be asked."), *map(str, form.losses()[:20])]))


def _take_out(item: dict[str, Any], setting: str, field: Field, cause: str) -> bool:
    """Returns whether the item can do without that setting."""
    if setting in _COLUMNS:
        item.pop(setting, None)
        report_left_out(field, setting, cause)
    elif setting in ("default", "min", "max"):
        item.pop(setting, None)
        field.lose(_("Its %(setting)s is left out. %(cause)s") % {"setting": setting, "cause": cause})
    elif setting in _WORDS and setting in item:
        item[setting] = _without_pipes(item[setting])
        field.lose(_("Its words cannot show an answer. %(cause)s") % {"cause": cause})
    elif setting == "options" and item["type"] == "ranking" and not 2 <= len(item["options"]) <= LONG_LIST:
        item |= {"type": "choice", "multi": True, "other": False}
        field.lose(_("Its choices are picked, and not ranked. %(cause)s") % {"cause": cause})
    elif setting == "options" and any("{" in str(option["label"]) for option in item["options"]):
        item["options"] = [{**option, "label": _without_pipes(option["label"])} for option in item["options"]]
        field.lose(_("Its words cannot show an answer. %(cause)s") % {"cause": cause})
    else:
        return False
    return True


def _without_pipes(words: str | dict[str, Any]) -> Any:
    if isinstance(words, dict):
        return {code: _without_pipes(text) for code, text in words.items()}
    return escape_braces(fill(words, lambda _reference: "…"))
