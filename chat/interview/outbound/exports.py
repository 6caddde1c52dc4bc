"""A journey's interviews as JSON or CSV, oldest first. Each chunk is one short batch of queries."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from django.db.models import Q

from chat.interview.models import Interview, Journey
from chat.interview.models.interviews import UTM_PARAMETERS
from chat.interview.outbound.cells import Cells
from chat.interview.outbound.columns import ENDING, Columns
from chat.interview.outbound.payload import describe

BATCH = 200
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


def export_json(journey: Journey) -> Iterator[str]:
    yield "["
    for number, batch in enumerate(_batches(journey, Columns(journey))):
        lines = (json.dumps(describe(interview), ensure_ascii=False) for interview in batch)
        yield ("," if number else "") + "\n" + ",\n".join(lines)
    yield "\n]\n"


def export_csv(journey: Journey) -> Iterator[str]:
    columns = Columns(journey)
    cells = Cells(columns)
    yield "\ufeff" + _csv([_header(columns)])  # Excel reads UTF-8 only after this mark.
    for batch in _batches(journey, columns):
        yield _csv(_row(interview, columns, cells) for interview in batch)


EXPORTS = {"json": export_json, "csv": export_csv}


def _batches(journey: Journey, columns: Columns) -> Iterator[list[Interview]]:
    interviews = journey.interviews.filter(version__in=list(columns.versions)).order_by("started_at", "pk")
    interviews = interviews.only(
        "journey", "version", "status", "started_at", "completed_at", "utm", "hidden"
    )
    later = Q()
    while batch := list(interviews.filter(later)[:BATCH]):
        columns.fill_sheets(batch)
        yield batch
        last = batch[-1]
        later = Q(started_at__gte=last.started_at) & (Q(started_at__gt=last.started_at) | Q(pk__gt=last.pk))


def _header(columns: Columns) -> list[str]:
    header = ["id", "status", "started_at", "completed_at", *UTM_PARAMETERS]
    taken = {*header, "ending"} if ENDING in columns.latest else {*header}
    for key, part in columns.headings:
        name = f"{key}.{part}" if part else key
        while name in taken:
            name = f"answer.{name}"
        taken.add(name)
        header.append("ending" if key == ENDING else name)
    return header


def _row(interview: Interview, columns: Columns, cells: Cells) -> list[str]:
    values = cells.of(interview)
    return [
        str(interview.pk),
        interview.status,
        _time(interview.started_at),
        _time(interview.completed_at),
        *(interview.utm.get(name, "") for name in UTM_PARAMETERS),
        *(values.get(heading, "") for heading in columns.headings),
    ]


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else ""


def _csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: str) -> str:
    """Puts an apostrophe before a formula, and one more before text that looks like a guarded formula."""
    bare = cell.lstrip("'")
    return f"'{cell}" if _FORMULA.match(bare) and not _NEGATIVE_NUMBER.fullmatch(bare) else cell
