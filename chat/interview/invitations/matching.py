"""Says what each column of a list is for."""

from dataclasses import dataclass, field
from typing import Literal

from chat.interview.invitations.tables import ADDRESS, EMAIL_HEADING, Table, plain
from chat.interview.models import Version
from chat.interview.respondent.prefills import prefillable

DateOrder = Literal["", "day-first", "month-first"]
_HEADINGS = {
    "name": ("name", "fullname", "firstname", "givenname", "nombre", "prenom", "vorname", "nome", "nom"),
    "surname": ("lastname", "surname", "familyname", "apellido", "apellidos", "nachname", "sobrenome", "nom"),
    "language": ("language", "lang", "locale", "idioma", "langue", "sprache"),
}
_ABBREVIATIONS = {"dob": "dateofbirth"}
_DISTINCT = 8  # Letters. A shorter heading is in many questions by chance.


@dataclass
class Matching:
    """What each column of a list is for. Columns go by their index."""

    roles: dict[str, int] = field(default_factory=dict)  # "email", "name", "surname" and "language".
    keys: dict[int, str] = field(default_factory=dict)  # The question or the hidden value that each fills.
    date_order: DateOrder = ""


def guess_matching(table: Table, version: Version) -> Matching:
    headings = list(map(plain, table.headings))
    roles = {"email": _email_column(table, headings)}
    for role, names in _HEADINGS.items():
        found = [headings.index(name) for name in names if name in headings]
        if free := [column for column in found if column not in roles.values()]:
            roles[role] = free[0]
    if "name" in roles and headings[roles["name"]] in ("name", "fullname"):
        roles.pop("surname", None)
    if headings == ["", ""]:
        roles["name"] = 1 - roles["email"]
    questions = prefillable(version)
    names_of = [
        *((question.question, question.key) for question in questions),
        *((str(question), question.key) for question in questions),
        *((key, key) for key in [*version.hidden, *(question.key for question in questions)]),
    ]
    known = {plain(name): key for name, key in names_of}  # A key wins over a label, and that over a question.
    for heading in filter(lambda heading: heading not in known, headings):
        words = _ABBREVIATIONS.get(heading, heading)
        keys = {key for name, key in names_of if words in plain(name)} if len(words) >= _DISTINCT else set()
        if (
            len(keys) == 1
            and not EMAIL_HEADING.fullmatch(heading)
            and not keys & {known.get(one) for one in headings}
        ):
            known[heading] = keys.pop()  # "Full name" for "What is your full name?".
    columns = {
        known[heading]: column
        for column, heading in reversed([*enumerate(headings)])
        if heading and heading in known
    }
    return Matching(roles, {column: key for key, column in columns.items()})


def _email_column(table: Table, headings: list[str]) -> int:
    def fit(column: int) -> tuple[bool, int]:
        addresses = sum(bool(ADDRESS.search(row.cells[column])) for row in table.rows[:200])
        return bool(EMAIL_HEADING.fullmatch(headings[column])), addresses

    return max(range(len(headings)), key=fit)
