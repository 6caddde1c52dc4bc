"""Refuses a form that is past a limit. This looks only at the bare document, so it is quick."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions import limits
from chat.interview.definitions.importers.source import quoted
from chat.interview.definitions.schema import MAX_HIDDEN_VALUES
from chat.interview.question_types.base.options import MAX_OPTIONS

# A comparison takes about 25 characters, so more than this would not fit in a journey.
_MOST_CONDITIONS = limits.MAX_LOGIC_LENGTH // 25
_MOST_RULES_A_FIELD = 2000
_DEEPEST_CONDITION = 12


def refuse_if_too_large(document: dict[str, Any]) -> None:
    counts = _count_fields(document) + _count_logic(document)
    counts["hidden"] = len(_within(document, "hidden"))
    counts["items"] += len(_within(document, "thankyou_screens"))
    counts["items"] += len(variables) if isinstance(variables := document.get("variables"), dict) else 0
    problems = [
        words % {"count": f"{counts[name]:,}", "limit": f"{limit:,}"}
        for name, limit, words in _limits()
        if counts[name] > limit
    ]
    if problems:
        raise Refusal("\n".join(problems))


def _limits() -> list[tuple[str, int, str]]:
    return [
        ("questions", limits.MAX_QUESTIONS, _("It has %(count)s questions, and the limit is %(limit)s.")),
        ("items", limits.MAX_ITEMS, _("It has %(count)s items of all types, and the limit is %(limit)s.")),
        (
            "depth",
            limits.MAX_GROUP_DEPTH,
            _("Its groups are nested %(count)s deep, and the limit is %(limit)s."),
        ),
        (
            "options",
            limits.MAX_OPTIONS_IN_ALL,
            _("It has %(count)s options in all, and the limit is %(limit)s."),
        ),
        ("hidden", MAX_HIDDEN_VALUES, _("It has %(count)s hidden fields, and the limit is %(limit)s.")),
        ("conditions", _MOST_CONDITIONS, _("It has %(count)s conditions, and the limit is %(limit)s.")),
        ("rules", _MOST_RULES_A_FIELD, _("One field has %(count)s rules, and the limit is %(limit)s.")),
        (
            "nesting",
            _DEEPEST_CONDITION,
            _("Its conditions are nested %(count)s deep, and the limit is %(limit)s."),
        ),
    ]


def _count_fields(document: dict[str, Any]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for field, depth in _nested(_within(document, "fields"), "properties", "fields"):
        choices, inner = _within(field, "properties", "choices"), _within(field, "properties", "fields")
        kind = field.get("type") if isinstance(field, dict) else None
        if len(choices) > MAX_OPTIONS:
            words = {"title": quoted(field.get("title")), "count": f"{len(choices):,}"}
            problem = _("%(title)s has %(count)s options, and the limit is %(limit)s.")
            raise Refusal(problem % {**words, "limit": f"{MAX_OPTIONS:,}"})
        # A matrix is one question, and each of its rows is counted when the walk gets to it.
        counts["questions"] += 1 - len(inner) if kind == "matrix" else not inner and kind != "statement"
        counts["items"] += 1
        counts["options"] += len(choices)
        counts["depth"] = max(counts["depth"], depth)
    return counts


def _count_logic(document: dict[str, Any]) -> Counter[str]:
    counts: Counter[str] = Counter()
    rules: Counter[str] = Counter()
    for entry in _within(document, "logic"):
        actions = [action for action in _within(entry, "actions") if isinstance(action, dict)]
        rules[str(entry.get("ref")) if actions else ""] += len(actions)
        counts["conditions"] += not actions
        for part, depth in _nested([action.get("condition") for action in actions], "vars"):
            counts["conditions"] += depth == 0 or (isinstance(part, dict) and "op" in part)
            counts["nesting"] = max(counts["nesting"], depth)
    counts["rules"] = max(rules.values(), default=0)
    return counts + Counter(conditions=len(_within(document, "outcome", "choices")))


def _nested(tops: list[Any], *path: str) -> Iterator[tuple[Any, int]]:
    """Yields each nested object with its depth.

    It does not recurse, since it is what finds a file too deep to recurse into.
    """
    waiting = [(top, 0) for top in tops]
    while waiting:
        entry, depth = waiting.pop()
        yield entry, depth
        waiting += [(inner, depth + 1) for inner in _within(entry, *path)]


def _within(value: Any, *path: str) -> list[Any]:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, list) else []
