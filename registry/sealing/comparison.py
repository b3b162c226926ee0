"""Compares trials' rows with the bytes that were logged. Whether those are in the signed tree is asked apart."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched, chain
from typing import Any

import orjson
from django.db import connection
from django.db.models.functions import Length

from audit.proofs.encoding import format_time
from audit.proofs.history import (
    LoggedEvent,
    check_contents,
    check_order,
    describe_part,
    erased_parts,
    is_about_a_person,
)
from audit.stored import StoredHistory, adding_results, read_histories
from registry.events import EventKind
from registry.inputs.result import FINAL
from registry.inputs.trial import match_key
from registry.models import File, Trial
from registry.permissions import Access
from registry.records.files import cited_files, purged_digests
from registry.records.packed import PACKED_FROM, unpacked
from registry.records.rows import Rows, read_rows
from registry.records.tables import Row, placeholders
from registry.sealing import documents
from registry.sealing.documents import Document
from registry.sealing.summary import sealed_facts
from registry.sealing.tamper_messages import differences

#: What code that trusts its rows raises when somebody has put anything at all in them.
DAMAGE = (AttributeError, LookupError, TypeError, ValueError)
_UNREADABLE = "The record's rows are too damaged to be compared with the log."
_RESULTS_AT_ONCE = 200
_SUMMARY_NAMES = {"sealed_at": "seal date", "embargo_until": "embargo's end"}


@dataclass
class Found:
    """What the database holds on one trial."""

    rows: Rows
    history: StoredHistory
    erased: set[tuple[int, str]]
    file_sizes: dict[str, int]
    outside_ids: list[tuple[str, str]]
    has_logged_results: bool = True  # if not they are read as they are compared, being too many to hold
    is_being_purged: bool = False  # a file went during the check, so the sizes may be newer than the rows

    def whole_events(self, trial: Trial) -> Iterator[LoggedEvent]:
        if self.has_logged_results:
            return iter(self.history.events)
        return adding_results(trial.public_id, self.history.events, at_once=PACKED_FROM)


@dataclass
class Compared:
    trial: Trial
    found: Found
    problems: list[str]  # in sentences that the viewer may read


def compare(accesses: Sequence[Access]) -> list[Compared]:
    """In the same few queries however many trials there are."""
    try:
        found = _read([access.trial for access in accesses]) if accesses else {}
    except DAMAGE:
        if len(accesses) > 1:
            return [compared for access in accesses for compared in compare([access])]
        return [Compared(accesses[0].trial, Found(Rows(), StoredHistory(), set(), {}, []), [_UNREADABLE])]
    return [_compare(access, found[access.trial.pk]) for access in accesses]


def _compare(access: Access, found: Found) -> Compared:
    problems = []
    try:
        for text in _problems(access, found):
            problems.append(text)
    except DAMAGE:
        problems.append(_UNREADABLE)
    return Compared(access.trial, found, problems)


def _read(trials: Sequence[Trial]) -> dict[int, Found]:
    """Each trial as it stood when its own row was read, without a lock that would hold up writers."""
    rows, outside_ids = read_rows(trials), _read_outside_ids(trials)
    file_sizes = _read_file_sizes([key for key, each in rows.items() if cited_files(each)])
    # Last, so that whatever was written meanwhile shows here as a later event.
    are_few = sum(len(each.results) for each in rows.values()) < PACKED_FROM
    histories = read_histories([trial.public_id for trial in trials], with_results=are_few)
    found = {}
    for trial in trials:
        key, history = trial.pk, histories[trial.public_id]
        found[key] = Found(rows[key], history, erased_parts(history.events), file_sizes[key], outside_ids[key], are_few)
        if trial.event_count in history.listed and (now := Trial.objects.filter(pk=key).first()):
            _set_aside(found[key], range(trial.event_count, now.event_count), range(trial.version + 1, now.version + 1))
    return found


def _read_file_sizes(keys: list[int]) -> dict[int, dict[str, int]]:
    sizes: dict[int, dict[str, int]] = defaultdict(dict)
    if keys:
        for key, digest, size in File.objects.filter(trial__in=keys).values_list(
            "trial_id", "sha256", Length("content")
        ):
            sizes[key][digest] = size
    return sizes


def _read_outside_ids(trials: Sequence[Trial]) -> dict[int, list[tuple[str, str]]]:
    cited = defaultdict(list)
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT trial_id, value, match_key FROM registry_outsideid WHERE trial_id IN ({placeholders(trials)})",
            [trial.pk for trial in trials],
        )
        for key, value, matched in cursor.fetchall():
            cited[key].append((value, matched))
    return cited


def _set_aside(found: Found, events: range, versions: range) -> None:
    """Drop what was written during the check. Anything else beyond the trial's counts stays, to be named as extra."""
    rows = found.rows
    rows.events = [row for row in rows.events if row["number"] not in events]
    rows.versions = [row for row in rows.versions if row["number"] not in versions]
    rows.hypotheses = [row for row in rows.hypotheses if row["version_number"] not in versions]
    rows.results = [row for row in rows.results if row["event_number"] not in events]
    later = (kind for number, (kind, _) in found.history.listed.items() if number in events)
    found.is_being_purged = EventKind.PURGED in later
    found.history.events = [event for event in found.history.events if event.number not in events]
    cited = _cited(rows)
    found.outside_ids = [(value, key) for value, key in found.outside_ids if key in cited or not versions]


