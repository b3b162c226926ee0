"""A trial as one viewer may see it. Whatever is here may be shown to them; `registry.records.load` makes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, wraps
from hashlib import sha256
from typing import Any, Protocol, cast

from calculations import Assessment, Claim, InvalidInput
from calculations.timing import Lowering, Timing, claim_of, prior_used
from registry.enums import Status
from registry.events import AnyNotice, EventKind, Notice
from registry.inputs.base import Fields
from registry.inputs.hypothesis import HypothesisFields
from registry.inputs.result import ResultInput, look_order
from registry.inputs.trial import Details, FileRef
from registry.records.files import FileView
from registry.records.progress import Progress, progress_of
from registry.records.sealed_values import Combined, Pin, SealedPanel
from registry.records.surroundings import Surroundings, Watch

WITHHELD = "withheld"


@dataclass(frozen=True, slots=True)
class EventView:
    number: int
    kind: EventKind
    at: datetime
    leaf_hash: str | None  # None in a nameless view
    notice: AnyNotice | None
    has_closed_results: bool  # an interim look occurred, whose content this viewer may not see


@dataclass(frozen=True, slots=True)
class HypothesisVersion:
    """A hypothesis as one version sealed it, or as it stands in a draft (version 0)."""

    version: int
    data_seen: str | None
    sealed_at: datetime | None
    fields: HypothesisFields
    pins: list[Pin] | None  # one for each link
    panel: SealedPanel | None

    def as_dict(self) -> Fields:
        """All that `claim_of` reads."""
        return {**self.fields.as_dict(), "pins": self.pins}


@dataclass(frozen=True, slots=True)
class VersionView:
    number: int
    event: EventView
    reason: str | None
    declared: str
    data_seen: str
    lowered_because: str | None  # a key of `declarations.LOWERED_BECAUSE`
    details: Details
    files: list[FileRef]  # those that it added
    entries: list[HypothesisVersion]  # the hypotheses that it added or changed
    # Of outside ids, which a nameless view does not show.
    added_ids: bool = False
    dropped_ids: bool = False
    lowers: Sequence[Lowering] = ()  # earlier versions' declarations
    lowered_later: Lowering | None = None  # its own, by an amendment
    withheld: Sequence[tuple[str | None, str]] = ()  # the key and field of each change that a nameless view hides

    @property
    def known_data_seen(self) -> str:
        return self.lowered_later["data_seen"] if self.lowered_later else self.data_seen


class ResultView(Protocol):
    """A `WholeResult`, which explains each of these; or in a large record a `result_reader.PackedResult`."""

    id: str
    event: EventView
    position: int
    closed: bool
    superseded_by: str | None

    @property
    def look(self) -> str: ...
    @property
    def version(self) -> int: ...
    @property
    def fields(self) -> ResultInput: ...
    @property
    def recorded(self) -> Assessment: ...
    @property
    def recorded_combined(self) -> Combined | None: ...
    @property
    def source(self) -> Fields | None: ...
    @property
    def is_relabelled(self) -> bool: ...
    @property
    def assessment(self) -> Assessment: ...
    @property
    def combined(self) -> Combined | None: ...


@dataclass
class WholeResult:
    id: str
    event: EventView
    position: int  # in its batch; its part in the log is result-POSITION
    version: int  # whose prior it was assessed with
    fields: ResultInput
    recorded: Assessment  # as stored that day, in the shape of that day's method
    recorded_combined: Combined | None
    source: Fields | None  # the row of a table, or the analysis of an outside record
    closed: bool  # an interim result that only analysts see
    superseded_by: str | None = None
    is_relabelled: bool = False  # its prior has since been found to have been chosen with hindsight
    # Set only where that is so, or an earlier method made what was stored.
    reread: Callable[[], Assessment] | None = field(default=None, repr=False, compare=False)
    reread_combined: Callable[[], Combined | None] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def assessment(self) -> Assessment:
        """Today's reading."""
        return self.reread() if self.reread else self.recorded

    @cached_property
    def combined(self) -> Combined | None:
        return self.reread_combined() if self.reread_combined else self.recorded_combined

    @property
    def look(self) -> str:
        return self.fields.look


