"""Database triggers that refuse to alter sealed rows.

They stop accidents and bugs. Whoever can drop them is caught by the log instead.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

_REFUSAL = "sealed rows cannot be changed or deleted"
_conditions: dict[str, dict[str, str]] = {}


def protect(*tables: str, update_when: str = "TRUE", delete_when: str = "TRUE") -> None:
    """Have every migration end by guarding these tables. Call it from `AppConfig.ready`.

    The conditions are SQL that both databases accept, on OLD (and NEW for an update). A row that meets one is refused.
    """
    for table in tables:
        _conditions[table] = {"update": update_when, "delete": delete_when}


def install(using: str = "default", **_: Any) -> None:
    """Runs after each migration, because SQLite drops a table's triggers whenever a migration rebuilds it."""
    connection = connections[using]
    _drop(connection)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "CREATE FUNCTION refuse_to_alter() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
                f" RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ': {_REFUSAL}'; END $$"
            )
        for table in _conditions.keys() & connection.introspection.table_names(cursor):
            if connection.vendor == "postgresql":
                refuse = "EXECUTE FUNCTION refuse_to_alter()"
                cursor.execute(f"CREATE TRIGGER {table}_no_truncate BEFORE TRUNCATE ON {table} {refuse}")
            else:
                refuse = f"BEGIN SELECT RAISE(ABORT, '{table}: {_REFUSAL}'); END"
            for change, condition in _conditions[table].items():
                cursor.execute(
                    f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table}"
                    f" FOR EACH ROW WHEN ({condition}) {refuse}"
                )


@contextmanager
def lifted(using: str = "default") -> Iterator[None]:
    """Do without the triggers for a moment: to empty a database, or to test that tampering is caught."""
    _drop(connections[using])
    try:
        yield
    finally:
        install(using)


def _drop(connection: BaseDatabaseWrapper) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("DROP FUNCTION IF EXISTS refuse_to_alter CASCADE")
            return
        for table, conditions in _conditions.items():
            for change in conditions:
                cursor.execute(f"DROP TRIGGER IF EXISTS {table}_no_{change}")
