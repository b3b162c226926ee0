"""A record for a page or a GET route. An ordinary one is compared with its log on every request.

A large one is compared once and then kept, so that a page costs what it shows. It holds the very rows that were
compared, so an edit made since is never shown. The edit is named when the record is read again: after its next event,
or `KEPT_FOR`. Nothing is written from a kept record.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.http import HttpRequest
from django.utils import timezone

from beforehand.reads import large, recent
from registry.enums import Status
from registry.permissions import Access, check_can_read
from registry.queries.sizes import is_large
from registry.queries.surroundings import read_surroundings
from registry.records.load import load_record, record_from
from registry.records.record import Record
from registry.records.rows import Rows, memory_for
from registry.sealing.integrity import read_and_check

KEPT_FOR = timedelta(minutes=5)  # the Review tab and docs/trust.md say so


@dataclass(frozen=True, slots=True)
class Checked:
    record: Record | None  # None if there are problems
    problems: list[str]  # as `integrity.check_trial` gives them
    until: datetime


@dataclass(slots=True)
class _Kept:
    state: tuple[object, ...]
    checked: Checked


def checked_record(request: HttpRequest, access: Access) -> Checked:
    check_can_read(access)
    if access.trial.status == Status.DRAFT:
        return Checked(load_record(access), [], timezone.now())
    if not is_large(access.trial):
        return _load(access)[0]
    large.admit(request, access)
    # Not by its state, so that a newer one takes its place.
    key, state = ("record", access.trial.pk, access.audience), recent.key_for(access)
    if checked := _kept(key, state):
        return checked
    with large.loading:
        if checked := _kept(key, state):
            return checked
        recent.kept.drop(key)
        checked, rows = _load(access)
        if checked.record:
            recent.kept.put(key, _Kept(state, checked), memory_for(rows))
        return checked


def sound_record(request: HttpRequest, access: Access) -> Record:
    """As `load_record`, whose refusals it raises."""
    return checked_record(request, access).record or load_record(access)


def _kept(key: object, state: tuple[object, ...]) -> Checked | None:
    kept: _Kept | None = recent.kept.get(key)
    if kept is None or kept.state != state or kept.checked.until <= timezone.now():
        return None
    checked = kept.checked
    assert checked.record and checked.record.watch
    [surroundings] = read_surroundings([checked.record.watch])
    if surroundings != checked.record.surroundings:
        kept.checked = checked = replace(checked, record=replace(checked.record, surroundings=surroundings))
    return checked


def _load(access: Access) -> tuple[Checked, Rows]:
    until = timezone.now() + KEPT_FOR
    rows, problems = read_and_check(access)
    return Checked(None if problems else record_from(access, rows), problems, until), rows
