"""Reads a row's `type` cell, in any of the spellings that XLSForm has had."""

import re
from typing import NamedTuple

_SYNONYMS = {
    "string": "text",
    "int": "integer",
    "date_time": "datetime",
    "photo": "image",
    "picture": "image",
    "trigger": "acknowledge",
    "phone_number": "text",
    "gps": "geopoint",
    "location": "geopoint",
    "start_time": "start",
    "end_time": "end",
    "get_today": "today",
    "get_start_time": "start",
    "get_end_time": "end",
}
_BLOCK = re.compile(
    r"(begin|end)[ _]?(group|repeat|lgroup|looped group|loop|score|rank|kobomatrix)(?: over)?(?: (.+))?", re.I
)
_SELECT = re.compile(
    r"(?:add )?(?:select[ _]?(?:(one|1)|(multiple|all[ _]that[ _]apply))|rank)(?: prompt using)?"
    r"([ _]from[ _]file)?(?:[ _]external)?(?: from)? (.+?)( or[ _](?:specify[ _])?other)?",
    re.IGNORECASE,
)


class RowType(NamedTuple):
    name: str  # Such as "integer", "select_one" or "group".
    list_name: str = ""
    or_other: bool = False
    edge: str = ""  # "begin" or "end", for a row that opens or closes a group.


def read_type(cell: str) -> RowType:
    text = " ".join(cell[:300].split())
    if block := _BLOCK.fullmatch(text):
        name = block[2].lower()
        name = {"lgroup": "repeat", "looped group": "repeat", "rank": "koborank"}.get(name, name)
        return RowType(name, (block[3] or "").lower(), edge=block[1].lower())
    if select := _SELECT.fullmatch(text):
        name = "select_one" if select[1] else "select_multiple" if select[2] else "rank"
        return RowType(name, select[4].lower(), bool(select[5]))
    name = re.sub(r"^(q|add)_|_prompt$", "", re.sub(r"[ -]", "_", text.lower()))
    return RowType("hidden" if name.startswith("hidden_") else _SYNONYMS.get(name, name))