@dataclass(frozen=True)
class HypothesisView:
    key: str
    history: list[HypothesisVersion]
    counted: HypothesisVersion  # its statement, prior and costs are the ones that count
    timing: Timing | None  # None in a draft
    results: list[ResultView] = field(default_factory=list)  # oldest first, superseded ones included

    @property
    def latest(self) -> HypothesisVersion:
        return self.history[-1]

    @property
    def statement(self) -> str:
        """Empty only in a draft."""
        return self.counted.fields.statement or ""

    @property
    def pinned_at(self) -> datetime | None:
        """When the links that count were pinned."""
        return next(entry.sealed_at for entry in self.history if entry.pins == self.counted.pins)

    @property
    def retired(self) -> bool:
        return self.latest.fields.retired

    @property
    def prior(self) -> float | None:
        """The point prior used: lower than the stated one if the cap on post hoc priors applies."""
        return prior_used(self.counted.fields.as_dict(), self.timing)

    @cached_property
    def claim(self) -> Claim | None:
        """None only where a draft's numbers are not yet sound."""
        try:
            return claim_of(self.counted.as_dict(), self.timing)
        except InvalidInput:
            return None

    @property
    def result(self) -> ResultView | None:
        """The current result of the latest look."""
        current = (result for result in self.results if result.superseded_by is None)
        return max(current, key=lambda result: look_order(result.look), default=None)

    def at(self, look: str) -> ResultView | None:
        """The current result of one look."""
        return next((result for result in self.results if result.look == look and not result.superseded_by), None)


@dataclass(frozen=True, slots=True)
class OutsideDates:
    """The earliest that are given by the outside records from which open results were imported."""

    start: str | None = None
    results_by: str | None = None


@dataclass(frozen=True)
class Record:
    id: str | None  # None in a nameless view
    status: Status
    label: str | None  # example, or illustrative: a real trial whose priors were chosen afterwards
    nameless: bool
    details: Details  # of the latest version
    hypotheses: list[HypothesisView]
    versions: list[VersionView]
    events: list[EventView]
    files: list[FileView]
    embargo_until: date | None  # None in a nameless view
    due_on: date | None
    outside_dates: OutsideDates
    own_revision: str  # changes whenever anything above does
    # These change without an event.
    is_embargoed: bool = False
    is_overdue: bool = False
    doi: str | None = None  # None in a nameless view, and until it resolves
    surroundings: Surroundings = field(default_factory=Surroundings)
    watch: Watch | None = field(repr=False, compare=False, default=None)
    read_people: Callable[[], Mapping[tuple[int, str], Any]] = field(repr=False, compare=False, default=dict)
    # See `once_for_each_record`. A copy starts afresh.
    worked_out: dict[str, Any] = field(repr=False, compare=False, init=False, default_factory=dict)

    @property
    def revision(self) -> str:
        """Changes whenever anything in the record does: the key for a cache."""
        outside = repr((self.is_embargoed, self.is_overdue, self.doi, self.surroundings))
        return f"{self.own_revision}-{sha256(outside.encode()).hexdigest()[:12]}"

    @property
    def sealed_at(self) -> datetime | None:
        return self.events[0].at if self.events else None

    @property
    def version(self) -> int:
        return len(self.versions)

    def progress(self, hypothesis: HypothesisView) -> Progress:
        looks = {result.look for result in hypothesis.results}
        return progress_of(looks, retired=hypothesis.retired, status=self.status)

    @cached_property
    def reported_count(self) -> int:
        return sum(self.progress(hypothesis).reported for hypothesis in self.hypotheses)

    @cached_property
    def awaited(self) -> list[HypothesisView]:
        """The hypotheses whose results are still owed."""
        return [hypothesis for hypothesis in self.hypotheses if self.progress(hypothesis).awaited]

    @cached_property
    def by_key(self) -> dict[str, HypothesisView]:
        return {hypothesis.key: hypothesis for hypothesis in self.hypotheses}

    @cached_property
    def people(self) -> Mapping[tuple[int, str], Any]:
        """{name, affiliation, orcid} by event number and part name, in one query. Erased ones are absent."""
        return self.read_people()

    def name_in(self, event_number: int, part: str = "signer") -> str | None:
        return self.people.get((event_number, part), {}).get("name")

    @cached_property
    def results(self) -> list[tuple[ResultView, HypothesisView]]:
        """Every look and correction, oldest first."""
        pairs = [(result, hypothesis) for hypothesis in self.hypotheses for result in hypothesis.results]
        return sorted(pairs, key=lambda pair: (pair[0].event.number, pair[0].position))

    @cached_property
    def _events_with_notices(self) -> list[EventView]:
        return [event for event in self.events if event.notice]

    def notices[SomeNotice: Notice](self, kind: type[SomeNotice]) -> list[tuple[EventView, SomeNotice]]:
        return [(event, event.notice) for event in self._events_with_notices if isinstance(event.notice, kind)]


def once_for_each_record[Answer](work: Callable[[Record], Answer]) -> Callable[[Record], Answer]:
    """For what follows from a whole record alone, so that each page of a kept one need not read it all again.

    The answer is shared between requests, and so must never be changed.
    """
    name = f"{work.__module__}.{work.__qualname__}"

    @wraps(work)
    def remembered(record: Record) -> Answer:
        if name not in record.worked_out:
            record.worked_out[name] = work(record)
        return cast(Answer, record.worked_out[name])

    return remembered
