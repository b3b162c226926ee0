"""Tells SQLite's query planner how little a trial's phase, timing or status narrows a search.

Without statistics it supposes that each value has ten trials, and so walks every sealed trial rather than use a key or
a better index. They are fixed, as SQLite's manual allows, because those from ANALYZE go stale in an open connection,
and make some builds plan each statement afresh.
"""

from django.db import connections

# An index's rows, and then how many share a value of its first column, of its first two, and so on.
_STATISTICS = {
    "trial_by_phase": "1000000 200000 1 1 noskipscan",
    "trial_by_timing": "1000000 500000 1 1 noskipscan",
    "trial_by_status": "1000000 500000 1 1 noskipscan",
}


def install(using: str = "default", **_: object) -> None:
    """After each migration, since one that rebuilds a table drops its statistics."""
    connection = connections[using]
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE sqlite_schema")  # makes the table
        cursor.execute("DELETE FROM sqlite_stat1 WHERE tbl = 'registry_trial'")
        cursor.executemany("INSERT INTO sqlite_stat1 VALUES ('registry_trial', %s, %s)", list(_STATISTICS.items()))
        cursor.execute("ANALYZE sqlite_schema")  # reads it