def _problems(access: Access, found: Found) -> Iterator[str]:
    trial, rows, events = access.trial, found.rows, found.history.events
    in_log = check_order(trial.public_id, events, trial.event_count)
    sound = True
    for text in chain((problem.text for problem in in_log), _compare_events(access, found)):
        sound = False
        yield text
    if not sound:
        return  # the rest is derived from those rows, and would only repeat the fault

    for name, value in sealed_facts(rows).items() if events else [("status", "draft")]:
        if getattr(trial, name) != value:
            yield f"The trial's {_SUMMARY_NAMES.get(name, name.replace('_', ' '))} was edited, and is not the log's."
    if sorted(value for value, _ in found.outside_ids) != sorted(_cited(rows).values()):
        yield "The outside ids under which this record is listed are not those that it sealed."
    if not found.is_being_purged:
        yield from _compare_files(rows, found.file_sizes)


def _compare_files(rows: Rows, sizes: dict[str, int]) -> Iterator[str]:
    """By size alone, since every page asks. The audit hashes the bytes."""
    purged = purged_digests(rows)
    kept = [(file, sizes.get(file["sha256"])) for file in cited_files(rows).values() if file["sha256"] not in purged]
    if any(not size or size != file.get("size", size) for file, size in kept):
        yield "A sealed file is missing, or was edited."
    if any(sizes.get(digest) for digest in purged):
        yield "A file that the log says was purged is still stored."


def _cited(rows: Rows) -> dict[str, str]:
    """Each outside id as it was first written, by the key on which siblings are matched."""
    values = [value for row in rows.versions for value in row["outside_ids"] or ()]
    return {match_key(value): value for value in reversed(values)}


