"""Whole rows as dicts, by plain SQL. Building a queryset costs several times what these queries take to run."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any

from django.db import connections, models

from audit.bulk import insert_rows
from registry.models.fields import JSONText

#: By column name. Rows go only between the database and the sealed documents: all else takes typed records.
Row = dict[str, Any]


@cache
def _reader(model: type[models.Model]) -> tuple[str, list[str], list[tuple[str, Callable[..., Any], Any]]]:
    connection = connections["default"]
    fields = model._meta.concrete_fields
    table = model._meta.db_table
    converters = []
    for field in fields:
        column = field.get_col(table)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection):
            converters.append((field.attname, convert, column))
    columns = ", ".join(f't."{field.column}"' for field in fields)
    return f"{columns} FROM {table} t", [field.attname for field in fields], converters


def select(model: type[models.Model], clauses: str, parameters: Sequence[Any], *, also: str = "") -> list[Row]:
    """`clauses` is the SQL after `FROM table t`, written by us; users' values go in `parameters`.

    `also` names one more column, from a table that the clauses join.
    """
    connection = connections["default"]
    columns, names, converters = _reader(model)
    if also:
        columns, names = f"{also}, {columns}", [also, *names]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns} {clauses}", parameters)
        rows = [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]
    for name, convert, column in converters:
        for row in rows:
            if row[name] is not None:
                row[name] = convert(row[name], column, connection)
    return rows


def instance_from[Model: models.Model](model: type[Model], row: Row) -> Model:
    names = _reader(model)[1]
    return model.from_db("default", names, [row[name] for name in names])


def select_all[Model: models.Model](model: type[Model], clauses: str, parameters: Sequence[Any]) -> list[Model]:
    return [instance_from(model, row) for row in select(model, clauses, parameters)]


def fetch(sql: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    """Values as the driver gives them. Pass a time through `as_moment`."""
    with connections["default"].cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def as_moment(value: datetime | str) -> datetime:
    """SQLite gives a time without its zone, and as text if it was computed."""
    moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def placeholders(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))


@cache
def _needing_preparation(model: type[models.Model]) -> dict[str, models.Field]:
    kinds = (JSONText, models.DateField)
    return {field.attname: field for field in model._meta.concrete_fields if isinstance(field, kinds)}


def _prepared(model: type[models.Model], rows: Sequence[Mapping[str, Any]]) -> list[list[Any]]:
    connection, fields = connections["default"], _needing_preparation(model)
    names = list(rows[0])
    table = [[row[name] for name in names] for row in rows]
    for index, name in enumerate(names):
        if field := fields.get(name):
            for values in table:
                if values[index] is not None:
                    values[index] = field.get_db_prep_value(values[index], connection)
    return table


def insert(model: type[models.Model], rows: Sequence[Mapping[str, Any]]) -> None:
    """Store rows that all have the same keys."""
    if rows:
        insert_rows(model._meta.db_table, list(rows[0]), _prepared(model, rows))


def update(instance: models.Model, **values: Any) -> None:
    for name, value in values.items():
        setattr(instance, name, value)
    assignments = ", ".join(f'"{name}" = %s' for name in values)
    with connections["default"].cursor() as cursor:
        cursor.execute(
            f"UPDATE {instance._meta.db_table} SET {assignments} WHERE id = %s",
            [*_prepared(type(instance), [values])[0], instance.pk],
        )
