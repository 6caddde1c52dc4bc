"""Finds an XLSForm's sheets and columns, however their names are spelt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.workbooks import SheetRow, read_workbook

WORDED_COLUMNS = ("label", "hint", "guidance_hint", "constraint_message", "required_message")
MEDIA_COLUMNS = ("image", "big_image", "audio", "video")

# Each sheet, with the columns by which its row of headings is known.
_SHEETS = {
    "survey": {"type"},
    "choices": {"list_name"},
    "external_choices": {"list_name"},
    "settings": {"form_title", "form_id", "default_language", "version", "public_key", "instance_name"},
    "entities": {"list_name", "dataset"},
}
_SYNONYMS = {
    "caption": "label",
    "listname": "list_name",
    "constraint_msg": "constraint_message",
    "constraintmsg": "constraint_message",
    "constraining_message": "constraint_message",
    "requiredmsg": "required_message",
}
_SYNONYMS_BY_SHEET = {
    "survey": {
        "command": "type",
        "tag": "name",
        "relevance": "relevant",
        "calculate": "calculation",
        "readonly": "read_only",
        "count": "repeat_count",
    },
    "settings": {"title": "form_title", "id_string": "form_id"},
}
_PREFIX = re.compile(r"^(?:(?:bind|media|control|body) ?::? ?)?(?:jr:)?", re.IGNORECASE)


@dataclass
class Record:
    """A row's cells that are not blank, by column and then by the heading's language, if it has one."""

    number: int = 0
    cells: dict[str, dict[str, str]] = field(default_factory=dict)

    def __getitem__(self, column: str) -> str:
        return next(iter(self.cells.get(column, {}).values()), "")

    def changed(self, **texts: str) -> "Record":
        return Record(self.number, self.cells | {column: {"": text} for column, text in texts.items()})


def read_sheets(content: bytes) -> dict[str, list[Record]]:
    """Returns the records of each sheet that an XLSForm can have. Raises `Refusal`."""
    book = read_workbook(content, lambda name: column_name(name) in _SHEETS)
    sheets = {column_name(name): rows for name, rows in book.items() if column_name(name) in _SHEETS}
    if "survey" not in sheets and len(book) == 1:
        [sheets["survey"]] = read_workbook(content).values()
    records = {name: list(_records(name, sheets.get(name, []))) for name in _SHEETS}
    if not records["survey"]:
        problem = _(
            "This is a spreadsheet, but not an XLSForm. That has a sheet named “survey”, with questions "
            "under the headings “type”, “name” and “label”. Its sheets are: %(sheets)s."
        )
        raise Refusal(problem % {"sheets": ", ".join(list(book)[:10])})
    return records


def column_name(heading: str) -> str:
    return re.sub(r"\W+", "_", heading.strip().lower())


def is_yes(text: str) -> bool:
    return text.lower() in ("yes", "y", "true", "true()", "1")


def is_no(text: str) -> bool:
    return text.lower() in ("", "no", "n", "false", "false()", "0")


def _records(sheet: str, rows: list[SheetRow]) -> Iterator[Record]:
    for index, row in enumerate(rows[:20]):  # A title may stand above the headings.
        headings = [_heading(sheet, text) for text in row.cells]
        if _SHEETS[sheet] & {column for column, _language in headings}:
            yield from (_record(sheet, headings, below) for below in rows[index + 1 :])
            return


def _heading(sheet: str, text: str) -> tuple[str, str]:
    """Returns the column's usual name, and its language."""
    name, _colon, language = _PREFIX.sub("", " ".join(text[:200].split())).partition(":")
    column = column_name(name)
    column = (_SYNONYMS | _SYNONYMS_BY_SHEET.get(sheet, {})).get(column, column)
    if language and column not in (*WORDED_COLUMNS, *MEDIA_COLUMNS):
        return column_name(text), ""
    return column, language.strip(": ")


def _record(sheet: str, headings: list[tuple[str, str]], row: SheetRow) -> Record:
    record = Record(row.number)
    for (column, language), text in zip(headings, row.cells, strict=False):
        if column and text and record.cells.setdefault(column, {}).setdefault(language, text) != text:
            problem = _("The sheet “%(sheet)s” has two columns “%(column)s”, which differ in row %(row)d.")
            if sheet != "settings" and column not in ("note", "notes", "comment", "comments"):
                raise Refusal(problem % {"sheet": sheet, "column": column, "row": row.number})
    return record
