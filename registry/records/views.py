"""From rows to the parts of a `Record`. Nothing here asks who may see them: `load.py` does."""

from collections.abc import Iterable, Mapping
from datetime import datetime

import orjson

from calculations.timing import lowered_timing, lowered_versions, which_counts
from registry.events import EventKind, stored_notice
from registry.records.packed import unpacked
from registry.records.record import EventView, HypothesisVersion, HypothesisView, ResultView, VersionView, WholeResult
from registry.records.rows import Rows, details_from, hypothesis_fields, result_fields, result_id
from registry.records.tables import Row


def hypotheses_from(public_id: str, rows: Rows, forms: Iterable[Row]) -> dict[str, HypothesisView]:
    """From some of `rows.hypotheses`, with all their results, whether closed or not."""
    events = {row["number"]: event_from(row, False) for row in rows.events}
    sealed = {row["number"]: (row["data_seen"], events[row["event_number"]].at) for row in rows.versions}
    entries = (entry_from(row, *sealed[row["version_number"]]) for row in forms)
    hypotheses = gather_hypotheses(entries, lowered_versions(rows.versions))
    results = (
        (row, result_from(unpacked(row), public_id, events[row["event_number"]], closed=False))
        for row in rows.results
        if row["key"] in hypotheses and row["event_number"] in events
    )
    attach_results(hypotheses, results)
    return hypotheses


def attach_results(hypotheses: Mapping[str, HypothesisView], results: Iterable[tuple[Row, ResultView]]) -> None:
    """Give each result to its hypothesis, oldest first, and mark those that a later one corrects."""
    seen: dict[str, ResultView] = {}
    for row, result in results:
        seen[result.id] = result
        hypotheses[row["key"]].results.append(result)
        if row["supersedes"] in seen:
            seen[row["supersedes"]].superseded_by = result.id


def event_from(row: Row, has_closed_results: bool) -> EventView:
    # Even a file's digest would let a closed result be guessed.
    notice = None if has_closed_results else stored_notice(row["kind"], row["notice"])
    return EventView(row["number"], EventKind(row["kind"]), row["at"], row["leaf_hash"], notice, has_closed_results)


def version_from(row: Row, event: EventView, added_ids: bool = False, dropped_ids: bool = False) -> VersionView:
    details = details_from(row)
    declaration = row["declared"], row["data_seen"], row["lowered_because"]
    return VersionView(
        row["number"],
        event,
        row["reason"],
        *declaration,
        details,
        row["files"],
        [],
        added_ids,
        dropped_ids,
        row["lowers"] or (),
    )


def entry_from(row: Row, data_seen: str, sealed_at: datetime | None = None) -> HypothesisVersion:
    return HypothesisVersion(
        row["version_number"], data_seen, sealed_at, hypothesis_fields(row), row["pins"], row["panel"]
    )


def gather_hypotheses(entries: Iterable[HypothesisVersion], lowered: Mapping[int, str]) -> dict[str, HypothesisView]:
    """`lowered` is `timing.lowered_versions`."""
    histories: dict[str, list[HypothesisVersion]] = {}
    for entry in entries:
        histories.setdefault(entry.fields.key, []).append(entry)
    hypotheses = {}
    for key, history in histories.items():
        counted = which_counts([(entry.data_seen or "", entry.fields.as_dict()) for entry in history])
        entry = history[counted.index]
        timing = lowered_timing(counted.timing, lowered.get(entry.version), entry.fields.as_dict())
        hypotheses[key] = HypothesisView(key, history, entry, timing)
    return hypotheses


def result_from(row: Row, public_id: str, event: EventView, closed: bool) -> WholeResult:
    return WholeResult(
        id=result_id(public_id, row["event_number"], row["position"]),
        event=event,
        position=row["position"],
        version=row["version_number"],
        fields=result_fields(row),
        recorded=orjson.loads(row["assessment"]),
        recorded_combined=row["combined"],
        source=row["source"],
        closed=closed,
    )
