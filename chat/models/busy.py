from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, models

from chat.models.statements import execute


class BusyModel(models.Model):
    """For rows that are written on every message. `save` reuses its SQL, and sends no signals."""

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        is_new = self._state.adding
        if (is_new and self.pk is not None) or self.get_deferred_fields():
            super().save(**options)
            return
        sql, fields = _statement(type(self), is_new, tuple(options.get("update_fields") or ()))
        connection = connections[DEFAULT_DB_ALIAS]
        values = [field.get_db_prep_save(field.pre_save(self, is_new), connection) for field in fields]
        rows = execute(sql, values if is_new else [*values, self.pk])
        if not rows:
            raise DatabaseError(f"{type(self).__name__} {self.pk} cannot be saved: it has been deleted.")
        self.pk, self._state.adding, self._state.db = rows[0][0], False, DEFAULT_DB_ALIAS


@cache
def _statement(model: type[BusyModel], is_new: bool, names: tuple[str, ...]) -> tuple[str, list[Any]]:
    meta: Any = model._meta
    fields = [*map(meta.get_field, names)] or [f for f in meta.concrete_fields if not f.primary_key]
    columns, slots = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    if is_new:
        change = f"INSERT INTO {meta.db_table} ({columns}) VALUES ({slots})"
    else:
        change = f"UPDATE {meta.db_table} SET ({columns}) = ROW({slots}) WHERE {meta.pk.column} = %s"
    return f"{change} RETURNING {meta.pk.column}", fields
