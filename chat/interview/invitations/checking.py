"""Sorts a list's rows into people to invite, bad rows and duplicates. It stores nothing."""

import re
from dataclasses import dataclass, field
from email.utils import parseaddr
from typing import NamedTuple

from django.utils.dates import MONTHS
from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.errors import InvalidJourney
from chat.interview.definitions.importers.workbooks import SheetRow
from chat.interview.expressions.values import Kind
from chat.interview.invitations.matching import DateOrder, Matching
from chat.interview.invitations.tables import Table, plain
from chat.interview.languages import as_code, best_language, name_of_language
from chat.interview.models import Journey, Version
from chat.interview.respondent.admission import hidden_in
from chat.interview.respondent.mail.addresses import is_an_address
from chat.interview.respondent.prefills import PrefillReader
from chat.interview.text import digest

_SHORT_DATE = re.compile(r"(\d\d?) ?[./-] ?(\d\d?) ?[./-] ?(\d{4}|\d\d)(?!\d)")
_THOUSANDS_OR_DECIMALS = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")


class Person(NamedTuple):
    email: str
    name: str
    language: str
    prefill: dict[str, str]


class LeftOut(NamedTuple):
    row: int
    who: str
    why: str


@dataclass
class Checked:
    people: list[Person] = field(default_factory=list)
    bad: list[LeftOut] = field(default_factory=list)
    duplicates: list[LeftOut] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unclear_date: str = ""  # One that can be read two ways, if nothing says which.


def address_digest(journey_id: int, email: str) -> str:
    return digest(f"{journey_id} {email.casefold()}")


def invited_before(journey: Journey) -> dict[str, bool]:
    """Returns the digests of the addresses that cannot be invited, each with whether it has opted out."""
    closed = journey.invited_addresses.exclude(is_withdrawn=True, has_opted_out=False)
    return dict(closed.values_list("digest", "has_opted_out"))


def check_list(table: Table, matching: Matching, version: Version) -> Checked:
    reader, checked = _RowReader(table, matching, version), Checked()
    checked.unclear_date = reader.unclear_date
    invited = invited_before(version.journey)
    first_rows: dict[str, int] = {}
    for row in table.rows:
        email = reader.email_in(row)
        known = address_digest(version.journey_id, email)
        if not is_an_address(email):
            why = _("This is not one email address.") if email else _("It has no email address.")
            checked.bad.append(LeftOut(row.number, (email or reader.name_in(row))[:100], why))
        elif known in invited:
            why = _("They have opted out.") if invited[known] else _("They were invited before.")
            checked.duplicates.append(LeftOut(row.number, email, why))
        elif known in first_rows:
            why = _("Row %(row)d has the same address.") % {"row": first_rows[known]}
            checked.duplicates.append(LeftOut(row.number, email, why))
        else:
            try:
                checked.people.append(
                    Person(email, reader.name_in(row), reader.language_in(row), reader.prefill_in(row))
                )
                first_rows[known] = row.number
            except Refusal as refusal:
                checked.bad.append(LeftOut(row.number, email, str(refusal)))
    other = _("For “%(name)s”, cells such as “%(text)s” are not among the options, and are kept under Other.")
    checked.warnings = list(filter(None, [table.warning]))
    for key, text in reader.prefills.taken_as_other().items():
        checked.warnings.append(other % {"name": reader.prefills.questions[key], "text": text[:60]})
    return checked


