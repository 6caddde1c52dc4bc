"""Works out the points that a quiz gives for an answer."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.plain_words import one_line
from chat.interview.definitions.importers.source import Source
from chat.interview.definitions.importers.trees import all_of, any_of, call
from chat.interview.expressions.syntax import Literal, Node, Reference


def points_for(item: dict[str, Any], grading: Source) -> Node | None:
    """Returns the item's part of the total. A single choice also gets a score on each option."""
    points, answer = grading.whole("pointValue") or 0, Reference((item["key"],))
    right = [one.text("value") for one in grading.inner("correctAnswers").each("answers")]
    if any(grading.value(name) for name in ("whenRight", "whenWrong", "generalFeedback")):
        grading.lose(_("Its feedback is not shown."))
    if not points:
        return None
    if item["type"] == "choice":
        right = list(dict.fromkeys(shorten(one_line(text), 190) for text in right))
        if not set(right) <= {option["label"] for option in item["options"]}:
            right = []
    if not right or item["type"] not in ("choice", "text", "long_text"):
        grading.lose(_("Its points are not in the total, since it has no right answer that can be tested."))
        return None
    if item["type"] != "choice":
        is_right = any_of(call("=", answer, Literal(text)) for text in right)
    elif item["multi"]:
        has_no_more = call("=", call("count", answer), Literal(Decimal(len(right))))
        is_right = all_of([*(call("contains", answer, Literal(text)) for text in right), has_no_more])
    else:
        for option in item["options"]:
            option["score"] = points if option["label"] in right else 0
        return call("score", answer)
    return call("if", is_right, Literal(Decimal(points)), Literal(Decimal(0)))
