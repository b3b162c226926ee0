"""Tables of results and of hypotheses: reviewing them against a trial, and storing them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from django.db import transaction

from registry import permissions, policies
from registry.actions.drafting import save_hypotheses
from registry.actions.results import Original, PreparedResults, StoredResults, prepare_results, store_results
from registry.actions.steps import begin
from registry.actions.submissions import Submission, read_batch
from registry.errors import Conflict, FieldError, Invalid
from registry.importers.questions import Interpretation, Target
from registry.importers.tables import (
    HYPOTHESES,
    RESULTS,
    ParsedRow,
    Table,
    TableMapping,
    all_faults,
    lay_on_rows,
    read_hypotheses,
    read_results,
    read_table,
    usable_fields,
)
from registry.importers.tables.roles import ESTIMATES, SPREADS
from registry.inputs.base import Fields, missing
from registry.inputs.hypothesis import REQUIRED, HypothesisFields, faults_before_sealing
from registry.inputs.result import FINAL, read_result
from registry.permissions import Access, Viewer, access_to
from registry.plans.checks import Checker, check_size
from registry.plans.drafts import read_draft
from registry.queries import exports
from registry.records.record import Record
from registry.sealing.ahead import sound_record


@dataclass(frozen=True)
class Review:
    """A table as read, with every fault that storing it would meet laid on its rows."""

    table: Table
    readings: list[ParsedRow]
    submissions: dict[int, Submission] = field(default_factory=dict)  # by row number

    @property
    def left_out(self) -> list[int]:
        return [reading.row for reading in self.readings if reading.left_out]


def check_can_submit(access: Access) -> None:
    permissions.check_can(access, "submit")
    policies.check_state_allows(access.trial, "submit")


def check_can_add_hypotheses(access: Access) -> None:
    permissions.check_can(access, "edit")
    policies.check_state_allows(access.trial, "work_on_plan")


def targets_of(record: Record) -> dict[str, Target]:
    return {each.key: Target.of(each.key, each.counted.fields.as_dict()) for each in record.hypotheses}


def awaited_targets(record: Record) -> list[Target]:
    targets = targets_of(record)
    return [targets[hypothesis.key] for hypothesis in record.awaited]


def unfinished_hypotheses(access: Access) -> list[HypothesisFields]:
    check_can_add_hypotheses(access)
    return [fields for fields in read_draft(access).hypotheses.values() if faults_before_sealing(fields)]


def dry_run(access: Access, readings: Sequence[Interpretation]) -> list[Submission]:
    """Assess results that are ready without storing them, and give each reading its faults."""
    submissions = read_batch(access, [reading.fields for reading in readings]).submissions if readings else []
    for reading, submission in zip(readings, submissions, strict=True):
        reading.add_faults(submission.faults + submission.conflicts)
        if not submission.faults and submission.fields.look != FINAL and not access.can("submit_interim"):
            reading.problems.append(FieldError("/look", "Only an analyst can submit an interim result.", "forbidden"))
    return submissions


def review_results(access: Access, content: bytes, mapping: TableMapping, name: str = "") -> Review:
    """The file's name is not kept, but may show that its results are interim."""
    return _with_assessments(access, _read_results(access, content, mapping, name))


def prepare_upload(
    *, trial_id: str, content: bytes, mapping: TableMapping, by: Viewer, name: str = ""
) -> tuple[Review, PreparedResults]:
    """Every row that is not left out, ready for `store_upload`. It needs no lock. The file stays private."""
    access = access_to(trial_id, by)
    review = _read_results(access, content, mapping, name)
    if all_faults(review.table, review.readings):
        _with_assessments(access, review)  # so that every fault is told at once
    results = usable_fields(review.table, review.readings)
    sources = [_source(reading) for reading in review.readings if reading.ready]
    original = Original("results_table", content)
    with _refused_by_row(review):
        return review, prepare_results(trial_id=trial_id, results=results, by=by, sources=sources, original=original)


def store_upload(review: Review, prepared: PreparedResults) -> StoredResults:
    with _refused_by_row(review):
        return store_results(prepared)


@contextmanager
def _refused_by_row(review: Review) -> Iterator[None]:
    try:
        yield
    except (Invalid, Conflict) as refusal:
        sent = [reading for reading in review.readings if reading.ready]
        others = lay_on_rows(refusal.faults, sent)
        _ask_for_reasons(sent)
        raise type(refusal)(others + all_faults(review.table, review.readings)) from None


def _read_results(access: Access, content: bytes, mapping: TableMapping, name: str) -> Review:
    check_can_submit(access)
    table = read_table(content, RESULTS, mapping)
    if (headers := {column.header for column in table.columns}) >= exports.SIGNATURE:
        # Our own export has a row for every hypothesis, so one with no result is no oversight.
        of_the_plan = dict.fromkeys(headers & {"measure"}, "ignore")
        ours = mapping.model_copy(update={"skip_empty": True, "columns": of_the_plan | mapping.columns})
        table = read_table(content, RESULTS, ours)
    record = sound_record(access)
    readings = read_results(table, targets_of(record), by_analyst=access.can("submit_interim"), file_name=name)
    for reading in readings:
        if reading.ready and "reason" in reading.fields and "supersedes" not in reading.fields:
            _find_corrected(reading, record)
    return Review(table, readings)


