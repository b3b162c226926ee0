"""Inserting rows at the database's own speed, which for a large batch is several times that of `bulk_create`."""

from collections.abc import Sequence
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
