"""A trial's JSON for one viewer. Access is decided afresh by the caller; only the writing of it is cached."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.http import HttpRequest

from beforehand.api.records import stored_json
from beforehand.api.records.stored_json import Written
from beforehand.api.records.stubs import damaged_json, sound_stubs
from beforehand.reads import recent
from beforehand.reads.records import sound_record
from registry.errors import RecordDiffers
from registry.permissions import Access
from registry.queries.sizes import large_among
from registry.queries.surroundings import read_surroundings
from registry.records.load import load_sound_records
from registry.records.record import Record
from reports.exports.record_json import to_bytes, trial_json

_TAG_LENGTH = 24
_BYTES_AN_ENTRY = 1_000
# Longer JSON is nearly all text, which is quick to write again. A copy would push its own record out of memory.
_LONGEST_KEPT = 8 * 2**20


@dataclass(frozen=True, slots=True)
class Shown:
    body: bytes
    tag: str

    @classmethod
    def of(cls, document: object, tag: str | None = None) -> Shown:
        body = to_bytes(document)
        return cls(body, tag or hashlib.sha256(body).hexdigest()[:_TAG_LENGTH])


def show_trial(access: Access, read: HttpRequest | None = None) -> Shown:
    """Give the request if it only reads. The answer to a write is never refused for a record's size."""
    for shown in _show_sound([access], read).values():
        return shown
    raise RecordDiffers({access.trial.pk})


def show_trials(accesses: Sequence[Access], read: HttpRequest) -> list[Shown]:
    shown = _show_sound(accesses, read)
    return [shown.get(each.trial.pk) or Shown.of(damaged_json(each.trial.public_id)) for each in accesses]


def _show_sound(accesses: Sequence[Access], read: HttpRequest | None) -> dict[int, Shown]:
    """From this process's memory, or else the database, or else the record's rows, compared with its log."""
    shown = _still_true(filter(None, (recent.kept.get(recent.key_for(access)) for access in accesses)))
    unread = [access for access in accesses if access.trial.pk not in shown]
    if stubs := [access for access in unread if access.stub]:
        shown |= {key: Shown.of(stub) for key, stub in sound_stubs(stubs).items()}
    if read and unread:
        shown |= _still_true(_keep(access, written) for access, written in stored_json.read(unread))
    if readable := [access for access in unread if not access.stub and access.trial.pk not in shown]:
        for access, record in _sound_records(readable, read):
            shown[access.trial.pk] = _show_record(access, record)
    if read:
        stored_json.save()
    return shown


def _sound_records(accesses: list[Access], read: HttpRequest | None) -> Iterator[tuple[Access, Record]]:
    large = large_among([access.trial for access in accesses]) if read else set()
    records = load_sound_records([access for access in accesses if access.trial.pk not in large])
    for access in accesses:
        if access.trial.pk in records:
            yield access, records[access.trial.pk]
        elif read and access.trial.pk in large:
            # It is shared with the record's pages, so that it is not in memory twice.
            with suppress(RecordDiffers):
                yield access, sound_record(read, access)


def _still_true(found: Iterable[Written]) -> dict[int, Shown]:
    written = list(found)
    now = read_surroundings([each.watch for each in written])
    return {
        each.watch.trial: Shown(each.body, each.digest[:_TAG_LENGTH])
        for each, surroundings in zip(written, now, strict=True)
        if stored_json.mark_of(surroundings) == each.surroundings
    }


def _keep(access: Access, written: Written) -> Written:
    recent.kept.put(recent.key_for(access), written, len(written.body) + _BYTES_AN_ENTRY)
    return written


def _show_record(access: Access, record: Record) -> Shown:
    document = trial_json(record) | {"overdue": record.is_overdue, "hidden": access.trial.hidden}
    if record.watch is None:  # a draft
        return Shown.of(document, record.own_revision)
    body = to_bytes(document)
    digest = hashlib.sha256(body).hexdigest()
    if len(body) <= _LONGEST_KEPT:
        # orjson's bytes keep the whole of the buffer that they were written in, so copy what is to be kept.
        body = bytes(memoryview(body))
        written = Written(body, digest, record.watch, stored_json.mark_of(record.surroundings))
        stored_json.offer(access, _keep(access, written))
    return Shown(body, digest[:_TAG_LENGTH])
