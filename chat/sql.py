"""Runs the few queries that every tap makes, from SQL that is written out.

The ORM takes several times as long to build one of them as to run it. Use the ORM for everything else.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model


def rows(query: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return list(cursor.fetchall())


class Select:
    """A query that gives an instance of each of these models for each row, or None for an empty outer join.

    `source` is all that follows the columns, and names each table as it is in the database.
    """

    def __init__(self, models: Sequence[type[Model]], source: str, *, defer: Sequence[Any] = ()) -> None:
        self._fields = {
            model: [one for one in model._meta.concrete_fields if one not in defer] for model in models
        }
        columns = (
            f'{model._meta.db_table}."{field.column}"' for model, own in self._fields.items() for field in own
        )
        self._query = f"SELECT {', '.join(columns)} {source}"

    def __call__(self, *parameters: Any) -> list[tuple[Any, ...]]:
        return [self._instances(row) for row in rows(self._query, *parameters)]

    def _instances(self, row: Sequence[Any]) -> tuple[Model | None, ...]:
        values, instances = iter(row), []
        for model, fields in self._fields.items():
            own = {field.attname: _to_python(field, next(values)) for field in fields}
            is_there = own[model._meta.pk.attname] is not None
            instances.append(model.from_db(connection.alias, [*own], [*own.values()]) if is_there else None)
        return tuple(instances)


def _to_python(field: Any, value: Any) -> Any:
    return field.from_db_value(value, None, connection) if hasattr(field, "from_db_value") else value
