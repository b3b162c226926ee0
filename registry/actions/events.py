"""Recording an event: its rows, the summary on its trial, and its leaf in the log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from accounts.models import User
from audit import log
from audit.clock import ClockBehind
from registry.errors import Unavailable
from registry.events import EventKind, Hidden, Notice
from registry.models import Event, Hypothesis, Result, Trial, Version
from registry.queries.search_index import index_amendment, index_sponsors, index_trial
from registry.records import tables
from registry.records.rows import Rows
from registry.records.tables import Row
from registry.sealing import ahead, documents
from registry.sealing.summary import derived, sealed_facts
from registry.track_record import tallies

# After these the trial's summary is made again from its rows, once they have been compared with the log. Nothing else
# reads them, so that a name can be erased, a file purged and abuse hidden even in a record that has been edited.
_RESTATING = {EventKind.SEALED, EventKind.AMENDED, EventKind.STOPPED, EventKind.WITHDRAWN, EventKind.EMBARGO}


@dataclass(frozen=True)
class NewEvent:
    """An event's rows and the bytes to be logged. It is good only for the trial as it stood when it was made."""

    kind: EventKind
    by: User | None
    notice: Notice | None
    versions: list[Row]  # one or none
    hypotheses: Sequence[Row]
    results: Sequence[Row]
    parts: log.SaltedParts


def record_notice(trial: Trial, notice: Notice, *, by: User | None) -> Trial:
    record_event(trial, new_event(trial, notice.kind, by=by, notice=notice))
    return trial


def new_event(
    trial: Trial,
    kind: EventKind,
    *,
    by: User | None,
    notice: Notice | None = None,
    version: Row | None = None,
    hypotheses: Sequence[Row] = (),
    results: Sequence[Row] = (),
    plan_hashes: Mapping[int, str] | None = None,
    experts: Mapping[str, tuple[str, Any]] | None = None,
) -> NewEvent:
    """Needs no lock. `experts` gives a subject and a document by part name."""
    people = dict(experts or {}) | ({"signer": (documents.subject_of(by), documents.person(by))} if by else {})
    parts = documents.parts_of(
        public_id=trial.public_id,
        label=trial.label,
        notice=notice.as_dict() if notice else None,
        version=version,
        hypotheses=hypotheses,
        results=results,
        plan_hashes=plan_hashes,
    )
    salted = log.salt_parts(
        chain(parts, [(name, document) for name, (_, document) in people.items()]),
        subjects={name: subject for name, (subject, _) in people.items()},
    )
    return NewEvent(kind, by, notice, [version] if version else [], hypotheses, results, salted)


def record_event(trial: Trial, new: NewEvent, counts: Mapping[str, int] | None = None) -> Row:
    """Store an event's rows and append it to the log. Do it last: every other append waits for the commit.

    `counts` spares results a recount of the whole trial.
    """
    earlier = ahead.sound_rows(trial) if new.kind in _RESTATING else None
    tables.insert(Version, new.versions)
    tables.insert(Hypothesis, new.hypotheses)
    tables.insert(Result, new.results)
    if earlier and new.versions:
        _index(trial, earlier, new)
    prev = trial.last_leaf_hash if earlier or new.results else log.last_leaf_hash(trial.public_id)
    try:
        entry = log.append(
            record=trial.public_id, number=trial.event_count, prev=prev, kind=new.kind.value, parts=new.parts
        )
    except ClockBehind as refusal:
        raise Unavailable(f"{refusal} Tell whoever runs this registry.", code="clock_behind") from None
    event = {
        "trial_id": trial.pk,
        "number": entry.number,
        "kind": new.kind.value,
        "at": entry.at,
        "by_id": new.by and new.by.pk,
        "leaf_hash": entry.leaf_hash,
        "notice": new.notice.as_dict() if new.notice else None,
    }
    tables.insert(Event, [event])
    if earlier:
        hypotheses = [*earlier.hypotheses, *new.hypotheses]
        rows = Rows([*earlier.events, event], earlier.versions + new.versions, hypotheses, earlier.results)
        tables.update(trial, **_summary(trial, rows))
        tallies.recount(trial, rows)
    else:
        changed = {"hidden": new.notice.hidden} if isinstance(new.notice, Hidden) else counts or {}
        tables.update(trial, event_count=entry.number + 1, last_leaf_hash=entry.leaf_hash, **changed)
        if isinstance(new.notice, Hidden):
            tallies.refile(trial)
    ahead.forget(trial)
    return event


def _index(trial: Trial, earlier: Rows, new: NewEvent) -> None:
    if earlier.versions:
        index_amendment(trial.pk, [*new.versions, *new.hypotheses], earlier=earlier.versions + earlier.hypotheses)
    else:
        index_trial(trial.pk, trial.public_id, [*new.versions, *new.hypotheses])
    index_sponsors(trial.pk, earlier.versions + new.versions)


def _summary(trial: Trial, rows: Rows) -> dict[str, object]:
    facts = sealed_facts(rows)
    summary = {**facts, **derived(rows, facts["status"])}
    # The due date is set once, by the rule of the day of the seal.
    return summary | {"due_on": trial.due_on} if trial.due_on else summary
