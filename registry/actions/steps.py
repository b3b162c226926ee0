"""The steps that actions share: taking the lock, and recording an event."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.utils import timezone

from accounts.models import User
from audit import log
from registry import documents, permissions, policies, tables
from registry.models import Activity, Event, Hypothesis, Member, Result, Trial, Version
from registry.permissions import Access, Act, Viewer
from registry.rows import read_rows
from registry.standing import standing
from registry.tables import Row


def begin(trial_id: str, by: Viewer, act: Act, step: str | None = None) -> tuple[Access, User]:
    """Lock the trial, then check who may act and whether its state allows the step."""
    access = permissions.access_to(trial_id, by, lock=True)
    permissions.check_can(access, act)
    if step:
        policies.check_state_allows(access.trial, step)
    assert by.user is not None  # only a user has roles
    return join(access), by.user


def join(access: Access) -> Access:
    """Take up the roles that an owner gave. From then on they count against the person's declarations."""
    if access.joined:
        return access
    Member.objects.filter(trial=access.trial, user=access.viewer.user, ended_at=None).update(joined=True)
    note(access.trial, access.viewer.user, "member_joined")
    return replace(access, joined=True, stub=False)


def note(trial: Trial, by: User | None, what: str, **details: Any) -> None:
    Activity.objects.create(record=trial.public_id, by=by, what=what, details=details)


def record_event(
    trial: Trial,
    kind: str,
    *,
    by: User | None,
    notice: Any = None,
    version: Row | None = None,
    hypotheses: Sequence[Row] = (),
    results: Sequence[Row] = (),
    plan_hashes: Mapping[int, str] | None = None,
    experts: Mapping[str, tuple[str, Any]] | None = None,
    counts: Mapping[str, int] | None = None,
) -> Row:
    """Store an event's rows and append it to the log. Do it last: every other append waits for the commit.

    `experts` gives a subject and a document by part name. `counts` spares results a recount of the whole trial.
    """
    people = dict(experts or {}) | ({"signer": (documents.subject_of(by), documents.person(by))} if by else {})
    parts = documents.parts_of(
        public_id=trial.public_id,
        label=trial.label,
        notice=notice,
        version=version,
        hypotheses=hypotheses,
        results=results,
        plan_hashes=plan_hashes,
    )
    entry = log.prepare(
        record=trial.public_id,
        number=trial.event_count,
        prev=trial.last_leaf_hash,
        kind=kind,
        at=timezone.now(),
        parts=parts | {name: document for name, (_, document) in people.items()},
        subjects={name: subject for name, (subject, _) in people.items()},
    )
    event = {
        "trial_id": trial.pk,
        "number": entry.number,
        "kind": kind,
        "at": entry.at,
        "by_id": by and by.pk,
        "leaf_hash": entry.leaf_hash,
        "notice": notice,
    }
    tables.insert(Event, [event])
    tables.insert(Version, [version] if version else [])
    tables.insert(Hypothesis, hypotheses)
    tables.insert(Result, results)
    if counts is None:
        tables.update(trial, **standing(read_rows([trial])[trial.pk]))
    else:
        tables.update(trial, event_count=entry.number + 1, last_leaf_hash=entry.leaf_hash, **counts)
    log.append(entry)
    return event
