"""Records on their way out, a page of trials at a time, so that the whole registry takes no more memory than a page."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from registry.events import Stopped
from registry.inputs.base import Fields
from registry.inputs.hypothesis import DESCRIPTIVE
from registry.inputs.result import ARM_FIELDS, PLAIN_NUMBERS, flat_arms
from registry.models import Trial
from registry.permissions import ANYONE, accesses_to
from registry.queries.search import Criteria, every_trial
from registry.queries.spreadsheets import csv_file, csv_lines
from registry.records.load import load_sound_records
from registry.records.record import HypothesisView, Record, ResultView
from registry.records.sealed_values import Combined

HYPOTHESES_AT_ONCE = 2_000

_TRIAL = ("title", "phase", "sponsor", "start_date", "primary_completion_date")
_HYPOTHESIS = (
    *("statement", "outcome", "scale", "direction", "concerns", "design", "margin", "worthwhile", "justification"),
)
_RESULT = (
    *("look", "p", "sides", "multiplicity_adjusted", "estimate", "ci_low", "ci_high", "ci_level", "ci_df"),
    *("se", "statistic_kind", "statistic_value", "df1", "df2", "observed", "discrete", "note"),
)
# New columns go last, so that a program which counts columns keeps working.
_LATER_NUMBERS = tuple(name for name in PLAIN_NUMBERS if name not in _RESULT)
_BOUNDS = ("kind", "posterior_at_most", "posterior_ceiling", "false_positive_at_least", "bound_at_limit")
_EXACT = ("as_predicted", "worthwhile", "opposite", "within_margin")
_LATER_EXACT = ("no_effect", "relation", "sizes", "bayes_factor", "log_bayes_factor")
LATER_PLAN = ("benchmark", "planned_effect", "opposite_share")
LATER_ASSESSMENT = (*(f"exact_{name}" for name in _LATER_EXACT), "method_version")
_POOLED = (*(f"exact_{name}" for name in (*_EXACT, "no_effect", "relation")), "verdict")
POOLED = ("pooled_trials", *(f"pooled_{name}" for name in _POOLED))
# A spreadsheet takes a cell that starts with "=" for a formula.
_LIMITS = {"=": "exactly", ">=": "at least", "<=": "at most"}
COLUMNS = (
    *("trial", "status", "label", "version", "sealed_at", "outside_ids", *_TRIAL),
    *("hypothesis", "timing", "retired", *_HYPOTHESIS, "prior_stated", "prior_used", "effect_prior"),
    *("result", *_RESULT, *_BOUNDS, *(f"exact_{name}" for name in _EXACT), "threshold", "verdict", "warnings"),
    *(name for name in DESCRIPTIVE if name not in _HYPOTHESIS),
    *_LATER_NUMBERS,
    *(*LATER_PLAN, *ARM_FIELDS, *LATER_ASSESSMENT, "stopped_for", "effect_quantiles", *POOLED),
    "units_confirmed",
)

#: What tells an export, of any release, from other tables.
SIGNATURE = {"trial", "sealed_at", "hypothesis", "prior_used", "posterior_at_most"}


@dataclass(frozen=True)
class Damaged:
    """Stands for a record that differs from its log. Left out, it could not be told from one that never was."""

    id: str


def first_few(trials: Sequence[Trial]) -> Sequence[Trial]:
    """As many of these trials as may be held in memory together, and always one."""
    hypotheses = 0
    for count, trial in enumerate(trials):
        hypotheses += trial.hypothesis_count
        if count and hypotheses > HYPOTHESES_AT_ONCE:
            return trials[:count]
    return trials


def public_records(criteria: Criteria) -> Iterator[Record | Damaged]:
    waiting: Sequence[Trial]
    for waiting in every_trial(criteria):
        while batch := first_few(waiting):
            public = [access for access in accesses_to(batch, ANYONE) if not access.stub]
            records = load_sound_records(public)
            yield from (records.get(access.trial.pk) or Damaged(access.trial.public_id) for access in public)
            waiting = waiting[len(batch) :]


def csv_export(records: Iterable[Record | Damaged]) -> Iterator[bytes]:
    """A row for each hypothesis, reported or not, with its current result."""
    yield csv_file([COLUMNS])
    for record in records:
        yield from map(str.encode, csv_lines(map(row.get, COLUMNS) for row in _rows(record)))


def _rows(record: Record | Damaged) -> list[Fields]:
    if isinstance(record, Damaged):
        return [{"trial": record.id, "status": "damaged"}]
    trial = _trial_cells(record)
    return [trial | _hypothesis_cells(hypothesis) for hypothesis in record.hypotheses]


def results_table(record: Record) -> list[Sequence[object]]:
    """The current result of every look, in columns that the upload reads back."""
    columns = (*_RESULT, *_LATER_NUMBERS, *ARM_FIELDS, "units_confirmed")
    current = [
        (hypothesis.key, *map(_result_cells(result).get, columns))
        for hypothesis in record.hypotheses
        for result in hypothesis.results
        if result.superseded_by is None
    ]
    return [("hypothesis", *columns), *current]


def _trial_cells(record: Record) -> Fields:
    return {name: getattr(record.details, name) for name in _TRIAL} | {
        "trial": record.id,
        "status": record.status,
        "label": record.label,
        "version": record.version,
        "sealed_at": record.sealed_at and f"{record.sealed_at:%Y-%m-%dT%H:%M:%SZ}",
        "outside_ids": " | ".join(record.details.outside_ids or ()),
        "stopped_for": next((stop.stopped_for for _, stop in record.notices(Stopped)), None),
    }


def _hypothesis_cells(hypothesis: HypothesisView) -> Fields:
    fields, result = hypothesis.counted.fields, hypothesis.result
    cells = {name: getattr(fields, name) for name in (*_HYPOTHESIS, *DESCRIPTIVE, *LATER_PLAN)} | {
        "hypothesis": hypothesis.key,
        "timing": hypothesis.timing,
        "retired": hypothesis.retired,
        "prior_stated": fields.prior,
        "prior_used": hypothesis.prior,
        "effect_prior": fields.effect_prior and json.dumps(fields.effect_prior),
        "effect_quantiles": fields.effect_quantiles and json.dumps(fields.effect_quantiles),
    }
    if not result:
        return cells
    pool = result.combined if result.is_relabelled else result.recorded_combined
    return cells | _result_cells(result) | assessment_cells(result.recorded) | pooled_cells(pool)


def _result_cells(result: ResultView) -> Fields:
    statistic: Mapping[str, Any] = result.fields.statistic or {}
    return (
        dict(result.fields.as_dict())
        | flat_arms(result.fields.arms)
        | {"result": result.id, "statistic_kind": statistic.get("kind"), "statistic_value": statistic.get("value")}
        | dict(zip(("ci_low", "ci_high"), result.fields.ci or (), strict=False))
        | dict(zip(("df1", "df2"), statistic.get("df") or (), strict=False))
    )


def assessment_cells(assessment: Mapping[str, Any]) -> Fields:
    """Of any method's assessment. What its method did not give is left empty."""
    exact, decision = assessment["exact"] or {}, assessment["decision"] or {}
    return (
        {name: assessment[name] for name in (*_BOUNDS, "method_version")}
        | {f"exact_{name}": exact.get(name) for name in (*_EXACT, *_LATER_EXACT)}
        | {"exact_relation": _LIMITS.get(exact.get("relation", ""))}
        | {name: decision.get(name) for name in ("threshold", "verdict")}
        | {"warnings": " ".join(warning["code"] for warning in assessment["warnings"])}
    )


def pooled_cells(combined: Combined | None) -> Fields:
    """`pooled_trials` counts this trial too."""
    if not (combined and combined["assessment"]):
        return {}
    cells = assessment_cells(combined["assessment"])
    return {"pooled_trials": len(combined["trials"]) + 1} | {f"pooled_{name}": cells[name] for name in _POOLED}
