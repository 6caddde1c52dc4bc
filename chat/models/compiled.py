"""Querysets that are turned into SQL once, for the paths that every message takes.

Building and compiling a queryset takes Django several times as long as running it does.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, wraps
from itertools import islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, models

from chat.models.statements import execute

M = TypeVar("M", bound=models.Model)


class _Argument(models.Expression):
    def __init__(self, position: int) -> None:
        super().__init__(output_field=models.Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", (self,)


class IsAmong(models.Func):
    """A filter, in place of `__in`, whose SQL is the same for a list of any length."""

    template = "%(expressions)s)"
    arg_joiner = " = ANY("
    output_field = models.BooleanField()


def compiled_values(build: Callable[..., models.QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """`build` runs once, with stand-ins for its arguments, so it can only put them in filters."""

    @cache
    def statement(count: int) -> tuple[str, Sequence[Any]]:
        return build(*map(_Argument, range(count))).query.sql_with_params()

    @wraps(build)
    def run(*arguments: Any) -> list[Any]:
        sql, slots = statement(len(arguments))
        return execute(sql, [arguments[s.position] if isinstance(s, _Argument) else s for s in slots])

    return run


def compiled(
    model: type[M], *related: str
) -> Callable[[Callable[..., models.QuerySet[M]]], Callable[..., list[M]]]:
    """As `compiled_values`, but it gives instances. `related` does what `select_related` would."""

    def decorate(build: Callable[..., models.QuerySet[M]]) -> Callable[..., list[M]]:
        fetch = compiled_values(lambda *arguments: build(*arguments).values_list(*_columns(model, related)))

        @wraps(build)
        def run(*arguments: Any) -> list[M]:
            return [_with_related(model, related, iter(row)) for row in fetch(*arguments)]

        return run

    return decorate


def _columns(model: type[models.Model], related: Sequence[str]) -> Iterator[str]:
    yield from _layout(model)[0]
    for name in related:
        yield from (f"{name}__{column}" for column in _layout(_relation(model, name).related_model)[0])


def _with_related(model: type[M], related: Sequence[str], row: Iterator[Any]) -> M:
    instance = _instance(model, row)
    for name in related:
        relation = _relation(model, name)
        other = _instance(relation.related_model, row)
        relation.set_cached_value(instance, None if other.pk is None else other)
    return instance


def _instance(model: type[M], row: Iterator[Any]) -> M:
    names, converters = _layout(model)
    values = list(islice(row, len(names)))
    for position, convert in converters:
        values[position] = convert(values[position], None, connection)
    return model.from_db(DEFAULT_DB_ALIAS, names, values)


def _relation(model: type[models.Model], name: str) -> Any:
    return model._meta.get_field(name)


@cache
def _layout(model: type[models.Model]) -> tuple[list[str], list[tuple[int, Callable[..., Any]]]]:
    fields: Sequence[Any] = model._meta.concrete_fields
    converters = [
        (position, convert)
        for position, field in enumerate(fields)
        for convert in field.get_col(model._meta.db_table).get_db_converters(connection)
    ]
    return [field.attname for field in fields], converters
