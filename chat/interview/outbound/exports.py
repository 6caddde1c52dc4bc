"""A journey's interviews as JSON or CSV, oldest first. Each chunk is one short batch of queries."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Q

from chat.interview.answers.applicable_questions import Row, Sheet
from chat.interview.models import Answer, Interview, Journey, Question
from chat.interview.outbound.payload import describe
from chat.interview.respondent.admission import UTM_PARAMETERS

BATCH = 200
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


class Columns:
    """The questions of every published version."""

    def __init__(self, journey: Journey) -> None:
        self.by_version: dict[int, list[Question]] = defaultdict(list)
        # In order of first appearance, so that a new version only ever adds columns at the end.
        self.latest: dict[str, Question] = {}
        questions = Question.objects.filter(version__journey=journey, version__number__isnull=False)
        for question in questions.order_by("version__number", "position"):
            self.by_version[question.version_id].append(question)
            self.latest[question.key] = question

    def fill_sheets(self, interviews: Sequence[Interview]) -> None:
        """With one query for them all."""
        answers: dict[Any, dict[str, Answer]] = defaultdict(dict)
        for answer in Answer.objects.filter(interview__in=[interview.pk for interview in interviews]):
            answers[answer.interview_id][answer.key] = answer
        for interview in interviews:
            interview.sheet = Sheet(self.by_version[interview.version_id], answers[interview.pk])


def export_json(journey: Journey) -> Iterator[str]:
    yield "["
    for number, batch in enumerate(_batches(journey, Columns(journey))):
        lines = (json.dumps(describe(interview), ensure_ascii=False) for interview in batch)
        yield ("," if number else "") + "\n" + ",\n".join(lines)
    yield "\n]\n"


def export_csv(journey: Journey) -> Iterator[str]:
    columns = Columns(journey)
    fixed = ["id", "status", "started_at", "completed_at", *UTM_PARAMETERS]
    header = [*fixed, *(f"answer.{key}" if key in fixed else key for key in columns.latest)]
    yield "\ufeff" + _csv([header])  # Excel reads UTF-8 only after this mark.
    for batch in _batches(journey, columns):
        yield _csv(_cells(interview, columns) for interview in batch)


EXPORTS = {"json": export_json, "csv": export_csv}


def _batches(journey: Journey, columns: Columns) -> Iterator[list[Interview]]:
    interviews = journey.interviews.filter(version__in=list(columns.by_version)).order_by("started_at", "pk")
    interviews = interviews.only("journey", "version", "status", "started_at", "completed_at", "utm")
    later = Q()
    while batch := list(interviews.filter(later)[:BATCH]):
        columns.fill_sheets(batch)
        yield batch
        last = batch[-1]
        later = Q(started_at__gte=last.started_at) & (Q(started_at__gt=last.started_at) | Q(pk__gt=last.pk))


def _cells(interview: Interview, columns: Columns) -> list[str]:
    values = {row.question.key: _cell(row) for row in interview.sheet.settled}
    return [
        str(interview.pk),
        interview.status,
        _time(interview.started_at),
        _time(interview.completed_at),
        *(interview.utm.get(name, "") for name in UTM_PARAMETERS),
        *(values.get(key, "") for key in columns.latest),
    ]


def _cell(row: Row) -> str:
    # As they are stored, a spreadsheet reads numbers and dates in any language.
    is_plain = row.answer and row.answer.value is not None and row.question.type in ("number", "date")
    return str(row.answer.value) if row.answer and is_plain else row.shown


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else ""


def _csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell
