"""From rows to the `Record` that one viewer may see."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from audit import log
from calculations.timing import lowered_versions
from registry.enums import Status
from registry.errors import RecordDiffers
from registry.inputs.result import FINAL
from registry.inputs.trial import first_day, is_day_or_month, match_key
from registry.models import Trial
from registry.permissions import Access, check_can_read, is_embargoed, is_open
from registry.plans import drafts
from registry.policies import is_overdue
from registry.queries.linked_updates import uses_of
from registry.queries.surroundings import read_surroundings
from registry.queries.unblinding import closed_looks
from registry.records import anonymised
from registry.records.files import FileView, file_views, with_private_uploads
from registry.records.months import blurred_day
from registry.records.old_pins import marked_if_possible
from registry.records.packed import unpacked
from registry.records.record import WITHHELD, HypothesisVersion, HypothesisView, OutsideDates, Record
from registry.records.result_reader import ResultReader
from registry.records.rows import Rows, as_of, read_rows
from registry.records.surroundings import LinkUse, Surroundings, Watch
from registry.records.tables import Row
from registry.records.unfiltered import unfiltered_hypotheses
from registry.records.views import attach_results, entry_from, event_from, gather_hypotheses, version_from
from registry.sealing.integrity import read_sound_rows


def load_record(access: Access, *, checked: bool = True) -> Record:
    """Raises `Forbidden` where the viewer may see only a stub, and `RecordDiffers` if the rows are not the log's.

    Only a caller that shows the differences beside the record may leave it unchecked.
    """
    return load_records([access], checked=checked)[0]


def record_from(access: Access, rows: Rows) -> Record:
    """Of a sealed trial's rows that the caller has compared with the log, for a viewer who may read it."""
    [record] = _sealed_records([access], {access.trial.pk: rows})
    # Names too are read now, or a record that is kept could show one that was edited after the comparison.
    return replace(record, read_people=partial(dict, record.read_people()))


def load_sound_records(accesses: Sequence[Access]) -> dict[int, Record]:
    """By the trial's key. Those that differ from the log are left out, so that one does not cost a list the rest."""
    try:
        return {access.trial.pk: record for access, record in zip(accesses, load_records(accesses), strict=True)}
    except RecordDiffers as refusal:
        return load_sound_records([access for access in accesses if access.trial.pk not in refusal.trials])


def load_records(accesses: Sequence[Access], *, checked: bool = True) -> list[Record]:
    """Many records for the price of one: the same few queries for all the sealed ones."""
    for access in accesses:
        check_can_read(access)
    sealed = [access for access in accesses if access.trial.status != Status.DRAFT]
    found = (read_sound_rows if checked else read_rows)([access.trial for access in sealed])
    records = _sealed_records(sealed, found)
    return [_draft_record(access) if access.trial.status == Status.DRAFT else next(records) for access in accesses]


def _sealed_records(accesses: Sequence[Access], found: Mapping[int, Rows]) -> Iterator[Record]:
    rows = [as_of(access.trial, found[access.trial.pk]) for access in accesses]
    watches = list(map(_watch, rows, accesses, strict=True))
    return map(_sealed_record, rows, accesses, watches, read_surroundings(watches), strict=True)


def _watch(rows: Rows, access: Access) -> Watch:
    cites_ids = any(row["outside_ids"] for row in rows.versions)
    return Watch(
        access.trial.pk, access.nameless, cites_ids, closed_looks(rows), tuple(_links_used(rows, access.trial))
    )


def _links_used(rows: Rows, trial: Trial) -> Iterator[LinkUse]:
    if linking := {row["key"] for row in rows.hypotheses if row["pins"]}:
        for hypothesis in unfiltered_hypotheses(trial, rows, linking).values():
            result = hypothesis.result
            is_closed = result and not is_open(result.look, has_final=False, status=trial.status)
            yield from uses_of(hypothesis, None if is_closed else result)


def _changes_of_ids(versions: list[Row]) -> dict[int, tuple[bool, bool]]:
    """Whether each amendment added an outside id, and whether it dropped one."""
    found = {}
    for before, after in pairwise(versions):
        if before["outside_ids"] != after["outside_ids"]:
            old, new = ({*map(match_key, row["outside_ids"] or ())} for row in (before, after))
            found[after["number"]] = bool(new - old), bool(old - new)
    return found


