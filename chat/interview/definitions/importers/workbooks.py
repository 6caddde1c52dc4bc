"""Reads the sheets of an .xlsx or .xls workbook as rows of text, knowing the format by its content."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime, time
from decimal import Decimal
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from chat.conversations import Refusal

MAX_WORKBOOK_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 50_000_000
MAX_WORKBOOK_ROWS = 100_000
MAX_WORKBOOK_CELLS = 5_000_000

_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_Sheets = Iterator[tuple[str, Iterable[Sequence[Any]]]]


class SheetRow(NamedTuple):
    number: int  # As a spreadsheet shows it, from 1.
    cells: list[str]  # Trimmed. Rows can differ in length.


def is_workbook(content: bytes) -> bool:
    """Returns whether it starts as a workbook does. So do other Office and zip files."""
    return content.startswith((_XLSX, _XLS))


def read_workbook(
    content: bytes, is_wanted: Callable[[str], bool] = lambda name: True
) -> dict[str, list[SheetRow]]:
    """Returns the rows that are not blank, by sheet. One that is not wanted has none. Raises `Refusal`.

    A formula gives its saved value, a whole number has no ".0", and dates and times are in ISO form.
    """
    _refuse_above(len(content), MAX_WORKBOOK_BYTES, _("The workbook has more than %(limit)s bytes."))
    read = _xls_sheets if content.startswith(_XLS) else _xlsx_sheets
    size = _Size()
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            return {name: size.rows_of(rows) for name, rows in read(content, is_wanted)}
    except Refusal:
        raise
    except Exception as error:  # The readers raise errors of a dozen kinds for a damaged file.
        problem = _(
            "This cannot be read as a spreadsheet. It is damaged, has a password, or is another kind of "
            "Office or zip file. Save it as an Excel workbook (.xlsx)."
        )
        raise Refusal(problem) from error


class _Size:
    """Counts what is read, and refuses the workbook as soon as that is too much."""

    def __init__(self) -> None:
        self.rows = self.cells = self.characters = 0

    def rows_of(self, sheet: Iterable[Sequence[Any]]) -> list[SheetRow]:
        many_cells = _("The workbook has more than %(limit)s cells, counting blank ones.")
        many_rows = _("The workbook has more than %(limit)s rows.")
        much_text = _("The workbook has more than %(limit)s characters.")
        rows = []
        for number, values in enumerate(sheet, 1):
            self.cells += len(values) or 1
            _refuse_above(self.cells, MAX_WORKBOOK_CELLS, many_cells)
            # A text is stored once, however many cells show it.
            self.characters += sum(len(value) for value in values if isinstance(value, str))
            _refuse_above(self.characters, MAX_UNPACKED_BYTES, much_text)
            if any(cells := [_as_text(value) for value in values]):
                self.rows += 1
                _refuse_above(self.rows, MAX_WORKBOOK_ROWS, many_rows)
                rows.append(SheetRow(number, cells))
        return rows


def _refuse_above(count: int, limit: int, problem: str) -> None:
    if count > limit:
        raise Refusal(problem % {"limit": f"{limit:,}"})


def _xlsx_sheets(content: bytes, is_wanted: Callable[[str], bool]) -> _Sheets:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:  # It never gives more than a part's stated size.
        unpacked = sum(part.file_size for part in archive.infolist())
    _refuse_above(unpacked, MAX_UNPACKED_BYTES, _("The workbook unpacks to more than %(limit)s bytes."))
    book: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    with closing(book):
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state the wrong ones.
            yield sheet.title, sheet.iter_rows(values_only=True) if is_wanted(sheet.title) else ()


def _xls_sheets(content: bytes, is_wanted: Callable[[str], bool]) -> _Sheets:
    import xlrd

    def value_of(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_958_466:  # Up to the year 9999.
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value)
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    options = {"on_demand": True, "ragged_rows": True, "logfile": io.StringIO()}
    with xlrd.open_workbook(file_contents=content, **options) as book:
        for name in book.sheet_names():
            rows = book.sheet_by_name(name).get_rows() if is_wanted(name) else ()
            yield name, ([value_of(cell) for cell in row] for row in rows)


def _as_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float():
            return f"{Decimal(f'{value:.15g}'):f}"  # The digits that Excel shows.
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case datetime() | time():
            return value.isoformat(timespec="seconds" if value.second else "minutes")
    return str(value).replace("_x000D_", "").strip().strip("\ufeff\u200b").strip()
