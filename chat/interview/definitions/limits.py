"""How large a journey can be. This is checked on the bare document, before any of it is parsed."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.errors import FieldError
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.base.registry import item_types

MAX_QUESTIONS = 1000
MAX_ITEMS = 5000
MAX_GROUP_DEPTH = 5
MAX_OPTIONS_IN_ALL = 50_000
MAX_LOGIC_LENGTH = 500_000


def excesses(document: Any) -> Iterator[FieldError]:
    counts: Counter[str] = Counter()
    for item, depth in _items(document, 0):
        item_type = item_types().get(str(item.get("type", "text")).strip().lower(), Question)
        options = item.get("options")
        counts["questions"] += issubclass(item_type, Question)
        counts["items"] += 1
        counts["depth"] = max(counts["depth"], depth)
        counts["options"] += len(options) if isinstance(options, list) else 0
        counts["logic"] += sum(len(str(item.get(name, ""))) for name in ("when", "check", "value", "filter"))
    for name, limit, words in [
        ("questions", MAX_QUESTIONS, _("It has %(count)s questions, and the limit is %(limit)s.")),
        ("items", MAX_ITEMS, _("It has %(count)s items of all types, and the limit is %(limit)s.")),
        ("depth", MAX_GROUP_DEPTH, _("Its groups are nested %(count)s deep, and the limit is %(limit)s.")),
        ("options", MAX_OPTIONS_IN_ALL, _("It has %(count)s options in all, and the limit is %(limit)s.")),
        (
            "logic",
            MAX_LOGIC_LENGTH,
            _("Its expressions have %(count)s characters, and the limit is %(limit)s."),
        ),
    ]:
        if counts[name] > limit:
            yield FieldError(("questions",), words % {"count": f"{counts[name]:,}", "limit": f"{limit:,}"})


def _items(parent: Any, depth: int) -> Iterator[tuple[dict[str, Any], int]]:
    listed = parent.get("questions") if isinstance(parent, dict) else None
    for item in listed if isinstance(listed, list) else ():
        yield (item if isinstance(item, dict) else {}), depth
        yield from _items(item, depth + 1)
