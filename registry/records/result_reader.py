"""Makes a record's results from their rows: at once, or for a packed row when they are asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from calculations import METHOD_VERSION, Assessment
from registry.inputs.base import Fields
from registry.inputs.result import ResultInput
from registry.records import rereading
from registry.records.packed import PackedRow, unpacked
from registry.records.record import EventView, HypothesisView, ResultView, WholeResult
from registry.records.rows import result_id
from registry.records.sealed_values import Combined
from registry.records.tables import Row
from registry.records.unfiltered import as_it_stood
from registry.records.views import result_from

_MOST_UNPACKED = 64


@dataclass
class ResultReader:
    """Makes one record's results from their rows."""

    public_id: str
    events: Mapping[int, EventView]
    hypotheses: Mapping[str, HypothesisView]  # without results, since a cycle would keep a record in memory
    pools: Mapping[tuple[int, int], Combined]  # as stored, with any names that the view hides
    found_unblinded: Mapping[int, int]
    lately: dict[str, WholeResult] = field(default_factory=dict)

    def view(self, row: Mapping[str, Any], closed: bool) -> ResultView:
        if isinstance(row, PackedRow):
            return PackedResult(self, row, closed)
        return self.whole(unpacked(row), closed)

    def whole(self, row: Row, closed: bool) -> WholeResult:
        result = result_from(row, self.public_id, self.events[row["event_number"]], closed)
        result.is_relabelled = result.event.number < self.found_unblinded.get(result.version, 0)
        if result.is_relabelled or result.recorded["method_version"] != METHOD_VERSION:
            hypothesis, pool = self.hypotheses[row["key"]], self.pools.get((result.event.number, result.position))
            result.reread = partial(rereading.assessment, hypothesis, result.fields)
            if pool and (shown := result.recorded_combined):
                result.reread_combined = partial(
                    rereading.combined, hypothesis, result.fields, result.event.at, pool, shown, as_it_stood
                )
        return result


class PackedResult:
    """A `ResultView` that holds only its place in the record. Asking for more unpacks its row."""

    __slots__ = ("_reader", "_row", "closed", "event", "id", "look", "position", "superseded_by")

    def __init__(self, reader: ResultReader, row: PackedRow, closed: bool) -> None:
        self._reader, self._row, self.closed = reader, row, closed
        self.event = reader.events[row["event_number"]]
        self.position: int = row["position"]
        self.look: str = row["look"]
        self.id = result_id(reader.public_id, self.event.number, self.position)
        self.superseded_by: str | None = None

    def _whole(self) -> WholeResult:
        lately = self._reader.lately
        if (whole := lately.get(self.id)) is None:
            if len(lately) >= _MOST_UNPACKED:
                lately.clear()
            whole = lately[self.id] = self._reader.whole(self._row.whole(), self.closed)
        return whole

    @property
    def version(self) -> int:
        return self._whole().version

    @property
    def fields(self) -> ResultInput:
        return self._whole().fields

    @property
    def recorded(self) -> Assessment:
        return self._whole().recorded

    @property
    def recorded_combined(self) -> Combined | None:
        return self._whole().recorded_combined

    @property
    def source(self) -> Fields | None:
        return self._whole().source

    @property
    def is_relabelled(self) -> bool:
        return self._whole().is_relabelled

    @property
    def assessment(self) -> Assessment:
        return self._whole().assessment

    @property
    def combined(self) -> Combined | None:
        return self._whole().combined
