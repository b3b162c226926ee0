"""Keeps each trial's tallies, and the registry's totals of them, in step with its events.

A closed look changes nothing here, so nothing that is read from these tables can betray one.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from operator import neg
from typing import Any, Literal, NamedTuple

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Exists, OuterRef

from calculations import METHOD_VERSION, Assessment, Finding
from calculations.scoring.calibration import Sums, bin_of
from calculations.scoring.forecasts import Score, Unscored, score
from registry.enums import Status
from registry.errors import RecordDiffers
from registry.inputs.result import FINAL, ResultInput, look_order
from registry.models import Tally, TallyTotal, Trial
from registry.permissions import find_trial
from registry.queries.search_index import index_sponsors
from registry.records import rereading, tables
from registry.records.progress import Progress, progress_of
from registry.records.record import HypothesisView
from registry.records.rows import Rows
from registry.records.tables import Row
from registry.records.unfiltered import unfiltered_hypotheses
from registry.sealing.ahead import sound_rows

#: Retired or withdrawn without a result is `abandoned`. A record that differed from its log is `damaged`.
Outcome = Score | Unscored | Literal["awaited", "abandoned", "damaged"]

SCORED = "scored"  # the heading of all of a trial's scores. Each is also under its bin's number
_COPIED = ("label", "status", "phase", "timing", "hidden", "embargo_until")
_CELL = ("heading", *_COPIED, "due_on")

_TALLY = ("trial_id", *_CELL, *Sums._fields)

_READ = f"SELECT {', '.join(_TALLY[1:])} FROM {Tally._meta.db_table} WHERE trial_id = %s"
_PUT = "INSERT INTO {table} ({columns}) VALUES {{rows}} ON CONFLICT (trial_id, heading) DO UPDATE SET {news}".format(
    table=Tally._meta.db_table,
    columns=", ".join(_TALLY),
    news=", ".join(f"{name} = excluded.{name}" for name in _TALLY[2:]),
)
_ADD = "INSERT INTO {table} AS t ({columns}) VALUES {{rows}} ON CONFLICT (cell) DO UPDATE SET {sums}".format(
    table=TallyTotal._meta.db_table,
    columns=", ".join(("cell", *_CELL, *Sums._fields)),
    sums=", ".join(f"{name} = t.{name} + excluded.{name}" for name in Sums._fields),
)


class _Tally(NamedTuple):
    cell: tuple[Any, ...]  # the values of `_CELL`
    sums: Sums


#: What the registry's totals are still to be given, by cell, after a change to one trial's tallies.
Owed = dict[tuple[Any, ...], Sums]


class Report(NamedTuple):
    """A result that becomes its hypothesis's latest open one."""

    outcome: Outcome
    before: Progress


def outcome_of(hypothesis: HypothesisView, result: ResultInput, assessment: Assessment, status: str) -> Outcome:
    if hypothesis.claim is None:
        return "too_little_reported"
    return score(
        hypothesis.claim,
        hypothesis.timing,
        assessment,
        lambda: Finding.from_fields(result.as_dict()),
        ended_early=status == Status.STOPPED or result.look != FINAL,
    )


def recount(trial: Trial, rows: Rows) -> None:
    """From all of a trial's rows, once its summary is up to date."""
    add_to_totals(_store(trial, _stored(trial), _with({}, _outcomes(trial, rows).values())))


def prepare_reports(trial: Trial, reports: Mapping[str, Report]) -> Callable[[], Owed]:
    """Do what needs no lock, and return the rest: to be called under it, if the trial has not changed meanwhile."""
    if not reports:
        return lambda: {}
    before = _stored(trial)
    if not before or "damaged" in before or any(report.before.reported for report in reports.values()):
        return _prepare_recount(trial, {key: report.outcome for key, report in reports.items()})
    # First reports can be added without reading the trial's other results.
    sums = _sums(before)
    for heading, count in Counter(_unreported(report.before) for report in reports.values()).items():
        sums[heading] = Sums(sums[heading].hypotheses - count if heading in sums else 0)
    return partial(_store, trial, before, _with(sums, (report.outcome for report in reports.values())))


def _prepare_recount(trial: Trial, newer: Mapping[str, Outcome]) -> Callable[[], Owed]:
    """From rows that may not be the log's, with some hypotheses' outcomes replaced."""
    try:
        rows = sound_rows(trial)
    except RecordDiffers:
        versions, sums = [], {"damaged": Sums(trial.hypothesis_count)}
    else:
        versions, sums = rows.versions, _with({}, {**_outcomes(trial, rows), **newer}.values())

    def store() -> Owed:
        index_sponsors(trial.pk, versions)
        return _store(trial, _stored(trial), sums)

    return store


