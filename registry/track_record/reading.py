"""The track record of the public trials that match a search, or of one member's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, get_args

from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet, Sum

from calculations.scoring.calibration import BINS, Calibration, Sums, calibration
from calculations.scoring.forecasts import Unscored, planned_forecast, why_unscorable
from registry.enums import Status
from registry.models import Tally, TallyTotal, Trial
from registry.permissions import ANYONE, Viewer, accesses_to, not_withheld, today
from registry.queries import search
from registry.queries.exports import first_few
from registry.queries.own_trials import trials_of
from registry.records.load import load_sound_records
from registry.records.record import HypothesisView, Record
from registry.track_record.tallies import SCORED

TRIALS_A_PAGE = 10
HYPOTHESES_A_TRIAL = 5


@dataclass(frozen=True)
class TrackRecord:
    calibration: Calibration
    unscored: dict[str, int]  # reported, by why they are not scored
    unreported: dict[str, int]  # not_yet_due, overdue and abandoned
    from_examples: int  # of the scored, those in the demo's made-up trials

    @property
    def is_empty(self) -> bool:
        return not (self.calibration["reported"] or any(self.unscored.values()) or any(self.unreported.values()))


class Prospect(NamedTuple):
    hypothesis: HypothesisView
    chance: float | None  # of success, from the sealed prior alone
    unscorable: Unscored | None


class RunningTrial(NamedTuple):
    record: Record
    prospects: list[Prospect]  # primary hypotheses first
    more: int


class Running(NamedTuple):
    trials: list[RunningTrial]
    next_cursor: int | None


def public_track_record(criteria: search.Criteria) -> TrackRecord:
    if replace(criteria, phase=None, timing=None, state=None) == search.Criteria():
        return _added_up(TallyTotal.objects.filter(not_withheld(), search.column_filters(criteria)))
    return _added_up(Tally.objects.filter(trial__in=search.all_public_matches(criteria).values("pk")))


def own_track_record(viewer: Viewer) -> TrackRecord:
    """Embargoed and hidden records are included, since their members may read them."""
    return _added_up(Tally.objects.filter(trial__in=_own(viewer).values("pk")))


def public_running(criteria: search.Criteria, cursor: int = 0) -> Running:
    return _running(search.all_public_matches(criteria), ANYONE, cursor)


def own_running(viewer: Viewer, cursor: int = 0) -> Running:
    return _running(_own(viewer), viewer, cursor)


def _own(viewer: Viewer) -> QuerySet[Trial]:
    assert viewer.user is not None
    trials = trials_of(viewer.user)
    return trials.filter(public_id=viewer.token_trial) if viewer.token_trial else trials


def _added_up(tallies: QuerySet[Tally] | QuerySet[TallyTotal]) -> TrackRecord:
    is_late = ExpressionWrapper(Q(due_on__isnull=False, due_on__lt=today()), BooleanField())
    groups = tallies.filter(hypotheses__gt=0).annotate(is_late=is_late).values_list("heading", "label", "is_late")
    sums: dict[str, Sums] = {}
    from_examples = 0
    for heading, label, late, *values in groups.annotate(*(Sum(name) for name in Sums._fields)):
        name, part = "overdue" if late else heading, Sums(*values)
        sums[name] = Sums.total([sums.get(name, Sums()), part])
        from_examples += part.hypotheses if label and heading == SCORED else 0

    def count(heading: str) -> int:
        return sums.get(heading, Sums()).hypotheses

    return TrackRecord(
        calibration(sums.get(SCORED, Sums()), {number: sums.get(str(number), Sums()) for number in range(BINS)}),
        {reason: count(reason) for reason in (*get_args(Unscored), "damaged")},
        {"not_yet_due": count("awaited"), "overdue": count("overdue"), "abandoned": count("abandoned")},
        from_examples,
    )


def _running(trials: QuerySet[Trial], viewer: Viewer, cursor: int) -> Running:
    running = trials.filter(status=Status.SEALED, awaited_count__gt=0, pk__lt=cursor or 2**62)
    found = list(running.order_by("-id")[: TRIALS_A_PAGE + 1])
    page: Sequence[Trial] = first_few(found[:TRIALS_A_PAGE])
    records = load_sound_records([access for access in accesses_to(page, viewer) if not access.stub])
    return Running(list(map(_running_trial, records.values())), page[-1].pk if len(page) < len(found) else None)


def _running_trial(record: Record) -> RunningTrial:
    awaited = sorted(record.awaited, key=lambda each: each.counted.fields.role not in ("primary", "co_primary"))
    shown = awaited[:HYPOTHESES_A_TRIAL]
    return RunningTrial(record, list(map(_prospect, shown)), len(awaited) - len(shown))


def _prospect(hypothesis: HypothesisView) -> Prospect:
    claim = hypothesis.claim
    if claim is None:
        return Prospect(hypothesis, None, "no_sizes")
    reason = why_unscorable(claim, hypothesis.timing)
    return Prospect(hypothesis, None if reason else planned_forecast(claim), reason)
