"""Trials' JSON in the database, so that a record is compared and written once for all processes, and past a restart.

A row carries a MAC by the site's secret key, which the database does not hold. It covers the JSON, the state of the
trial and the code that wrote it. So a row that was edited, moved or left behind is passed over, and made again.
"""

import hmac
import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

import orjson
from django.conf import settings
from django.db import OperationalError, connection, transaction
from pydantic import TypeAdapter

import calculations
import registry
import reports
from audit.stored import as_bytes
from beforehand.reads.recent import key_for
from registry.permissions import Access
from registry.records.surroundings import Surroundings, Watch
from registry.records.tables import fetch, placeholders

# A commit takes SQLite's one write lock, so a process saves what it has gathered no more often than this.
SECONDS_BETWEEN_SAVES = 0.5
_MOST_BYTES_WAITING = 8 * 2**20
_SAVE = """
    INSERT INTO reports_storedjson (trial_key, mac, around, body) VALUES (%s, %s, %s, %s)
    ON CONFLICT (trial_key) DO UPDATE SET mac = excluded.mac, around = excluded.around, body = excluded.body
"""
_AROUND = TypeAdapter(tuple[Watch, str])
_NONE = Surroundings()

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Written:
    """A trial's JSON. It may be served for as long as the record's surroundings are those that it was written in."""

    body: bytes
    digest: str  # its SHA-256
    watch: Watch
    surroundings: str  # as `mark_of` gives them


def mark_of(surroundings: Surroundings) -> str:
    """Not they themselves, which hold names that may be erased."""
    return "" if surroundings == _NONE else sha256(repr(surroundings).encode()).hexdigest()


class _Waiting:
    def __init__(self) -> None:
        self.rows: dict[int, tuple[bytes, bytes, bytes]] = {}
        self.size = 0
        self.saved_at = 0.0
        self.lock = threading.Lock()


_waiting = _Waiting()


def _is_stored(access: Access) -> bool:
    """One audience's is enough, and closed results are then never copied."""
    return settings.STORES_JSON and access.audience == "reader" and access.trial.event_count > 0


def read(accesses: Sequence[Access]) -> Iterator[tuple[Access, Written]]:
    wanted = {access.trial.pk: access for access in accesses if _is_stored(access)}
    if not wanted:
        return
    keys = list(wanted)
    sql = f"SELECT trial_key, mac, around, body FROM reports_storedjson WHERE trial_key IN ({placeholders(keys)})"
    for key, *stored in fetch(sql, keys):
        mac, around, body = map(as_bytes, stored)
        digest = sha256(body).hexdigest()
        if hmac.compare_digest(mac, _mac(wanted[key], around, digest)):
            yield wanted[key], Written(body, digest, *_AROUND.validate_json(around))


def offer(access: Access, written: Written) -> None:
    """It waits for `save`. Within a transaction it is declined, since its event may yet be rolled back."""
    if _is_stored(access) and not connection.in_atomic_block and _waiting.size < _MOST_BYTES_WAITING:
        around = _AROUND.dump_json((written.watch, written.surroundings))
        with _waiting.lock:
            _waiting.rows[access.trial.pk] = _mac(access, around, written.digest), around, written.body
            _waiting.size += len(written.body)


def save() -> None:
    """What cannot be saved at once is dropped, to be made again."""
    if not _waiting.rows or time.monotonic() < _waiting.saved_at + SECONDS_BETWEEN_SAVES or connection.in_atomic_block:
        return
    with _waiting.lock:
        rows, _waiting.rows, _waiting.size, _waiting.saved_at = _waiting.rows, {}, 0, time.monotonic()
    try:
        with _without_waiting(), transaction.atomic(), connection.cursor() as cursor:
            # In one order, so that two processes cannot deadlock.
            cursor.executemany(_SAVE, [(key, *row) for key, row in sorted(rows.items())])
    except OperationalError as error:
        logger.debug("Trials' JSON was not stored: %s", error)


@contextmanager
def _without_waiting() -> Iterator[None]:
    """A reader never waits for SQLite's write lock."""
    if connection.vendor != "sqlite":
        yield
        return
    [(milliseconds,)] = fetch("PRAGMA busy_timeout", [])
    fetch("PRAGMA busy_timeout = 0", [])
    try:
        yield
    finally:
        fetch(f"PRAGMA busy_timeout = {milliseconds}", [])


def _mac(access: Access, around: bytes, digest: str) -> bytes:
    state = orjson.dumps(key_for(access), default=repr)
    return hmac.digest(_key(settings.SECRET_KEY), b"\n".join([state, around, digest.encode()]), "sha256")


@cache
def _key(secret: str) -> bytes:
    """It changes with the code, so that no upgrade can leave old JSON in use."""
    code = sha256(b"stored JSON")
    folders = [Path(__file__).parent, *(Path(package.__path__[0]) for package in (calculations, registry, reports))]
    for folder in folders:
        for path in sorted(folder.rglob("*.py")):
            code.update(path.read_bytes())
    return hmac.digest(secret.encode(), code.digest(), "sha256")