def refile(trial: Trial) -> None:
    """After a change to who may see the trial."""
    before = _stored(trial)
    add_to_totals(_store(trial, before, _sums(before)))


def count_missing() -> None:
    """Tally the trials that an earlier release sealed, and damaged ones in case they have been restored.

    The worker calls this too, which finishes an upgrade that was interrupted.
    """
    sound = Tally.objects.filter(trial=OuterRef("pk")).exclude(heading="damaged")
    untallied = Trial.objects.exclude(status=Status.DRAFT).exclude(Exists(sound))
    found = list(untallied.filter(hypothesis_count__gt=0).values_list("public_id", flat=True))
    for trial_id in found:
        # One at a time: holding one trial's totals while asking for another's could deadlock with a writer.
        with transaction.atomic():
            store = _prepare_recount(find_trial(trial_id, lock=True), {})
            add_to_totals(store())


def count_after_migrating() -> None:
    """Not in a migration, because scoring reads rows with today's code, which needs today's columns."""
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        count_missing()


def _unreported(progress: Progress) -> Literal["awaited", "abandoned"]:
    return "awaited" if progress.awaited else "abandoned"


def _outcomes(trial: Trial, rows: Rows) -> dict[str, Outcome]:
    """By key."""
    current: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows.results:
        current[row["key"]][row["look"]] = row  # a correction comes after what it supersedes
    outcomes: dict[str, Outcome] = {}
    latest = {}
    for key, retired in {row["key"]: row["retired"] for row in rows.hypotheses}.items():
        progress = progress_of(current[key], retired=retired, status=Status(trial.status))
        if progress.reported:
            latest[key] = current[key][max(current[key], key=look_order)]
        else:
            outcomes[key] = _unreported(progress)
    scored = replace(rows, results=list(latest.values()))
    for key, hypothesis in unfiltered_hypotheses(trial, scored, set(latest)).items() if latest else ():
        [result] = hypothesis.results
        is_current = result.recorded["method_version"] == METHOD_VERSION
        assessment = result.recorded if is_current else rereading.assessment(hypothesis, result.fields)
        outcomes[key] = outcome_of(hypothesis, result.fields, assessment, trial.status)
    return outcomes


def _with(earlier: Mapping[str, Sums], outcomes: Iterable[Outcome]) -> dict[str, Sums]:
    sums, scores = dict(earlier), defaultdict(list)
    for outcome in outcomes:
        if isinstance(outcome, Score):
            scores[SCORED].append(outcome)
            scores[str(bin_of(outcome.forecast))].append(outcome)
        else:
            sums[outcome] = Sums(sums.get(outcome, Sums()).hypotheses + 1)
    return sums | {heading: Sums.of_trial(some, sums.get(heading)) for heading, some in scores.items()}


def _stored(trial: Trial) -> dict[str, _Tally]:
    """By heading."""
    rows = tables.fetch(_READ, [trial.pk])
    return {row[0]: _Tally(row[: len(_CELL)], Sums(*row[len(_CELL) :])) for row in rows}


def _sums(tallies: Mapping[str, _Tally]) -> dict[str, Sums]:
    return {heading: tally.sums for heading, tally in tallies.items()}


def _store(trial: Trial, before: Mapping[str, _Tally], sums: Mapping[str, Sums]) -> Owed:
    copied = [getattr(trial, name) for name in _COPIED]
    after = {
        heading: _Tally((heading, *copied, trial.due_on if heading == "awaited" else None), each)
        for heading, each in sums.items()
        if each.hypotheses
    }
    if gone := [heading for heading in before if heading not in after]:
        among = f"trial_id = %s AND heading IN ({tables.placeholders(gone)})"
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {Tally._meta.db_table} WHERE {among}", [trial.pk, *gone])
    old = [tally for heading, tally in before.items() if tally != after.get(heading)]
    new = [tally for heading, tally in after.items() if tally != before.get(heading)]
    _upsert(_PUT, [(trial.pk, *cell, *each) for cell, each in new])
    owed = {cell: Sums._make(map(neg, each)) for cell, each in old}
    return owed | {cell: Sums.total([each, owed.get(cell, Sums())]) for cell, each in new}


def add_to_totals(owed: Owed) -> None:
    """Every writer shares these rows, so do it last, and always after appending to the log."""
    # In one order, so that two writers cannot each hold a row that the other needs.
    _upsert(_ADD, sorted(("|".join(map(str, cell)), *cell, *sums) for cell, sums in owed.items()))


def _upsert(statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        marks = ", ".join([f"({tables.placeholders(rows[0])})"] * len(rows))
        with connection.cursor() as cursor:
            cursor.execute(statement.format(rows=marks), list(chain.from_iterable(rows)))
