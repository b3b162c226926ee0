"""A trial's sealed rows, unfiltered, and their mapping to typed records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from registry.inputs.hypothesis import CONSEQUENCES, HypothesisFields
from registry.inputs.result import ResultInput
from registry.inputs.trial import DETAILS, Details
from registry.models import Event, Hypothesis, Result, Trial, Version
from registry.records.packed import PACKED_FROM, PackedRow, packed
from registry.records.tables import Row, placeholders, select

_HYPOTHESIS_FIELDS = tuple(name for name in HypothesisFields.model_fields if name != "consequences")
_RESULT_FIELDS = tuple(name for name in ResultInput.model_fields if name not in ("hypothesis", "p", "ci"))


@dataclass
class Rows:
    events: list[Row] = field(default_factory=list)
    versions: list[Row] = field(default_factory=list)
    hypotheses: list[Row] = field(default_factory=list)
    results: list[Row] = field(default_factory=list)  # if there are many, `packed` ones


def read_rows(trials: Sequence[Trial]) -> dict[int, Rows]:
    """Each trial's rows by its primary key, oldest first, in four queries, and one more for each thousand results.

    Outside a transaction these may include events newer than the trial's own row; `as_of` drops them.
    """
    found = {trial.pk: Rows() for trial in trials}
    if not found:
        return found
    where = f"WHERE trial_id IN ({placeholders(trials)}) ORDER BY "
    keys = [trial.pk for trial in trials]
    for model, name, order in (
        (Event, "events", "trial_id, number"),
        (Version, "versions", "trial_id, number"),
        (Hypothesis, "hypotheses", "version_number, position"),
    ):
        for row in select(model, where + order, keys):
            getattr(found[row["trial_id"]], name).append(row)
    for row in packed(_result_rows(keys)):
        found[row["trial_id"]].results.append(row)
    return found


def _result_rows(keys: list[int]) -> Iterator[Row]:
    """A page at a time, since PostgreSQL's driver holds the whole of an answer."""
    order = f"ORDER BY trial_id, event_number, position LIMIT {PACKED_FROM}"
    while keys:
        rows = select(Result, f"WHERE trial_id IN ({placeholders(keys)}) {order}", keys)
        yield from rows
        if len(rows) < PACKED_FROM:
            return
        key = rows[-1]["trial_id"]
        while len(rows) == PACKED_FROM:
            after = [key, rows[-1]["event_number"], rows[-1]["position"]]
            rows = select(Result, f"WHERE trial_id = %s AND (event_number, position) > (%s, %s) {order}", after)
            yield from rows
        keys = [later for later in keys if later > key]


def as_of(trial: Trial, rows: Rows) -> Rows:
    """The rows that existed when the trial's row was read. Sealed rows only accrue, so this is a true snapshot."""
    return Rows(
        [row for row in rows.events if row["number"] < trial.event_count],
        [row for row in rows.versions if row["number"] <= trial.version],
        [row for row in rows.hypotheses if row["version_number"] <= trial.version],
        [row for row in rows.results if row["event_number"] < trial.event_count],
    )


def first_events(rows: Rows, count: int) -> Rows:
    """The rows that existed after so many events."""
    versions = [row for row in rows.versions if row["event_number"] < count]
    return Rows(
        rows.events[:count],
        versions,
        [row for row in rows.hypotheses if row["version_number"] <= len(versions)],
        [row for row in rows.results if row["event_number"] < count],
    )


def memory_for(rows: Rows) -> int:
    """Roughly the bytes that a `Record` of these rows takes. The constants were measured with tracemalloc."""
    plain = [row for row in rows.results if not isinstance(row, PackedRow)]
    texts = sum(len(repr(row)) for row in chain(rows.events, rows.versions, rows.hypotheses, plain))
    many = sum(row.size + 400 for row in rows.results if isinstance(row, PackedRow))
    return texts + many + 500 * len(rows.events) + 4_000 * (len(rows.versions) + len(rows.hypotheses) + 2 * len(plain))


def details_from(row: Row) -> Details:
    return Details.stored({name: row[name] for name in DETAILS})


def hypothesis_fields(row: Row) -> HypothesisFields:
    fields = {name: row[name] for name in _HYPOTHESIS_FIELDS}
    consequences = {name: row[name] for name in CONSEQUENCES}
    if any(value is not None for value in consequences.values()):
        fields["consequences"] = consequences
    return HypothesisFields.stored(fields)


def hypothesis_columns(fields: HypothesisFields) -> Row:
    row = dict(fields.as_dict())
    consequences = row.pop("consequences") or {}
    return row | {name: consequences.get(name) for name in CONSEQUENCES}


def result_id(public_id: str, event_number: int, position: int) -> str:
    return f"{public_id}-{event_number}-{position}"


def result_fields(row: Row) -> ResultInput:
    fields = {name: row[name] for name in _RESULT_FIELDS}
    fields["hypothesis"] = row["key"]
    fields["p"] = float(row["p"]) if row["p_is_number"] else row["p"]
    fields["ci"] = None if row["ci_low"] is None else [row["ci_low"], row["ci_high"]]
    return ResultInput.stored(fields)


def result_columns(fields: ResultInput) -> Row:
    row = dict(fields.as_dict())
    row["key"] = row.pop("hypothesis")
    row["ci_low"], row["ci_high"] = row.pop("ci") or (None, None)
    row["p_is_number"] = isinstance(fields.p, float)
    row["p"] = repr(fields.p) if row["p_is_number"] else fields.p
    return row
