"""What a hypothesis implies before it is sealed: its chance of success, and the result that it would take to act."""

import math
from dataclasses import replace
from typing import TypedDict

from calculations.assessment import Assessment, Event
from calculations.errors import InvalidInput
from calculations.inference.assessing import assess
from calculations.inference.bounds import TARGET
from calculations.inference.decisions import threshold
from calculations.inputs.claim import Claim
from calculations.inputs.finding import Finding
from calculations.numerics import normal
from calculations.planning.outlook import success_at, success_at_power
from calculations.planning.previews import USUAL_POWER, design_se, interval_around, prior_belief

_FARTHEST_Z = 12.0
_Z_PRECISION = 5e-4


class Needed(TypedDict):
    """The weakest result that passes the threshold, and that the data themselves support."""

    estimate: float | None  # on the natural scale; None without a planned effect or a margin
    p: float | None  # two-sided; None with a margin, or if the estimate need not be on the predicted side


class Foresight(TypedDict):
    power: float  # the hypothesis's, or else 0.8: with the planned effect or the margin, it sizes the trial
    chance_of_success: float | None  # None with no prior, or with an effect prior and nothing to size the trial by
    threshold: float  # from the costs, or else 0.95
    event: Event  # what must be that likely
    before: float | None  # its probability under the prior alone
    prior_alone_passes: bool
    needed: Needed | None  # None if no result would do, or if it cannot be known yet
    # The effect prior expects so different an effect that finding just the planned one would lower the probability.
    planned_effect_counts_against: bool


def threshold_for(claim: Claim) -> float:
    return threshold(*claim.costs) if claim.costs else TARGET


def event_of(claim: Claim) -> Event:
    return "within_margin" if claim.margin else "as_predicted" if claim.worthwhile is None else "worthwhile"


def chance_before(claim: Claim) -> float | None:
    """Of what a decision will rest on, under the prior alone."""
    event = event_of(claim)
    if claim.effect_prior or (claim.prior and claim.planned_size):
        return prior_belief(claim).chances()[event]
    return claim.prior if event == "as_predicted" else None


def prior_alone_passes(claim: Claim) -> bool:
    return (chance_before(claim) or 0) > threshold_for(claim)


def foresee(claim: Claim) -> Foresight:
    if claim.design != "superiority":
        claim = replace(claim, prior=None)
    se, power = design_se(claim), claim.power or USUAL_POWER
    success = success_at(claim, se) if se else None
    if not (se or claim.effect_prior) and claim.design == "superiority":
        success = success_at_power(claim, power)
    return {
        "power": power,
        "chance_of_success": success,
        "threshold": threshold_for(claim),
        "event": event_of(claim),
        "before": chance_before(claim),
        "prior_alone_passes": prior_alone_passes(claim),
        "needed": _needed(claim, se),
        "planned_effect_counts_against": planned_effect_counts_against(claim),
    }


def planned_effect_counts_against(claim: Claim) -> bool:
    se, size = design_se(claim), claim.planned_size
    if not (se and size and claim.prior and claim.effect_prior) or claim.direction == "either":
        return False
    try:
        exact = _assessed_at(claim, size, se)["exact"]
    except InvalidInput, OverflowError:
        return False  # a design whose results would not fit on its scale
    return exact is not None and (exact["as_predicted"] or 0) < claim.prior


def _assessed_at(claim: Claim, effect: float, se: float) -> Assessment:
    return assess(claim, Finding(estimate=claim.natural(effect), ci=interval_around(claim, effect, se)))


def _needed(claim: Claim, se: float | None) -> Needed | None:
    # These would need a limit on each side.
    if claim.design == "equivalence" or (claim.direction == "either" and claim.effect_prior):
        return None
    if se is None and (claim.effect_prior or claim.worthwhile is not None or claim.prior is None):
        return None
    judged = replace(claim, costs=claim.costs or (TARGET, 1 - TARGET), chosen_unblinded=False)
    if se is None:
        judged = replace(judged, benchmark=None, planned_effect=None, scale="difference")
    step, null = se or 1.0, -(claim.margin_size or 0.0)

    def acts(z: float) -> bool:
        decision = _assessed_at(judged, null + z * step, step)["decision"]
        return decision is not None and decision["verdict"] == "act"

    low, high = -_FARTHEST_Z if claim.margin else 0.0, _FARTHEST_Z
    try:
        while high - low > _Z_PRECISION:
            middle = (low + high) / 2
            low, high = (low, middle) if acts(middle) else (middle, high)
    except InvalidInput, OverflowError:
        return None  # a design whose results would not fit on its scale
    if high == _FARTHEST_Z:
        return None
    has_p = not claim.margin and low > 0
    return {
        "estimate": claim.natural(null + high * se) if se else None,
        "p": math.exp(normal.LN_2 + normal.log_cdf(-high)) if has_p else None,
    }
