"""A journey's interviews as an XLSX workbook, with typed cells and a sheet for each repeat."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _

from chat.interview.access.roles import name_of
from chat.interview.answers.alerts import alerts_of
from chat.interview.answers.answer_sheet import ending_of, sheet_of
from chat.interview.answers.frames import Frame
from chat.interview.answers.indexing import ENDING
from chat.interview.definitions.outline import Place
from chat.interview.models import Triage
from chat.interview.models.interviews import UTM_PARAMETERS
from chat.interview.outbound.cells import as_written
from chat.interview.outbound.columns import FOLLOW_UPS
from chat.interview.outbound.payload import invitee_of
from chat.interview.outbound.selection import Selection, zone_of
from chat.interview.question_types.alert import Alert
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.computed import Computed
from chat.interview.question_types.ending import Ending

_CHUNK_BYTES = 1024**2
_LAST_ROW, _COLUMNS_A_SHEET = 1_048_575, 16_384  # Excel's own limits.
_FIRST_YEAR = 1900  # It has no earlier dates.

Column = tuple[str, str]  # A key, and a part of its answer.


def export_xlsx(selection: Selection) -> Iterator[bytes]:
    """Yields nothing but empty chunks until the file is whole, since a workbook is zipped at its end."""
    from xlsxwriter import Workbook  # Most processes export nothing.

    with TemporaryDirectory() as folder:
        path = Path(folder, "answers.xlsx")
        book = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        tables = _Tables(book, selection)
        for batch in selection.batches():
            prefetch_related_objects(batch, "triage__assignee", "tags")
            by_ai = selection.findings.cells_of(one.pk for one in batch)
            for interview in batch:
                tables.add(interview, by_ai[interview.pk])
            yield b""
        book.close()
        with path.open("rb") as file:
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")


class _Table:
    """Rows under headings. It goes on in further sheets if it outgrows one."""

    def __init__(self, book: Any, title: str, headings: Mapping[Column, str]) -> None:
        self.book, self.title, self.headings = book, title, headings
        self.places = {column: divmod(index, _COLUMNS_A_SHEET) for index, column in enumerate(headings)}
        self.formats = {
            kind: book.add_format({"num_format": pattern})
            for kind, pattern in [(datetime, "yyyy-mm-dd hh:mm:ss"), (date, "yyyy-mm-dd"), (time, "hh:mm")]
        }
        self._open_sheets()

    def add(self, cells: Mapping[Column, Any]) -> None:
        if self.row == _LAST_ROW:
            self._open_sheets()
        self.row += 1
        for column, value in cells.items():
            if value is not None and value != "" and column in self.places:
                number, index = self.places[column]
                self._write(self.sheets[number], index, value)

    def _write(self, sheet: Any, index: int, value: Any) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(self.row, index, value)
        elif isinstance(value, int | float | Decimal):
            sheet.write_number(self.row, index, value)
        elif type(value) in self.formats and getattr(value, "year", _FIRST_YEAR) >= _FIRST_YEAR:
            sheet.write_datetime(self.row, index, value, self.formats[type(value)])
        else:
            _write_text(sheet, self.row, index, str(value))

    def _open_sheets(self) -> None:
        bold, count = self.book.add_format({"bold": True}), -(-len(self.headings) // _COLUMNS_A_SHEET)
        self.row, self.sheets = 0, [self.book.add_worksheet(self._free_name()) for _sheet in range(count)]
        for sheet in self.sheets:
            sheet.freeze_panes(1, 0)
        for column, heading in self.headings.items():
            number, index = self.places[column]
            self.sheets[number].set_column(index, index, min(max(len(heading) + 2, 19), 45))
            _write_text(self.sheets[number], 0, index, heading, bold)

    def _free_name(self) -> str:
        stem = re.sub(r"[][:*?/\\']", " ", self.title).strip()[:26] or _("Entries")
        taken = {"history", *(sheet.name.lower() for sheet in self.book.worksheets())}
        names = (f"{stem} {number}" if number > 1 else stem for number in range(1, len(taken) + 2))
        return next(name for name in names if name.lower() not in taken)


class _Tables:
    """A table of interviews, and one of entries for each repeat, with the columns of every version."""

    def __init__(self, book: Any, selection: Selection) -> None:
        self.codes, self.zone = selection.codes, selection.zone or UTC
        self.has_invitees = selection.journey.invited_addresses.exists()
        self.has_languages = any(spec.languages for spec in selection.columns.specs.values())
        self.questions: dict[Place, Question] = {}
        titles, headings = {"": _("Answers")}, {"": self._fixed_headings()}
        for age, spec in enumerate(reversed(selection.columns.specs.values())):  # The newest has the say.
            headings[""] |= {(key, ""): key for key in spec.hidden}
            for place in spec.outline.places:
                if question := as_written(selection.columns, place):
                    self.questions[place] = question
                for column, heading in self._headings_of(place).items():
                    words = (
                        _("%(name)s (no longer asked)") % {"name": heading}
                        if age and not self.codes
                        else heading
                    )
                    table = "" if isinstance(place.item, Alert) else place.name.rpartition(".")[0]
                    headings[table].setdefault(column, words)
                if place.inner:
                    titles.setdefault(place.name, place.name if self.codes else str(place.item))
                    headings.setdefault(place.name, {("", "id"): _("Interview"), ("", "entry"): _("Entry")})
        specs = selection.columns.specs.values()
        labels = {place.name: str(question) for spec in specs for place, question in spec.outline.questions}
        last = {
            "mark": _("Marked"),
            "assignee": _("Assigned to"),
            "tags": _("Tags"),
            **{name: name for name in UTM_PARAMETERS},
            **{
                code: code if self.codes else words
                for code, words in selection.findings.headings(labels).items()
            },
        }
        headings[""] |= {("", name): heading for name, heading in last.items()}
        self.tables = {name: _Table(book, titles[name], headings[name]) for name in headings}

    def add(self, interview: Any, by_ai: Mapping[str, str]) -> None:
        ending, triage = ending_of(interview), getattr(interview, "triage", None) or Triage()
        fixed = {
            "status": interview.status if self.codes else interview.get_status_display(),
            "started": self._local(interview.started_at),
            "completed": interview.completed_at and self._local(interview.completed_at),
            "version": interview.version.number,
            "language": interview.language or settings.LANGUAGE_CODE,
            "invitee": (invitee_of(interview) or {}).get("email"),
            "mark": triage.mark if self.codes else triage.get_mark_display(),
            "assignee": triage.assignee and name_of(triage.assignee),
            "tags": ", ".join(tag.name for tag in interview.tags.all()),
            "alerts": ", ".join(one.name if self.codes else one.label for one in alerts_of(interview)),
            **interview.utm,
            **by_ai,
        }
        cells = {("", name): value for name, value in fixed.items()}
        cells[ENDING, ""] = ending and (ending.item.key if self.codes else str(ending.item))
        self._add_row("", interview, sheet_of(interview).walk.top, cells, numbers=())

    def _add_row(
        self, table: str, interview: Any, frame: Frame, cells: dict[Column, Any], numbers: Sequence[int]
    ) -> None:
        cells["", "id"], cells["", "zone"] = str(interview.pk), zone_of(interview)
        for one in sheet_of(interview).derived(frame):
            is_plain = isinstance(one.value, int | float) or (self.codes and isinstance(one.value, str))
            cells[one.path.rpartition(".")[2], ""] = one.value if is_plain else one.shown
        for key, row in frame.rows.items():
            if row.answer and row.answer.value is not None and (question := self.questions.get(row.place)):
                parts = question.sheet_cells(row.exported(interview.pk), codes=self.codes)
                cells |= {(key, part): value for part, value in parts.items()}
                cells[key, FOLLOW_UPS] = "\n\n".join(f"{one.name}\n{one.shown}" for one in row.follow_ups)
        for key, entries in frame.entries.items():
            gate = frame.first_gates[key].answer if key in frame.first_gates else None
            if gate and gate.value is not None:  # A 0 would say that they have none.
                cells[key, ""] = len(entries)
            for number, entry in enumerate(entries, 1):
                path = [*numbers, number]
                own: dict[Column, Any] = {("", "entry"): ".".join(map(str, path)) if numbers else number}
                self._add_row(frame.scope.places[key].name, interview, entry, own, path)
        self.tables[table].add(cells)

    def _fixed_headings(self) -> dict[Column, str]:
        named = {
            "id": _("Interview"),
            "status": _("Status"),
            "started": _("Started (%(zone)s)") % {"zone": self.zone},
            "completed": _("Completed (%(zone)s)") % {"zone": self.zone},
            "version": _("Version"),
        }
        named |= {"invitee": _("Invited as")} if self.has_invitees else {}
        named |= {"language": _("Language")} if self.has_languages else {}
        return {("", name): heading for name, heading in named.items()}

    def _headings_of(self, place: Place) -> dict[Column, str]:
        item, key = place.item, place.item.key
        name = key if self.codes else str(item)
        if question := self.questions.get(place):
            found = {
                (key, part): self._heading(name, part, label)
                for part, label in question.sheet_columns.items()
            }
            if question.probe:
                found[key, FOLLOW_UPS] = self._heading(name, FOLLOW_UPS, _("Follow-ups"))
            return found | ({("", "zone"): _("The person’s time zone")} if question.is_on_a_clock else {})
        if isinstance(item, Alert):
            return {("", "alerts"): _("Alerts")}
        if isinstance(item, Ending):
            return {(ENDING, ""): _("Ending")}
        return {(key, ""): name} if place.inner or (isinstance(item, Computed) and item.export) else {}

    def _heading(self, name: str, part: str, label: str) -> str:
        if not part:
            return name
        return f"{name}.{part.removeprefix('=')}" if self.codes else f"{name}: {label}"

    def _local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone).replace(tzinfo=None, microsecond=0)


def _write_text(sheet: Any, row: int, index: int, text: str, style: Any = None) -> None:
    """Writes text as text, which is never run as a formula."""
    # XlsxWriter would take text in these tags for its own XML. A space after it is the least change.
    sheet.write_string(
        row, index, f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text, style
    )
