"""Attaching results to a sealed trial: prepared without its lock, then confirmed and stored under it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

from django.db import transaction

from accounts.models import User
from registry import permissions
from registry.actions.capacity import check_room_for_results
from registry.actions.dropped_panels import drop_overtaken_panels
from registry.actions.events import NewEvent, new_event, record_event
from registry.actions.files import store_file
from registry.actions.steps import begin
from registry.actions.submissions import Batch, read_batch
from registry.enums import Status
from registry.errors import Conflict, Invalid
from registry.events import EventKind, ReadFromFile
from registry.inputs.base import Fields
from registry.inputs.result import FINAL, look_order
from registry.inputs.trial import FileRef, UploadRef
from registry.models import Trial
from registry.permissions import Access, Viewer, is_open
from registry.records.progress import progress_of
from registry.records.record import EventView, HypothesisView, ResultView, WholeResult
from registry.records.rows import result_columns, result_id
from registry.records.views import event_from
from registry.sealing.ahead import one_write, state_of
from registry.track_record import tallies


@dataclass(frozen=True)
class Original:
    """The file that results were read from. It is kept for its uploader alone, unless it has a `public_name`."""

    kind: str  # "results_table" or "outside_record"
    content: bytes
    public_name: str | None = None  # for one that the server itself fetched from a public source


@dataclass(frozen=True)
class _Sent:
    results: object
    sources: Sequence[Fields | None] | None
    original: Original | None


@dataclass(frozen=True)
class PreparedResults:
    """Results that are ready to store, for as long as the trial, the viewer's roles and linked records stand still."""

    access: Access
    sent: _Sent
    batch: Batch
    event: NewEvent
    counts: dict[str, int]
    tally: Callable[[], tallies.Owed]

    def hold_for(self, access: Access) -> bool:
        is_same = access.roles == self.access.roles and state_of(access.trial) == state_of(self.access.trial)
        return is_same and not self.batch.linked.has_changed()


class StoredResults:
    """A batch as it was stored, in the order sent. Each result is made as it is asked for, to spare memory."""

    def __init__(self, trial: Trial, batch: Batch, sources: Sequence[Fields | None] | None, event: EventView) -> None:
        self._trial, self._submissions, self._sources, self._event = trial, batch.submissions, sources, event
        self._finals = {each.fields.hypothesis for each in batch.submissions if each.fields.look == FINAL}
        self._finals |= {key for key, looks in batch.looks.items() if FINAL in looks}

    def __len__(self) -> int:
        return len(self._submissions)

    def __iter__(self) -> Iterator[tuple[HypothesisView, ResultView]]:
        trial, event = self._trial, self._event
        for position, submission in enumerate(self._submissions):
            hypothesis, fields, assessment = submission.hypothesis, submission.fields, submission.assessment
            assert hypothesis is not None and assessment is not None
            result = WholeResult(
                id=result_id(trial.public_id, event.number, position),
                event=event,
                position=position,
                version=hypothesis.counted.version,
                fields=fields,
                recorded=assessment,
                recorded_combined=submission.combined,
                source=self._sources[position] if self._sources else None,
                closed=not is_open(fields.look, has_final=fields.hypothesis in self._finals, status=trial.status),
            )
            yield hypothesis, result


@one_write()
def submit_results(
    *,
    trial_id: str,
    results: object,
    by: Viewer,
    sources: Sequence[Fields | None] | None = None,
    original: Original | None = None,
) -> StoredResults:
    """Assess and store one result or a list of them, all or nothing. `sources` says where each row came from."""
    return store_results(prepare_results(trial_id=trial_id, results=results, by=by, sources=sources, original=original))


def prepare_results(
    *,
    trial_id: str,
    results: object,
    by: Viewer,
    sources: Sequence[Fields | None] | None = None,
    original: Original | None = None,
) -> PreparedResults:
    """The half of `submit_results` that needs no lock, and most of its work."""
    access, user = begin(trial_id, by, "submit", "submit", lock=False)
    return _prepare(access, user, _Sent(results, sources, original))