class _RowReader:
    def __init__(self, table: Table, matching: Matching, version: Version) -> None:
        self.table, self.matching, self.version = table, matching, version
        self.prefills = PrefillReader(version)
        questions = self.prefills.questions
        kinds = {
            column: questions[key].value_type.kind
            for column, key in matching.keys.items()
            if key in questions
        }
        self.dates = {column for column, kind in kinds.items() if kind in (Kind.DATE, Kind.DATETIME)}
        self.numbers = {column for column, kind in kinds.items() if kind is Kind.NUMBER}
        self.date_order, self.unclear_date = self._find_date_order()
        self.languages = {
            plain(name_of_language(code, spoken)): code
            for code in version.all_languages
            for spoken in ("", "en")
        }

    def email_in(self, row: SheetRow) -> str:
        cell = self._cell(row, "email").removeprefix("mailto:")
        return (parseaddr(cell)[1] or cell) if cell.endswith(">") and cell.count("@") == 1 else cell

    def name_in(self, row: SheetRow) -> str:
        cell = self._cell(row, "email")
        name = f"{self._cell(row, 'name')} {self._cell(row, 'surname')}".strip()
        return " ".join((name or (parseaddr(cell)[0] if cell.endswith(">") else "")).split())[:200]

    def language_in(self, row: SheetRow) -> str:
        """Returns the row's language if the journey has it. With none, the person's browser decides."""
        cell = self._cell(row, "language")
        wanted = self.languages.get(plain(cell)) or as_code(cell) if cell else ""
        best = best_language(self.version.all_languages, [wanted])
        return best if best.partition("-")[0] == wanted.partition("-")[0] else ""

    def prefill_in(self, row: SheetRow) -> dict[str, str]:
        """Returns the row's prefilled answers and hidden values.

        Raises `Refusal`, naming each cell that is wrong.
        """
        given = {key: self._spelt_out(row, column) for column, key in self.matching.keys.items()}
        hidden = (
            hidden_in({key: given.get(key) for key in self.version.hidden}, self.version)
            if self.version.hidden
            else {}
        )
        try:
            return self.prefills.read(given) | hidden
        except InvalidJourney as invalid:
            columns = {key: column for column, key in self.matching.keys.items()}
            problems = (self._about(row, columns[str(key)], problem) for (key,), problem in invalid.found)
            raise Refusal(" ".join(problems)) from None

    def _cell(self, row: SheetRow, role: str) -> str:
        return row.cells[self.matching.roles[role]] if role in self.matching.roles else ""

    def _spelt_out(self, row: SheetRow, column: int) -> str:
        """Returns the cell, with a date in digits spelt so that it has one meaning."""
        cell = row.cells[column]
        if column == self.matching.roles["email"]:
            return self.email_in(row)
        if (
            column in self.numbers
            and self.table.may_have_decimal_commas
            and _THOUSANDS_OR_DECIMALS.fullmatch(cell)
        ):
            raise Refusal(
                self._about(
                    row, column, _("Its mark could be for thousands or for decimals. Write it without.")
                )
            )
        if column not in self.dates or not (found := _SHORT_DATE.match(cell)):
            return cell
        day, month = int(found[1]), int(found[2])
        if self.date_order == "month-first":
            day, month = month, day
        if month not in MONTHS:
            raise Refusal(self._about(row, column, _("There is no month %(number)d.") % {"number": month}))
        if len(found[3]) == 4 and found.end() == len(cell):
            return f"{found[3]}-{month:02}-{day:02}"
        return f"{day} {MONTHS[month]} {found[3]}{cell[found.end() :]}"

    def _find_date_order(self) -> tuple[DateOrder, str]:
        """Returns the order, and if that is only a guess, a date for which it matters."""
        found = [
            one
            for row in self.table.rows
            for column in self.dates
            if (one := _SHORT_DATE.match(row.cells[column]))
        ]
        has_day_first, has_month_first = (any(int(one[part]) > 12 for one in found) for part in (1, 2))
        if self.matching.date_order or has_day_first != has_month_first:
            return self.matching.date_order or ("day-first" if has_day_first else "month-first"), ""
        unclear = [one[0] for one in found if int(one[1]) != int(one[2])]
        return "day-first", min(
            unclear, key=lambda date: max(map(int, re.findall(r"\d+", date)[:2])) > 12, default=""
        )

    def _about(self, row: SheetRow, column: int, problem: str) -> str:
        heading = self.table.headings[column] or _("Column %(number)d") % {"number": column + 1}
        return f"{heading[:60]}, “{row.cells[column][:60]}”: {problem}"