def _find_corrected(reading: ParsedRow, record: Record) -> None:
    """A row with a reason corrects the current result of its hypothesis at its look."""
    fields = reading.fields
    current = record.by_key[fields["hypothesis"]].at(fields.get("look", FINAL))
    if current is None:
        detail = f"{fields['hypothesis']} has no result at this look to correct. Take the reason out, or mend the look."
        reading.problems.append(FieldError("/reason", detail, "unknown_reference"))
    elif read_result(fields | {"supersedes": current.fields.supersedes})[0].as_dict() == current.fields.as_dict():
        # Or a table that is sent twice would correct its own correction.
        reading.problems.append(FieldError("/reason", "This correction is already recorded.", "no_change"))
    else:
        fields["supersedes"] = current.id


def _ask_for_reasons(readings: Sequence[ParsedRow]) -> None:
    """The action's own advice is to name the earlier result by its id, which a table need not."""
    detail = "Its hypothesis already has a result at this look. To correct that, give the row a “reason”."
    for reading in readings:
        reading.problems = [
            replace(fault, detail=detail) if fault.code == "result_exists" else fault for fault in reading.problems
        ]


def _with_assessments(access: Access, review: Review) -> Review:
    ready = [reading for reading in review.readings if reading.ready]
    review.submissions.update(zip((reading.row for reading in ready), dry_run(access, ready), strict=True))
    _ask_for_reasons(ready)
    return review


def used_cells(reading: ParsedRow) -> dict[str, str]:
    """The text, by role, that a row's result was read from: all that the record learns of the file's contents."""
    unused = {"comment", "label"} if "hypothesis" in reading.cells else {"comment"}
    if reading.answers.scale == "other":
        unused |= {*ESTIMATES, *SPREADS}
    return {role: reading.text(role) for role in reading.cells if role not in unused}


def _source(reading: ParsedRow) -> Fields:
    """The cells and all that the user said about them, so that a reader can retrace the reading without the file."""
    cells = used_cells(reading)
    source: Fields = {"kind": "table", "row": reading.row, "cells": cells}
    # A comment is no less private for having been edited.
    mends = {role: text for role, text in reading.answers.cells.items() if role in cells or not text}
    if answers := reading.answers.model_copy(update={"cells": mends}).model_dump(exclude_defaults=True):
        source["answers"] = answers
    return source


def review_hypotheses(access: Access, content: bytes, mapping: TableMapping) -> Review:
    check_can_add_hypotheses(access)
    table = read_table(content, HYPOTHESES, mapping)
    readings = read_hypotheses(table)
    plan = read_draft(access)
    if not table.positions("key"):
        for reading, key in zip(readings, plan.free_keys(), strict=False):
            reading.fields.setdefault("key", key)
    ready = [reading for reading in readings if reading.ready]
    check_size(len(ready))
    lay_on_rows(Checker(access.trial, plan).apply([reading.fields for reading in ready], complete=False)[1], ready)
    for reading in ready:
        if reading.fields.get("key") in plan.hypotheses:
            reading.remarks.append("Changes the hypothesis that has this key. Empty cells change nothing.")
        elif "statement" in reading.fields:
            lacking = [name for name in REQUIRED if name not in reading.fields]
            lacking += [] if reading.fields.keys() & {"prior", "effect_prior"} else ["prior"]
            if lacking:
                reading.remarks.append(f"Still needed before it can be sealed: {', '.join(lacking)}.")
        else:
            # Or a line of totals, or a mistyped key, would become a hypothesis.
            reading.problems.append(FieldError("/statement", missing("statement"), "missing"))
    return Review(table, readings)


def prepare_hypotheses(
    access: Access, content: bytes, mapping: TableMapping
) -> Callable[[], tuple[Review, list[HypothesisFields]]]:
    """Read a table without the lock. What it returns adds the rows to the draft, where they may still lack fields."""
    check_can_add_hypotheses(access)
    revision, early = read_draft(access).revision, review_hypotheses(access, content, mapping)

    @transaction.atomic
    def store() -> tuple[Review, list[HypothesisFields]]:
        locked, _ = begin(access.trial.public_id, access.viewer, "edit", "work_on_plan")
        # Rows without keys were given those that were free, which a colleague may since have taken.
        review = early if read_draft(locked).revision == revision else review_hypotheses(locked, content, mapping)
        rows = usable_fields(review.table, review.readings)
        plan = save_hypotheses(trial_id=locked.trial.public_id, rows=rows, by=locked.viewer)
        return review, [plan.hypotheses[row["key"]] for row in rows]

    return store
