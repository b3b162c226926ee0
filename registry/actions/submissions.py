"""Reading submitted results against a sealed plan, without storing them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import batched
from typing import cast

import orjson

from calculations import Assessment, Claim, Finding, InvalidInput, assess_many, check_units
from registry import limits
from registry.errors import FieldError, Invalid, TooLarge
from registry.inputs.base import faults_from
from registry.inputs.result import FINAL, ResultInput, read_result
from registry.models import Trial
from registry.permissions import Access
from registry.plans import links
from registry.records.old_pins import marked
from registry.records.record import HypothesisView
from registry.records.sealed_values import Combined
from registry.records.views import entry_from, gather_hypotheses
from registry.sealing.ahead import sound_rows
from registry.sealing.result_basis import read_basis

# An assessment takes four times the memory as dicts that it does as JSON, so a longer batch keeps only the JSON.
_ASSESSED_AT_ONCE = 1_000


@dataclass(slots=True)
class Submission:
    """One row. It is ready to store if it has neither faults nor conflicts."""

    fields: ResultInput
    faults: list[FieldError]  # wrong whatever the record's state
    conflicts: list[FieldError] = field(default_factory=list)
    hypothesis: HypothesisView | None = None  # without its results
    combined: Combined | None = None
    assessment_json: str | None = None  # as it is stored
    _assessment: Assessment | None = None

    @property
    def assessment(self) -> Assessment | None:
        if self._assessment or not self.assessment_json:
            return self._assessment
        return cast(Assessment, orjson.loads(self.assessment_json))

    def set_assessment(self, assessment: Assessment, *, keep_parsed: bool) -> None:
        self.assessment_json = orjson.dumps(assessment).decode()
        self._assessment = assessment if keep_parsed else None


@dataclass(frozen=True)
class Batch:
    submissions: list[Submission]
    plan_hashes: dict[int, str]
    looks: dict[str, dict[str, str]]  # before this batch: each key's current result id, by look
    linked: links.Linked  # the records that were pooled


def read_batch(access: Access, rows: Sequence[object]) -> Batch:
    """Assess each row. The caller has checked that the viewer may submit to this trial."""
    if len(rows) > limits.BATCH_ROWS:
        raise TooLarge(f"A batch can have at most {limits.BATCH_ROWS:,} results. Send it in several parts.")
    if not rows:
        raise Invalid("Send at least one result.", code="missing")
    trial = access.trial
    read = [read_result(row) for row in rows]
    basis = read_basis(trial, {fields.hypothesis for fields, _, _ in read if fields.hypothesis})
    hypotheses = gather_hypotheses(
        (entry_from(marked(row), data_seen) for row, data_seen in basis.hypotheses), basis.lowered
    )
    if any(hypothesis.counted.fields.links for hypothesis in hypotheses.values()):
        sound_rows(trial)  # pooling reads its outside ids too

    places, submissions = set(), []
    assessable: list[tuple[Submission, Claim, Finding]] = []
    for fields, finding, faults in read:
        submission = Submission(fields, faults)
        submissions.append(submission)
        if not (key := fields.hypothesis):
            continue
        if (hypothesis := hypotheses.get(key)) is None:
            faults.append(
                FieldError(
                    "/hypothesis",
                    f"This trial has no hypothesis {key}. Check the key, or amend the plan.",
                    "unknown_reference",
                )
            )
            continue
        submission.hypothesis = hypothesis
        if finding is None or hypothesis.claim is None:
            continue
        if (key, fields.look) in places:
            faults.append(
                FieldError(
                    "/hypothesis", f"{key} has two results for the {fields.look} look here. Keep one.", "duplicate"
                )
            )
        places.add((key, fields.look))
        submission.conflicts = _conflicts(access, fields, basis.looks.get(key, {}))
        try:
            check_units(hypothesis.claim, finding)
            assessable.append((submission, hypothesis.claim, finding))
        except InvalidInput as invalid:
            faults += faults_from(invalid.problems)

    linked = links.Linked()
    for some in batched(assessable, _ASSESSED_AT_ONCE, strict=False):
        answers = assess_many([(claim, finding) for _, claim, finding in some])
        for (submission, _, _), answer in zip(some, answers, strict=True):
            if isinstance(answer, InvalidInput):
                submission.faults += faults_from(answer.problems)
            else:
                submission.set_assessment(answer, keep_parsed=len(assessable) <= _ASSESSED_AT_ONCE)
                _pool(trial, submission, linked)
    return Batch(submissions, basis.plan_hashes, basis.looks, linked)


def _pool(trial: Trial, submission: Submission, linked: links.Linked) -> None:
    if submission.hypothesis and submission.hypothesis.counted.fields.links:
        try:
            submission.combined = links.combine(trial, submission.hypothesis, submission.fields, linked)
        except InvalidInput as invalid:
            submission.faults += faults_from(invalid.problems)


def _conflicts(access: Access, fields: ResultInput, looks: dict[str, str]) -> list[FieldError]:
    key, look, supersedes = fields.hypothesis, fields.look, fields.supersedes
    # Whether an interim result exists for this hypothesis is for analysts alone to learn.
    current = looks.get(look) if look == FINAL or access.sees_closed_results else None
    if supersedes == current:
        return []
    if current is None:
        return [
            FieldError(
                "/supersedes",
                f"{key} has no result for the {look} look, so there is nothing to correct.",
                "unknown_reference",
            )
        ]
    if supersedes is None:
        message = f"{key} already has a result for the {look} look. To correct it, supersede {current} with a reason."
        return [FieldError("/hypothesis", message, "result_exists")]
    return [
        FieldError(
            "/supersedes",
            f"The current result of {key} for the {look} look is {current}. Supersede that one.",
            "superseded",
        )
    ]
