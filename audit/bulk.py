"""Inserting and naming many rows at the database's own speed: for a large batch, several times the ORM's."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.db import connection

_FEW_ROWS = 5  # which one statement stores sooner than COPY can start


def insert_rows(table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """The values must already be as the driver takes them: JSON as text, times adapted for SQLite."""
    if not rows:
        return
    target = f"""{table} ("{'", "'.join(columns)}")"""
    marks = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        if len(rows) <= _FEW_ROWS:
            cursor.execute(f"INSERT INTO {target} VALUES {', '.join([marks] * len(rows))}", list(chain(*rows)))
        elif connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES {marks}", rows)


def among(keys: Iterable[int]) -> tuple[str, str]:
    """SQL to follow a column's name, and its one parameter.

    With a parameter for each key, psycopg is slow, and SQLite allows only 32,766.
    """
    listed = ",".join(map(str, keys))
    if connection.vendor == "sqlite":
        return "IN (SELECT value FROM json_each(%s))", f"[{listed}]"
    return "= ANY(%s::bigint[])", f"{{{listed}}}"
