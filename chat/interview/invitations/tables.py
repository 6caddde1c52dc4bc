"""Reads a list of people from a workbook, a CSV file or pasted rows, and finds its headings."""

import csv
import io
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from itertools import islice
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.files import Unusable, read_text
from chat.interview.definitions.importers.workbooks import SheetRow, is_workbook, read_workbook
from chat.interview.reading.text import searchable

MAX_LIST_BYTES = 10_000_000
MAX_LIST_ROWS = 50_000
MAX_LIST_COLUMNS = 100
_ROWS_ABOVE_THE_HEADINGS = 20
_SEPARATORS = ",;\t|"
ADDRESS = re.compile(r"[^\s@<>,;|]{1,64}@[^\s@<>,;|]+")
# As a mail program copies them: `"Roe, Quin" <quin@example.org>; ray@example.org`.
_RECIPIENTS = re.compile(r'\s*(?:"[^"\n]{0,200}" ?|[^\n\t,;<"]{0,200})<[^\s<>]{3,254}>')
_RECIPIENT = re.compile(r'(?:"[^"\n]{0,200}"|[^;,\n]){1,600}')
EMAIL_HEADING = re.compile(
    r"(your|work)?e?mail(s|address(es)?|adresse|id)?|correo(electronico)?|courriel|adressee?mail"
)


class Table(NamedTuple):
    headings: list[str]  # Blank where a column has none.
    rows: list[SheetRow]  # Each as long as the headings.
    may_have_decimal_commas: bool = False
    guessed_words: str = ""  # A cell with accents, if the file's encoding had to be guessed.

    @property
    def warning(self) -> str:
        text = _(
            "This file does not say how its accents are written, so they are guessed, as in “%(words)s”. "
            "If that is wrong, save it as an Excel workbook or as CSV UTF-8."
        )
        return text % {"words": self.guessed_words} if self.guessed_words else ""

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Table":
        return cls(stored[0], [SheetRow(*row) for row in stored[1]], *stored[2:])


def read_table(content: bytes) -> Table:
    """Reads a list of people. Raises `Refusal` if it is too large, cannot be read or has no email address."""
    if len(content) > MAX_LIST_BYTES:
        raise Refusal(_("A list can be up to 10 MB. Split it, or leave out columns that you do not need."))
    rows, separator = (_from_workbook(content), "") if is_workbook(content) else _from_text(content)
    headings, rows = _split_off_headings(rows)
    if not _count_addresses(rows):
        raise Refusal(_("This list has no email address in it."))
    if len(rows) > MAX_LIST_ROWS:
        raise Refusal(_too_many_rows())
    width = max(map(_width, [headings, *(row.cells for row in rows)]))
    if width > MAX_LIST_COLUMNS:
        raise Refusal(_("A list can have up to %(limit)d columns.") % {"limit": MAX_LIST_COLUMNS})
    even = [SheetRow(row.number, (row.cells + [""] * width)[:width]) for row in rows]
    return Table(
        (headings + [""] * width)[:width],
        even,
        separator == ";",
        _guessed(even, content) if separator else "",
    )


def plain(heading: str) -> str:
    """Returns just the text's letters and digits, for comparing."""
    return "".join(filter(str.isalnum, searchable(heading[:1000])))


def _from_workbook(content: bytes) -> list[SheetRow]:
    sheets = {name: rows for name, rows in read_workbook(content).items() if _count_addresses(rows)}
    if len(sheets) > 1:
        problem = _("Several sheets have email addresses: %(names)s. Save the one to use by itself.")
        raise Refusal(problem % {"names": ", ".join(list(sheets)[:10])})
    return next(iter(sheets.values()), [])


def _from_text(content: bytes) -> tuple[list[SheetRow], str]:
    try:
        text = read_text(content).data.decode()
        if _RECIPIENTS.match(text):
            pieces = filter(None, map(str.strip, _RECIPIENT.findall(text)))
            return [
                SheetRow(number, [one]) for number, one in enumerate(islice(pieces, MAX_LIST_ROWS + 1), 1)
            ], ","
        # The right separator leaves the most addresses alone in their cells, and makes the most columns.
        sample = text[:100_000]
        separator = max(_SEPARATORS, key=lambda one: _fit(_rows_in(sample, one)))
        return _rows_in(text, separator), separator
    except Unusable:
        raise Refusal(_("This is empty, or is not a list. Save it as CSV or as an Excel workbook.")) from None
    except csv.Error:
        raise Refusal(
            _("This cannot be read as CSV. Look for a quotation mark that is never closed.")
        ) from None


def _rows_in(text: str, separator: str) -> list[SheetRow]:
    rows = []
    for number, cells in enumerate(
        csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True), 1
    ):
        if any(cells := [cell.strip() for cell in cells]):
            rows.append(SheetRow(number, cells))
        if len(rows) > MAX_LIST_ROWS + _ROWS_ABOVE_THE_HEADINGS:
            raise Refusal(_too_many_rows())
    return rows


def _guessed(rows: list[SheetRow], content: bytes) -> str:
    accented = next((cell for row in rows for cell in row.cells if not cell.isascii()), "")
    letters = (letter.encode() for letter in accented)
    is_unicode = content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or all(one in content for one in letters)
    return "" if is_unicode else accented[:60]


def _fit(rows: list[SheetRow]) -> tuple[int, int]:
    alone = sum(bool(ADDRESS.fullmatch(cell)) for row in rows for cell in row.cells)
    return alone, sum(len(row.cells) for row in rows)


def _split_off_headings(rows: list[SheetRow]) -> tuple[list[str], list[SheetRow]]:
    top = rows[:_ROWS_ABOVE_THE_HEADINGS]
    for index, row in enumerate(top):
        if any(EMAIL_HEADING.fullmatch(plain(cell)) for cell in row.cells):
            return row.cells, rows[index + 1 :]
    first = next((index for index, row in enumerate(top) if _count_addresses([row])), 0)
    if first and _width(top[first - 1].cells) > 1:
        return top[first - 1].cells, rows[first:]
    cells = [SheetRow(row.number, [cell]) for row in rows for cell in row.cells if cell]
    is_only_addresses = all(ADDRESS.search(one.cells[0]) for one in cells)  # As in a mail's "To".
    return [], cells if is_only_addresses else rows


def _count_addresses(rows: list[SheetRow]) -> int:
    return sum(any("@" in cell and ADDRESS.search(cell) for cell in row.cells) for row in rows)


def _width(cells: list[str]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _too_many_rows() -> str:
    return _("A list can have up to %(limit)s rows. Split it.") % {"limit": f"{MAX_LIST_ROWS:,}"}
