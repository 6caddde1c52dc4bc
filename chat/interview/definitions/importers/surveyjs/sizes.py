"""How large a survey can be. This is checked on the bare document, before any of it is translated."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.limits import MAX_ITEMS, MAX_LOGIC_LENGTH, MAX_OPTIONS_IN_ALL

MAX_SURVEY_TAGS = 50_000
MAX_SURVEY_RULES = 500

_ITEMS = {"pages", "elements", "questions", "templateelements", "items", "calculatedvalues"}
_OPTIONS = {"choices", "ratevalues", "rows", "columns"}
_RULES = {"triggers", "completedhtmloncondition", "navigatetourloncondition"}


def refuse_if_too_large(document: dict[str, Any]) -> None:
    counts: Counter[str] = Counter()
    for name, value in _settings(document):
        if isinstance(value, list):
            counts["items"] += len(value) * (name in _ITEMS)
            counts["options"] += len(value) * (name in _OPTIONS)
            counts["rules"] += len(value) * (name in _RULES)
        elif isinstance(value, str):
            counts["logic"] += len(value) * name.endswith(("if", "expression"))
            counts["tags"] += value.count("<")
    for name, count in counts.items():
        refuse_if_over(name, count)


def refuse_if_over(name: str, count: int) -> None:
    """Raises `Refusal` if the count is past the limit of that name.

    It is also called as the journey grows, since a matrix repeats its columns for each row.
    """
    limit, things = {
        "items": (MAX_ITEMS, _("pages, panels, questions, cells and values")),
        "options": (MAX_OPTIONS_IN_ALL, _("choices")),
        "rules": (MAX_SURVEY_RULES, _("triggers and conditional endings")),
        "logic": (MAX_LOGIC_LENGTH, _("characters of expressions")),
        "tags": (MAX_SURVEY_TAGS, _("HTML tags")),
    }[name]
    if count > limit:
        words = {"limit": f"{limit:,}", "things": things}
        raise Refusal(_("The survey has more than the limit of %(limit)s %(things)s.") % words)


def _settings(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from ((name.strip().lower(), part) for name, part in value.items())
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _settings(part)
