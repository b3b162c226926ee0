"""Shaping a plan: a new trial's draft, or the next amendment of a sealed one.

`expected` is the fingerprint of what the editor last saw. If it no longer matches, nothing is saved.
"""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from registry import permissions
from registry.actions.dropped_panels import drop_panels
from registry.actions.steps import begin, note
from registry.enums import Status
from registry.errors import Conflict, NotFound
from registry.inputs.base import parse, refuse_if
from registry.inputs.trial import Details, TrialChange, TrialInput, details_of, faults_in_details
from registry.models import Draft, File, Member, Trial
from registry.permissions import Viewer
from registry.plans.checks import Checker, check_size, read_body
from registry.plans.drafts import WorkingPlan, fingerprint, plan_over_sealed, stored_draft
from registry.policies import Step
from registry.records import tables


class EditedMeanwhile(Conflict):
    def __init__(self) -> None:
        super().__init__("Someone else changed this since you opened it. Look at their version, then save again.")


def open_plan(trial_id: str, by: Viewer, step: Step = "work_on_plan") -> tuple[Trial, WorkingPlan, User]:
    access, user = begin(trial_id, by, "edit", step)
    return access.trial, plan_over_sealed(access.trial, stored_draft(access.trial)), user


def check_unchanged(expected: str | None, found: str) -> None:
    if expected is not None and expected != found:
        raise EditedMeanwhile


def save_plan(trial: Trial, plan: WorkingPlan, by: User, what: str) -> WorkingPlan:
    draft = Draft(
        trial_id=trial.pk,  # not the trial, which would hold the plan in a cycle
        details=plan.changed_details,
        hypotheses=list(plan.changes.values()),
        files=plan.files,
        results_posted=plan.results_posted,
        edited_by=sorted({*plan.edited_by, by.pk}),
        changed_at=timezone.now(),
    )
    # One statement, where `save` would try two. SQLite keeps a copy of the whole plan for each.
    columns = [field.name for field in Draft._meta.concrete_fields if not field.primary_key]
    Draft.objects.bulk_create([draft], update_conflicts=True, unique_fields=["trial"], update_fields=columns)
    if trial.status == Status.DRAFT:
        details = plan.details
        tables.update(trial, title=details.title, phase=details.phase, hypothesis_count=len(plan.changes))
    note(trial, by, what)
    return plan


def _with_body(
    trial: Trial, plan: WorkingPlan, shape: type[TrialChange], sent: object, complete: bool, by: User
) -> WorkingPlan:
    body, hypotheses, faults = read_body(shape, sent)
    if body:
        plan = replace(plan, changed_details=plan.changed_details | details_of(body))
        faults += faults_in_details(plan.details)
    if hypotheses or (body and "hypotheses" in body.model_fields_set):
        changes, more = Checker(trial, replace(plan, changes={})).apply(hypotheses, complete=complete)
        faults += [fault.under("/hypotheses") for fault in more]
        if removed := plan.changes.keys() - changes.keys():
            drop_panels(trial, by, removed)
        plan = replace(plan, changes=changes)
    refuse_if(faults)
    return plan


@transaction.atomic
def create_trial(
    *, fields: object, by: Viewer, complete: bool = True, results_posted: bool = False, label: str | None = None
) -> Trial:
    """Start a draft. Unless `complete`, its hypotheses need only their keys."""
    user = permissions.check_has_full_scope(by)
    trial = Trial.objects.create(label=label)
    Member.objects.create(trial=trial, user=user, role="owner")
    blank = WorkingPlan(None, {}, {}, {}, [], results_posted)
    save_plan(trial, _with_body(trial, blank, TrialInput, fields, complete, user), user, "draft_started")
    return trial


@transaction.atomic
def change_draft(*, trial_id: str, fields: object, by: Viewer, expected: str | None = None) -> WorkingPlan:
    """Change an unsealed trial's details, or replace all its hypotheses. `expected` is the plan's revision."""
    trial, plan, user = open_plan(trial_id, by, "change_draft")
    check_unchanged(expected, plan.revision)
    return save_plan(trial, _with_body(trial, plan, TrialChange, fields, complete=True, by=user), user, "draft_changed")


@transaction.atomic
def save_details(*, trial_id: str, fields: object, by: Viewer, expected: str | None = None) -> WorkingPlan:
    """`expected` is `fingerprint(plan.details)`."""
    trial, plan, user = open_plan(trial_id, by)
    check_unchanged(expected, fingerprint(plan.details))
    plan = replace(plan, changed_details=plan.changed_details | details_of(parse(Details, fields)))
    refuse_if(faults_in_details(plan.details))
    return save_plan(trial, plan, user, "details_saved")


@transaction.atomic
def save_hypothesis(
    *, trial_id: str, fields: object, by: Viewer, expected: str | None = None, complete: bool = False
) -> WorkingPlan:
    """Add a hypothesis, or change some of its fields. `expected` is `fingerprint(plan.hypotheses.get(key))`."""
    trial, plan, user = open_plan(trial_id, by)
    if isinstance(fields, dict) and isinstance(key := fields.get("key"), str):
        check_unchanged(expected, fingerprint(plan.hypotheses.get(key)))
    changes, faults = Checker(trial, plan).apply([fields], complete=complete)
    refuse_if([replace(fault, pointer=fault.pointer.removeprefix("/0")) for fault in faults])
    return save_plan(trial, replace(plan, changes=changes), user, "hypothesis_saved")


@transaction.atomic
def save_hypotheses(*, trial_id: str, rows: Sequence[object], by: Viewer, complete: bool = False) -> WorkingPlan:
    """Add or change several hypotheses, all or none."""
    trial, plan, user = open_plan(trial_id, by)
    check_size(len(rows))
    changes, faults = Checker(trial, plan).apply(rows, complete=complete)
    refuse_if(faults)
    return save_plan(trial, replace(plan, changes=changes), user, "hypotheses_saved")


@transaction.atomic
def remove_hypothesis(*, trial_id: str, key: str, by: Viewer) -> WorkingPlan:
    """Remove an unsealed hypothesis, or undo the unsealed changes to a sealed one."""
    trial, plan, user = open_plan(trial_id, by)
    if key not in plan.changes:
        if key in plan.sealed:
            raise Conflict(
                "A sealed hypothesis is never deleted. Retire it in an amendment instead.", code="unchangeable"
            )
        raise NotFound("This trial has no hypothesis with that key.")
    changes = {other: change for other, change in plan.changes.items() if other != key}
    plan = save_plan(trial, replace(plan, changes=changes), user, "hypothesis_removed")
    drop_panels(trial, user, [key])
    return plan


@transaction.atomic
def discard_amendment(*, trial_id: str, by: Viewer) -> None:
    access, user = begin(trial_id, by, "edit", "annotate")
    Draft.objects.filter(trial=access.trial).delete()
    File.objects.filter(trial=access.trial, sealed=False).delete()
    note(access.trial, user, "amendment_discarded")
    drop_panels(access.trial, user)


@transaction.atomic
def delete_draft(*, trial_id: str, by: Viewer) -> None:
    access, user = begin(trial_id, by, "manage", "change_draft")
    note(access.trial, user, "draft_deleted")
    drop_panels(access.trial, user)
    access.trial.delete()
