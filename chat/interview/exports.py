"""A journey's interviews as JSON or CSV, oldest first, a few at a time."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from chat.interview.models import Interview, Journey, Question
from chat.interview.sheet import Sheet

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def export_json(journey: Journey) -> Iterator[str]:
    yield "["
    for number, interview in enumerate(_interviews(journey)):
        yield ("," if number else "") + "\n" + json.dumps(describe(interview), ensure_ascii=False)
    yield "\n]\n"


def export_csv(journey: Journey) -> Iterator[str]:
    # In order of first appearance, so that a new version only ever adds columns at the end.
    keys = list(dict.fromkeys(_questions(journey).values_list("key", flat=True)))
    yield "\ufeff" + _csv_line(["id", "status", "started_at", "completed_at", *keys])
    for interview in _interviews(journey):
        shown = {row.question.key: row.shown for row in interview.sheet.settled}
        times = [
            f"{time:%Y-%m-%d %H:%M:%S}" if time else ""
            for time in (interview.started_at, interview.completed_at)
        ]
        yield _csv_line([str(interview.pk), interview.status, *times, *(shown.get(key, "") for key in keys)])


def describe(interview: Interview) -> dict[str, Any]:
    return {
        "id": str(interview.pk),
        "status": interview.status,
        "answers": {
            answer.key: {"state": answer.state, "value": answer.value, "said": answer.said}
            for _, answer in interview.sheet.rows
            if answer
        },
    }


def _questions(journey: Journey) -> Any:
    return Question.objects.filter(version__journey=journey).order_by("version__number", "position")


def _interviews(journey: Journey) -> Iterator[Interview]:
    questions = defaultdict(list)
    for question in _questions(journey):
        questions[question.version_id].append(question)
    interviews = Interview.objects.filter(version__in=list(questions)).order_by("started_at", "pk")
    for interview in interviews.prefetch_related("answers").iterator(chunk_size=500):
        interview.sheet = Sheet(questions[interview.version_id], {a.key: a for a in interview.answers.all()})
        yield interview


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(
        f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell for cell in cells
    )
    return line.getvalue()
