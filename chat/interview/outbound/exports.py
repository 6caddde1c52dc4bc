"""A journey's interviews as JSON or CSV, oldest first. Each chunk is one short batch of queries."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo

from chat.interview.answers.indexing import ENDING
from chat.interview.models import Interview
from chat.interview.models.interviews import UTM_PARAMETERS
from chat.interview.outbound.cells import Cells
from chat.interview.outbound.columns import Columns
from chat.interview.outbound.payload import describe, invitee_of
from chat.interview.outbound.selection import Selection, zone_of

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


def export_json(selection: Selection) -> Iterator[str]:
    yield "["
    for number, batch in enumerate(selection.batches()):
        by_ai = selection.findings.of(one.pk for one in batch)
        lines = (json.dumps(describe(one) | by_ai[one.pk], ensure_ascii=False) for one in batch)
        yield ("," if number else "") + "\n" + ",\n".join(lines)
    yield "\n]\n"


def export_csv(selection: Selection) -> Iterator[str]:
    columns = selection.columns
    cells = Cells(columns)
    questions = (question for spec in columns.specs.values() for _place, question in spec.outline.questions)
    has_zones = selection.zone is not None and any(question.is_on_a_clock for question in questions)
    invitee_fields = ("email", "name") if selection.journey.invited_addresses.exists() else ()

    def last_cells(interview: Interview) -> list[str]:
        invitee = (invitee_fields and invitee_of(interview)) or {}
        return [zone_of(interview)] * has_zones + [invitee.get(name, "") for name in invitee_fields]

    last_headings = ["(time_zone)"] * has_zones + [f"(invitee_{name})" for name in invitee_fields]
    last_headings += [f"({code})" for code in selection.findings.headings({})]
    yield "\ufeff" + as_csv([_header(columns) + last_headings])  # Excel reads UTF-8 only after this mark.
    for batch in selection.batches():
        by_ai = selection.findings.cells_of(one.pk for one in batch)
        yield as_csv(
            [*_row(one, columns, cells, selection.zone), *last_cells(one), *by_ai[one.pk].values()]
            for one in batch
        )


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


def _row(interview: Interview, columns: Columns, cells: Cells, zone: tzinfo | None) -> list[str]:
    values = cells.of(interview)
    return [
        str(interview.pk),
        interview.status,
        _time(interview.started_at, zone),
        _time(interview.completed_at, zone),
        *(interview.utm.get(name, "") for name in UTM_PARAMETERS),
        *(values.get(heading, "") for heading in columns.headings),
    ]


def _time(moment: datetime | None, zone: tzinfo | None) -> str:
    if moment and zone:
        return moment.astimezone(zone).isoformat(" ", "seconds")
    return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else ""


def as_csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: str) -> str:
    """Puts an apostrophe before a formula, and one more before text that looks like a guarded formula."""
    bare = cell.lstrip("'")
    return f"'{cell}" if _FORMULA.match(bare) and not _NEGATIVE_NUMBER.fullmatch(bare) else cell
