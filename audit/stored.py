"""Records' events with all their bytes, for checking and for bundles."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from audit.models import Entry, Part
from audit.proofs.history import LoggedEvent


@dataclass
class StoredHistory:
    events: list[LoggedEvent] = field(default_factory=list)
    listed: dict[int, tuple[str, datetime]] = field(default_factory=dict)  # the copies of each event's kind and time


def read_histories(records: Sequence[str]) -> dict[str, StoredHistory]:
    """In two queries. Parts are read first, so that a part that has just been erased comes with its `erased` event.

    An event committed between the two lacks its parts. It is later than anything that the caller had seen before.
    """
    parts: dict[tuple[str, int], list[tuple[str, bytes, bytes]]] = {}
    rows = Part.objects.filter(record__in=records).order_by("record", "number", "id")
    for record, number, name, salt, content in rows.values_list("record", "number", "name", "salt", "content"):
        parts.setdefault((record, number), []).append((name, as_bytes(salt), as_bytes(content)))
    histories = {record: StoredHistory() for record in records}
    entries = Entry.objects.filter(record__in=records).order_by("record", "number")
    for record, number, kind, at, index, *hashed in entries.values_list(
        "record", "number", "kind", "at", "index", "leaf", "salt", "envelope"
    ):
        leaf, salt, envelope = map(as_bytes, hashed)
        histories[record].events.append(
            LoggedEvent(number, index, leaf, salt, envelope, parts.get((record, number), []))
        )
        histories[record].listed[number] = kind, at
    return histories


def as_bytes(value: object) -> bytes:
    # SQLite lets an edit put text in a binary column, and that must end as a finding, not a crash.
    return value if isinstance(value, bytes) else str(value).encode()
