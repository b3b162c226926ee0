"""From rows to the `Record` that one viewer may see."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial

from audit import log
from calculations.timing import which_counts
from registry import drafts, nameless
from registry.errors import NotFound
from registry.inputs.base import Fields
from registry.inputs.result import FINAL
from registry.inputs.trial import DETAILS
from registry.models import File
from registry.permissions import Access, check_can_read, is_open
from registry.record import Entry, Event, Hypothesis, Record, Result, Version
from registry.rows import Rows, as_of, hypothesis_fields, read_rows, result_fields, result_id
from registry.tables import Row


def read_record(access: Access) -> Record:
    """Raises `Forbidden` where the viewer may see only a stub."""
    return read_records([access])[0]


def read_records(accesses: Sequence[Access]) -> list[Record]:
    """Many records for the price of one: four queries for all the sealed ones."""
    for access in accesses:
        check_can_read(access)
    rows = read_rows([access.trial for access in accesses if access.trial.status != "draft"])
    return [
        _draft_record(access) if access.trial.status == "draft" else record_from(rows[access.trial.pk], access)
        for access in accesses
    ]


def read_file(access: Access, sha256: str) -> tuple[Fields, bytes]:
    """A file's description and bytes, if the viewer may have it."""
    files = read_record(access).files + (drafts.read_draft(access).files if access.roles else [])
    for file in files:
        if file["sha256"] == sha256:
            return file, bytes(File.objects.get(trial=access.trial, sha256=sha256).content)
    raise NotFound("This record has no such file.")


def record_from(rows: Rows, access: Access) -> Record:
    trial = access.trial
    rows = as_of(trial, rows)
    if access.nameless:
        rows = nameless.without_names(rows)

    finals = {row["key"] for row in rows.results if row["look"] == FINAL}
    results = [
        (row, not is_open(row["look"], has_final=row["key"] in finals, status=trial.status)) for row in rows.results
    ]
    withheld = set() if access.sees_closed_results else {row["event_number"] for row, closed in results if closed}
    events = {row["number"]: event_from(row, row["number"] in withheld) for row in rows.events}
    versions = {row["number"]: _version(row, events[row["event_number"]]) for row in rows.versions}
    for row in rows.hypotheses:
        version = versions[row["version_number"]]
        version.entries.append(entry_from(row, version.data_seen, version.event.at))
    hypotheses = gather_hypotheses(entry for version in versions.values() for entry in version.entries)

    public_id = nameless.WITHHELD if access.nameless else trial.public_id
    seen: dict[str, Result] = {}
    for row, closed in results:
        if access.sees_closed_results or not closed:
            result = result_from(row, public_id, events[row["event_number"]], closed)
            seen[result.id] = result
            hypotheses[row["key"]].results.append(result)
            if row["supersedes"] in seen:
                seen[row["supersedes"]].superseded_by = result.id

    files = [file for version in versions.values() for file in version.files]
    files += [event.notice["file"] for event in events.values() if event.notice and "file" in event.notice]
    return Record(
        id=None if access.nameless else trial.public_id,
        status=trial.status,
        label=trial.label,
        nameless=access.nameless,
        details=versions[max(versions)].details,
        hypotheses=list(hypotheses.values()),
        versions=list(versions.values()),
        events=list(events.values()),
        files=files,
        embargo_until=trial.embargo_until,
        due_on=trial.due_on,
        revision=f"event-{trial.event_count}",
        read_people=dict if access.nameless else partial(log.read_parts, trial.public_id, about_people=True),
    )


def event_from(row: Row, has_closed_results: bool) -> Event:
    # Even a file's digest would let a closed result be guessed.
    notice = None if has_closed_results else row["notice"]
    return Event(row["number"], row["kind"], row["at"], row["leaf_hash"], notice, has_closed_results)


def _version(row: Row, event: Event) -> Version:
    details = {name: row[name] for name in DETAILS}
    declaration = row["declared"], row["data_seen"], row["lowered_because"]
    return Version(row["number"], event, row["reason"], *declaration, details, row["files"], entries=[])


def entry_from(row: Row, data_seen: str, sealed_at: datetime | None = None) -> Entry:
    return Entry(row["version_number"], data_seen, sealed_at, hypothesis_fields(row), row["pins"], row["panel"])


def gather_hypotheses(entries: Iterable[Entry]) -> dict[str, Hypothesis]:
    histories: dict[str, list[Entry]] = {}
    for entry in entries:
        histories.setdefault(entry.fields["key"], []).append(entry)
    hypotheses = {}
    for key, history in histories.items():
        counted = which_counts([(entry.data_seen or "", entry.fields) for entry in history])
        hypotheses[key] = Hypothesis(key, history, history[counted.index], counted.timing)
    return hypotheses


def result_from(row: Row, public_id: str, event: Event, closed: bool) -> Result:
    return Result(
        id=result_id(public_id, row),
        event=event,
        position=row["position"],
        version=row["version_number"],
        fields=result_fields(row),
        assessment=row["assessment"],
        combined=row["combined"],
        source=row["source"],
        closed=closed,
    )


def _draft_record(access: Access) -> Record:
    draft = drafts.read_draft(access)
    entries = [Entry(0, None, None, fields, None, None) for fields in draft.hypotheses.values()]
    return Record(
        id=access.trial.public_id,
        status="draft",
        label=access.trial.label,
        nameless=False,
        details=draft.details,
        hypotheses=[Hypothesis(entry.fields["key"], [entry], entry, None) for entry in entries],
        versions=[],
        events=[],
        files=draft.files,
        embargo_until=None,
        due_on=None,
        revision=f"draft-{draft.revision}",
    )