def _outside_dates(sources: Sequence[Mapping[str, str]]) -> OutsideDates:
    if not sources:
        return OutsideDates()
    given = ([source.get(name, "") for source in sources] for name in ("start_date", "last_updated"))
    return OutsideDates(*(min(filter(is_day_or_month, set(days)), key=first_day, default=None) for days in given))


def _sealed_record(rows: Rows, access: Access, watch: Watch, surroundings: Surroundings) -> Record:
    trial, changes_of_ids = access.trial, _changes_of_ids(rows.versions)
    rows = with_private_uploads(rows)
    rows = replace(rows, hypotheses=list(map(marked_if_possible, rows.hypotheses)))
    pools, sources = {}, []
    for row in map(unpacked, rows.results):
        sources.append(row["source"])
        if row["combined"]:
            pools[row["event_number"], row["position"]] = row["combined"]
    hidden_changes = {}
    if access.nameless:
        named, rows = rows, anonymised.without_names(rows)
        hidden_changes = anonymised.withheld_changes(named, rows)

    finals = {row["key"] for row in rows.results if row["look"] == FINAL}
    results = [
        (row, not is_open(row["look"], has_final=row["key"] in finals, status=trial.status)) for row in rows.results
    ]
    withheld = set() if access.sees_closed_results else {row["event_number"] for row, closed in results if closed}
    events = {row["number"]: event_from(row, row["number"] in withheld) for row in rows.events}
    versions = {
        row["number"]: version_from(row, events[row["event_number"]], *changes_of_ids.get(row["number"], ()))
        for row in rows.versions
    }
    for number, changes in hidden_changes.items():
        versions[number] = replace(versions[number], withheld=changes)
    found_unblinded: dict[int, int] = {}  # by version, the event that showed it
    for amendment in list(versions.values()):
        for lowering in amendment.lowers:
            versions[lowering["version"]] = replace(versions[lowering["version"]], lowered_later=lowering)
            if lowering["data_seen"] == "unblinded":
                found_unblinded[lowering["version"]] = amendment.event.number
    for row in rows.hypotheses:
        version = versions[row["version_number"]]
        version.entries.append(entry_from(row, version.data_seen, version.event.at))
    hypotheses = gather_hypotheses(
        (entry for version in versions.values() for entry in version.entries), lowered_versions(rows.versions)
    )

    public_id = WITHHELD if access.nameless else trial.public_id
    plans = {key: replace(hypothesis, results=[]) for key, hypothesis in hypotheses.items()} if results else {}
    reader = ResultReader(public_id, events, plans, pools, found_unblinded)
    visible = ((row, closed) for row, closed in results if access.sees_closed_results or not closed)
    attach_results(hypotheses, ((row, reader.view(row, closed)) for row, closed in visible))

    return Record(
        id=None if access.nameless else trial.public_id,
        status=Status(trial.status),
        label=trial.label,
        nameless=access.nameless,
        details=versions[max(versions)].details,
        hypotheses=list(hypotheses.values()),
        versions=list(versions.values()),
        events=list(events.values()),
        files=file_views(rows, except_events=withheld),
        embargo_until=None if access.nameless else trial.embargo_until,
        due_on=blurred_day(trial.due_on) if access.nameless else trial.due_on,
        outside_dates=_outside_dates(
            [each for each, (_, closed) in zip(sources, results, strict=True) if each and not closed]
        ),
        own_revision=f"event-{trial.event_count}",
        is_embargoed=is_embargoed(trial),
        is_overdue=is_overdue(trial),
        doi=None if access.nameless else trial.doi,
        surroundings=surroundings,
        watch=watch,
        read_people=dict if access.nameless else partial(log.read_parts, trial.public_id, about_people=True),
    )


def _draft_record(access: Access) -> Record:
    draft = drafts.read_draft(access)
    entries = [HypothesisVersion(0, None, None, fields, None, None) for fields in draft.hypotheses.values()]
    return Record(
        id=access.trial.public_id,
        status=Status.DRAFT,
        label=access.trial.label,
        nameless=False,
        details=draft.details,
        hypotheses=[HypothesisView(entry.fields.key, [entry], entry, None) for entry in entries],
        versions=[],
        events=[],
        files=[FileView(**file, status="open") for file in draft.files],
        embargo_until=None,
        due_on=None,
        outside_dates=OutsideDates(),
        own_revision=f"draft-{draft.revision}",
    )