def store_results(prepared: PreparedResults) -> StoredResults:
    """If another write has come between, the results are prepared again, this time under the lock."""
    with transaction.atomic():
        access, user = begin(prepared.access.trial.public_id, prepared.access.viewer, "submit", "submit")
        trial = access.trial
        if not trial.reported_count:
            drop_overtaken_panels(trial)
        if not prepared.hold_for(access):
            prepared = _prepare(access, user, prepared.sent)
        if original := prepared.sent.original:
            store_file(trial, original.content, sealed=True)
        owed = prepared.tally()
        event = record_event(trial, prepared.event, prepared.counts)
        tallies.add_to_totals(owed)
    sources = prepared.sent.sources
    return StoredResults(trial, prepared.batch, sources, event_from(event, has_closed_results=False))


def _prepare(access: Access, user: User, sent: _Sent) -> PreparedResults:
    trial = access.trial
    batch = read_batch(access, sent.results if isinstance(sent.results, list) else [sent.results])
    if any(submission.fields.look != FINAL for submission in batch.submissions):
        permissions.check_can(access, "submit_interim")
    _refuse_unless_ready(batch, isinstance(sent.results, list))

    rows = []
    for position, submission in enumerate(batch.submissions):
        assert submission.hypothesis is not None
        row = result_columns(submission.fields)
        row["trial_id"], row["event_number"], row["position"] = trial.pk, trial.event_count, position
        row["version_number"] = submission.hypothesis.counted.version
        row["source"] = sent.sources[position] if sent.sources else None
        row["assessment"], row["combined"] = submission.assessment_json, submission.combined
        rows.append(row)
    notice = ReadFromFile(file=_cited(sent.original)) if sent.original else None
    event = new_event(trial, EventKind.RESULTS, by=user, notice=notice, results=rows, plan_hashes=batch.plan_hashes)
    check_room_for_results(trial, rows, event.parts)
    reports = _reports(trial, batch)
    counts, tally = _counts(trial, reports.values()), tallies.prepare_reports(trial, reports)
    return PreparedResults(access, sent, batch, event, counts, tally)


def _cited(original: Original) -> FileRef | UploadRef:
    digest = sha256(original.content).hexdigest()
    if original.public_name is None:
        return UploadRef(kind=original.kind, sha256=digest)
    return FileRef(name=original.public_name, kind=original.kind, sha256=digest, size=len(original.content))


def _refuse_unless_ready(batch: Batch, is_list: bool) -> None:
    faults = [
        fault.under(f"/{index}" if is_list else "")
        for index, submission in enumerate(batch.submissions)
        for fault in submission.faults + submission.conflicts
    ]
    if faults:
        raise (Invalid if any(submission.faults for submission in batch.submissions) else Conflict)(faults)


def _reports(trial: Trial, batch: Batch) -> dict[str, tallies.Report]:
    """By key, the results in this batch that the track record will score: those open, and of the latest look."""
    reports, status = {}, Status(trial.status)
    in_order = sorted(batch.submissions, key=lambda submission: look_order(submission.fields.look))
    for key, latest in {submission.fields.hypothesis: submission for submission in in_order}.items():
        hypothesis, look, earlier = latest.hypothesis, latest.fields.look, batch.looks.get(key, {})
        is_latest = all(look_order(each) <= look_order(look) for each in earlier)
        if is_latest and is_open(look, has_final=False, status=status):
            assessment = latest.assessment
            assert hypothesis is not None and assessment is not None
            outcome = tallies.outcome_of(hypothesis, latest.fields, assessment, status)
            reports[key] = tallies.Report(outcome, progress_of(earlier, retired=hypothesis.retired, status=status))
    return reports


def _counts(trial: Trial, reports: Iterable[tallies.Report]) -> dict[str, int]:
    """The trial's counts once these are stored."""
    first = [report for report in reports if not report.before.reported]
    return {
        "reported_count": trial.reported_count + len(first),
        "awaited_count": trial.awaited_count - sum(report.before.awaited for report in first),
    }
