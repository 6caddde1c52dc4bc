"""The formats in which interviews are exported, by their files' suffixes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from chat.interview.outbound.archive import export_files
from chat.interview.outbound.exports import export_csv, export_json
from chat.interview.outbound.fhir import export_fhir
from chat.interview.outbound.selection import Selection
from chat.interview.outbound.workbook import export_xlsx


class Format(NamedTuple):
    export: Callable[[Selection], Iterator[str] | Iterator[bytes]]
    media_type: str
    is_text: bool = False
    suffix: str = ""  # Of its file, if that is not its name.


FORMATS = {
    "json": Format(export_json, "application/json", is_text=True),
    "csv": Format(export_csv, "text/csv; charset=utf-8", is_text=True),
    "xlsx": Format(export_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "zip": Format(export_files, "application/zip"),
    "fhir": Format(export_fhir, "application/fhir+json", is_text=True, suffix="fhir.json"),
}
