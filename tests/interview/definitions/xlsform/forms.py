"""Writes small workbooks, and imports them."""

import io
from datetime import date

import openpyxl
import xlwt

from chat.interview.answers.simulation import simulate
from chat.interview.definitions.importers.formats import read_form

CHOICES = [
    {"list_name": list_name, "name": name, "label": str(name).title()}
    for list_name, names in {"yn": ["yes", "no"], "pets": ["cat", "dog", "eel"], "few": [1, 2, 10]}.items()
    for name in names
]


def row(kind, name="", label=None, **cells):
    return {"type": kind, "name": name, "label": name.title() if label is None else label, **cells}


def table(records):
    headings = list(dict.fromkeys(heading for record in records for heading in record))
    return [headings, *([record.get(heading) for heading in headings] for record in records)]


def xlsx(sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for cells in rows:
            sheet.append(cells)
    book.save(file)
    return file.getvalue()


def xls(sheets):
    book, file = xlwt.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for number, cells in enumerate(rows):
            for column, value in enumerate(cells):
                style = xlwt.easyxf(num_format_str="yyyy-mm-dd" if isinstance(value, date) else "General")
                sheet.write(number, column, value, style)
    book.save(file)
    return file.getvalue()


def imported(*survey, choices=CHOICES, **settings):
    """Returns the journey, and its losses as text."""
    sheets = {"survey": table(survey), "choices": table(choices), "settings": table([settings])}
    spec, losses = read_form(xlsx(sheets))
    return spec, [str(loss) for loss in losses]


def item(spec, name):
    return spec.outline.by_name[name].item


def play(spec, **values):
    return simulate(spec, values, date(2027, 3, 4))
