"""Writing events to the log, and reading them back.

Appends are part of every write to a record, so they use plain SQL: at most six statements, however many parts.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import orjson
from django.db import connection, transaction
from django.db.models import QuerySet, Sum
from django.db.models.functions import Length

from audit import clock, nodes
from audit.bulk import insert_rows
from audit.models import Entry, Head, Part
from audit.proofs import tree
from audit.proofs.entries import SALT_SIZE, Envelope, Leaf, canonical, commit
from audit.stored import as_bytes


class SaltedPart(NamedTuple):
    name: str
    subject: str
    salt: bytes
    content: bytes


class SaltedParts(NamedTuple):
    each: list[SaltedPart]
    commitments: dict[str, str]  # by name


@dataclass(frozen=True)
class Event:
    index: int  # in the whole log
    number: int  # in its record
    kind: str
    at: datetime
    leaf_hash: str


def salt_parts(parts: Iterable[tuple[str, Any]], subjects: Mapping[str, str] | None = None) -> SaltedParts:
    """Takes names and documents, and needs no lock. `subjects` says whom a part is about, which makes it erasable."""
    subjects = subjects or {}
    salted = [
        SaltedPart(name, subjects.get(name, ""), os.urandom(SALT_SIZE), canonical(document)) for name, document in parts
    ]
    return SaltedParts(salted, {part.name: commit(part.salt, part.content) for part in salted})


def append(*, record: str, number: int, prev: str | None, kind: str, parts: SaltedParts) -> Event:
    """Date, hash and store an event. Call it late in the transaction: all other appends wait for the commit.

    Raises `clock.ClockBehind`.
    """
    salt, (salted, commitments) = os.urandom(SALT_SIZE), parts
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        insert_rows("audit_part", ("record", "number", *SaltedPart._fields), [(record, number, *p) for p in salted])
        cursor.execute(
            "INSERT INTO audit_head (id, size) VALUES (1, 1)"
            " ON CONFLICT (id) DO UPDATE SET size = audit_head.size + 1 RETURNING size"
        )
        index = cursor.fetchone()[0] - 1
        at = clock.next_date()  # only now, or a writer that had been dated later could take its turn first
        envelope = Envelope(kind, at, prev, commitments).to_bytes()
        leaf = Leaf(record, number, commit(salt, envelope)).to_bytes()
        cursor.execute(
            'INSERT INTO audit_entry ("index", record, number, kind, at, leaf, salt, envelope)'
            " VALUES (%s, %s, %s, %s, %s, %s, %s, %s)",
            [index, record, number, kind, connection.ops.adapt_datetimefield_value(at), leaf, salt, envelope],
        )
        leaf_hash = tree.hash_leaf(leaf)
        nodes.store_hashes(tree.completed_by(index, leaf_hash, nodes.read_hashes(tree.left_siblings(index))))
    return Event(index, number, kind, at, leaf_hash.hex())


def size() -> int:
    return Head.objects.values_list("size", flat=True).first() or 0


def bytes_of(record: str) -> int:
    """The size of all of a record's documents."""
    return Part.objects.filter(record=record).aggregate(size=Sum(Length("content"), default=0))["size"]


def last_index(record: str) -> int:
    """Where the record's latest event stands in the log; 0 if it has none."""
    return Entry.objects.filter(record=record).order_by("number").values_list("index", flat=True).last() or 0


def last_leaf_hash(record: str) -> str | None:
    leaf = Entry.objects.filter(record=record).order_by("number").values_list("leaf", flat=True).last()
    return None if leaf is None else tree.hash_leaf(as_bytes(leaf)).hex()


def read_events(record: str) -> list[Event]:
    """A record's events, oldest first."""
    rows = Entry.objects.filter(record=record).order_by("number").values_list("index", "number", "kind", "at", "leaf")
    return [
        Event(index, number, kind, at, tree.hash_leaf(as_bytes(leaf)).hex()) for index, number, kind, at, leaf in rows
    ]


def read_parts(
    record: str, *, names: Iterable[str] | None = None, about_people: bool = False
) -> dict[tuple[int, str], Any]:
    """A record's documents by event number and part name: all, those named, or those with a subject.

    An erased part is absent.
    """
    parts = Part.objects.filter(record=record)
    if names is not None:
        parts = parts.filter(name__in=names)
    if about_people:
        parts = parts.exclude(subject="")
    rows = parts.order_by("number", "id").values_list("number", "name", "content")
    return {(number, name): orjson.loads(content) for number, name, content in rows}


def records_naming(subject: str) -> list[str]:
    return list(_parts_about(subject).order_by("record").values_list("record", flat=True).distinct())


def erase(record: str, subject: str) -> list[tuple[int, str]]:
    """Delete the bytes and salts of a record's parts about one person, and say which they were.

    Their commitments stay, so every proof still holds. The caller appends an `erased` event that lists them.
    """
    parts = _parts_about(subject).filter(record=record)
    erased = list(parts.order_by("number", "name").values_list("number", "name"))
    parts.delete()
    return erased


def _parts_about(subject: str) -> QuerySet[Part]:
    # The second condition is the partial index's own, without which SQLite would not use it.
    return Part.objects.filter(subject=subject).exclude(subject="")
