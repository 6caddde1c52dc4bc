"""Finds a field's list of choices, and gives each choice a value that no other in the list has."""

from collections import defaultdict
from functools import cache

from chat.interview.definitions.importers.xlsform.form import Field, Form
from chat.interview.definitions.importers.xlsform.sheets import Record
from chat.interview.reading.text import comparable

_ACKNOWLEDGED = {"OK": Record().changed(name="OK", label="OK")}


def name_of(choice: Record) -> str:
    return " ".join((choice["name"] or choice["value"] or choice["label"]).split())[:240]


class ChoiceLists:
    """Works on each list once, since hundreds of questions can share one."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self._by_value = cache(self._numbered)
        self._by_name = cache(self._grouped)
        self._columns = cache(self._columns_of)

    def choices(self, field: Field) -> dict[str, Record]:
        """Returns the field's choices by their options' values."""
        if field.type.name == "acknowledge":
            return _ACKNOWLEDGED
        return self._by_value(field.type.list_name, field.type.or_other) if field.type.list_name else {}

    def values_by_name(self, field: Field) -> dict[str, list[str]] | None:
        """Returns the options' values for each name, or None if the field has no choices."""
        if field.type.name == "acknowledge":
            return {value: [value] for value in _ACKNOWLEDGED}
        return self._by_name(field.type.list_name, field.type.or_other) if self.choices(field) else None

    def has_column(self, field: Field, column: str) -> bool:
        return column in self._columns(field.type.list_name)

    @staticmethod
    def data_name(column: str) -> str:
        """Returns the column's name in an option's data, where `value` is taken."""
        return "value_" if column == "value" else column

    def _numbered(self, list_name: str, or_other: bool) -> dict[str, Record]:
        choices: dict[str, Record] = {}
        taken: set[str] = set()
        for choice in self.form.lists.get(list_name, []):
            value = name_of(choice)
            if not value or (or_other and value == "other"):
                continue
            while comparable(value) in taken:
                value = f"{value}_{choice.number}"
            taken.add(comparable(value))
            choices[value] = choice
        return choices

    def _grouped(self, list_name: str, or_other: bool) -> dict[str, list[str]]:
        values = defaultdict(list)
        for value, choice in self._by_value(list_name, or_other).items():
            values[name_of(choice)].append(value)
        return dict(values)

    def _columns_of(self, list_name: str) -> set[str]:
        return {column for choice in self.form.lists.get(list_name, []) for column in choice.cells}
