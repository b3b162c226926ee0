"""Records' events with all their bytes, for checking and for bundles.

Every result and every uncached read is checked, so these use plain SQL.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from django.db import connection
from django.db.backends.utils import CursorWrapper

from audit.proofs.history import LoggedEvent

_IS_A_RESULT = "name LIKE 'result-%%'"


@dataclass
class StoredHistory:
    events: list[LoggedEvent] = field(default_factory=list)
    listed: dict[int, tuple[str, datetime]] = field(default_factory=dict)  # the copies of each event's kind and time


def _cursor_for_parts() -> CursorWrapper:
    """PostgreSQL would send bytes as hexadecimal, and its driver would hold a long plan five times over."""
    cursor = connection.cursor()
    if connection.vendor == "postgresql":
        from psycopg.pq import Format

        cursor.cursor.format = Format.BINARY
    return cursor


def read_histories(records: Sequence[str], *, with_results: bool = True) -> dict[str, StoredHistory]:
    """In two queries. Parts are read first, so that a part that has just been erased comes with its `erased` event.

    An event committed between the two lacks its parts. It is later than anything that the caller had seen before.
    """
    among = f"record IN ({', '.join(['%s'] * len(records))})"
    parts: dict[tuple[str, int], list[tuple[str, bytes, bytes]]] = {}
    histories = {record: StoredHistory() for record in records}
    with _cursor_for_parts() as cursor:
        cursor.execute(
            f"SELECT record, number, name, salt, content FROM audit_part WHERE {among}"
            f" AND {'TRUE' if with_results else f'NOT {_IS_A_RESULT}'} ORDER BY record, number, id",
            records,
        )
        for record, number, name, salt, content in cursor.fetchall():
            parts.setdefault((record, number), []).append((name, as_bytes(salt), as_bytes(content)))
    with connection.cursor() as cursor:
        cursor.execute(
            'SELECT record, number, kind, at, "index", leaf, salt, envelope FROM audit_entry'
            f" WHERE {among} ORDER BY record, number",
            records,
        )
        for record, number, kind, at, index, *hashed in cursor.fetchall():
            leaf, salt, envelope = map(as_bytes, hashed)
            histories[record].events.append(
                LoggedEvent(number, index, leaf, salt, envelope, parts.get((record, number), []))
            )
            histories[record].listed[number] = kind, at and as_utc(at)
    return histories


def adding_results(record: str, events: Sequence[LoggedEvent], *, at_once: int = 1_000) -> Iterator[LoggedEvent]:
    """Copies of events that were read without their results, with them. About `at_once` parts are held at a time."""
    waiting, count = [], 0
    for event in events:
        waiting.append(event)
        count += len(event.opened.parts) if event.opened else 1
        if count < at_once and event is not events[-1]:
            continue
        results = defaultdict(list)
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT number, name, salt, content FROM audit_part"
                f" WHERE record = %s AND number BETWEEN %s AND %s AND {_IS_A_RESULT} ORDER BY number, id",
                [record, waiting[0].number, event.number],
            )
            for number, name, salt, content in cursor.fetchall():
                results[number].append((name, as_bytes(salt), as_bytes(content)))
        yield from (replace(each, parts=each.parts + results[each.number]) for each in waiting)
        waiting, count = [], 0


def read_outline(record: str, *, count: int) -> list[LoggedEvent]:
    """Of a record's first `count` events, the last and all that are not results. Their only parts are their plans."""
    with _cursor_for_parts() as cursor:
        cursor.execute(
            'SELECT e.number, e."index", e.leaf, e.salt, e.envelope, p.salt, p.content FROM audit_entry e'
            " LEFT JOIN audit_part p"
            " ON e.kind <> 'results' AND p.record = e.record AND p.number = e.number AND p.name = 'plan'"
            " WHERE e.record = %s AND e.number < %s AND (e.kind <> 'results' OR e.number = %s) ORDER BY e.number",
            [record, count, count - 1],
        )
        rows = cursor.fetchall()
    events = []
    for number, index, *hashed in rows:
        leaf, salt, envelope, plan_salt, plan = map(as_bytes, hashed)
        events.append(
            LoggedEvent(number, index, leaf, salt, envelope, [("plan", plan_salt, plan)] if hashed[-1] else [])
        )
    return events


def read_results(record: str, *, count: int, holding: Sequence[bytes] = ()) -> list[bytes]:
    """The results of a record's first `count` events, oldest first: all, or those that hold any of some bytes."""
    holds = "instr(content, %s) > 0" if connection.vendor == "sqlite" else "position(%s IN content) > 0"
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT content FROM audit_part WHERE record = %s AND number < %s AND name LIKE 'result-%%'"
            f" AND ({' OR '.join([holds] * len(holding)) or 'TRUE'}) ORDER BY number",
            [record, count, *holding],
        )
        return [as_bytes(content) for (content,) in cursor.fetchall()]


def as_utc(moment: datetime) -> datetime:
    """SQLite keeps no time zone."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def as_bytes(value: object) -> bytes:
    # SQLite lets an edit put text in a binary column, and that must end as a finding, not a crash.
    return value if isinstance(value, bytes) else str(value).encode()