def _grouped(rows: list[Row], column: str) -> dict[int, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def _compare_events(access: Access, found: Found) -> Iterator[str]:
    trial, rows = access.trial, found.rows
    logged = {event.number: event for event in found.history.events}
    numbers_by_hash = {event.leaf_hash.hex(): number for number, event in logged.items()}
    events = {row["number"]: row for row in rows.events}
    versions, results = _grouped(rows.versions, "event_number"), _grouped(rows.results, "event_number")
    hypotheses = _grouped(rows.hypotheses, "version_number")
    plan_hashes = {
        row["number"]: logged[n].leaf_hash.hex() for row in rows.versions if (n := row["event_number"]) in logged
    }
    for number in sorted(hypotheses.keys() - {row["number"] for row in rows.versions}):
        yield f"There are hypotheses of version {number}, but no such version."

    in_order = found.whole_events(trial)
    for number in sorted({*logged, *events, *versions, *results}):
        event, row = next(in_order) if number in logged else None, events.get(number)
        if event:
            yield from check_contents(event, found.erased)
        source = numbers_by_hash.get(row["leaf_hash"], number) if row else number
        if source != number and source in events and events[source]["leaf_hash"] == events[number]["leaf_hash"]:
            yield f"Event {number} of the record is a replay of event {source}."
        elif source != number:
            yield f"Event {number} of the record was logged as event {source}: the events have been reordered."
        elif event is None:
            if not 0 <= number < trial.event_count:  # otherwise it has been named as missing from the log
                yield f"The record has extra rows, as event {number}, that were never logged."
        elif row is None:
            yield f"Event {number} is in the log, but missing from the record."
        elif event.opened:
            version = versions[number][0] if number in versions else None
            remake = partial(documents.parts_of, public_id=trial.public_id, label=trial.label, plan_hashes=plan_hashes)
            entries = hypotheses.get(version["number"], []) if version else []
            parts = _remade(event, remake, row["notice"], version, entries, results.get(number, []))
            clauses = ["it has an extra version, which was never sealed"] if len(versions.get(number, [])) > 1 else []
            clauses += _compare_event(access, event, row, found.history.listed[number])
            clauses += _compare_parts(access, event, parts)
            yield from (f"Event {number} ({event.opened.kind}): {clause}." for clause in dict.fromkeys(clauses))


def _compare_event(access: Access, event: LoggedEvent, row: Row, listed: tuple[str, Any]) -> Iterator[str]:
    assert event.opened is not None
    for kind, at in ((row["kind"], row["at"]), listed):
        if at != event.opened.at:
            before, now = format_time(event.opened.at), format_time(at)
            yield "its date was edited" + ("" if access.nameless else f": it was logged as {before}, and is now {now}")
        if kind != event.opened.kind:
            yield "its kind was edited"
    if row["leaf_hash"] != event.leaf_hash.hex():
        yield "its leaf hash is not that of the leaf in the log"


def _remade(
    event: LoggedEvent,
    remake: Callable[..., Iterator[tuple[str, Document]]],
    notice: Row | None,
    version: Row | None,
    hypotheses: list[Row],
    results: list[Row],
) -> Iterator[tuple[str, Document, Document | None]]:
    """Each part's name, what the rows make of it, and what was logged. A large batch is never held whole."""

    def pairs(names: Iterable[str], **rows: Any) -> Iterator[tuple[str, Document, Document | None]]:
        logged = {name: orjson.loads(event.documents[name]) for name in names if name in event.documents}
        return ((name, part, logged.get(name)) for name, part in remake(logged=logged, **rows))

    if version or notice is not None:
        yield from pairs(("notice", "plan"), notice=notice, version=version, hypotheses=hypotheses)
    for some in batched(map(unpacked, results), _RESULTS_AT_ONCE, strict=False):
        yield from pairs((f"result-{row['position']}" for row in some), results=some)


def _compare_parts(
    access: Access, event: LoggedEvent, parts: Iterable[tuple[str, Document, Document | None]]
) -> Iterator[str]:
    assert event.opened is not None
    missing = dict(event.opened.parts)
    for name, part, sealed in parts:
        missing.pop(name, None)
        if name not in event.opened.parts:
            yield f"the record has an extra {name.partition('-')[0]}, which was never logged"
        elif sealed is not None and part != sealed:
            # The look that was logged decides, so that editing it cannot open a result. A batch's notice names a file.
            may_be_closed = event.opened.kind == EventKind.RESULTS and {sealed.get("look"), part.get("look")} != {FINAL}
            if may_be_closed and not access.sees_closed_results:
                yield "a result was edited" if "look" in sealed else "the note of its file was edited"
            else:
                clauses = list(differences(name, sealed, part, with_values=not access.nameless))
                yield from clauses or [f"{describe_part(name)} was edited"]
    for name in missing:
        if not is_about_a_person(name):  # pages read these from the log itself
            yield f"{describe_part(name)} was logged, but is missing from the record"
