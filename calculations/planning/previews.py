"""What a prior implies before any result, and the curves that charts are drawn from."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypedDict

from calculations.assessment import Assessment, Chances
from calculations.errors import InvalidInput, invalid
from calculations.inference import bounds
from calculations.inference.assessing import assess
from calculations.inference.beliefs import Belief, natural_quantiles, past_sizes, sizes_of
from calculations.inference.combining import usable_estimate
from calculations.inference.exact import final_se, update
from calculations.inference.likelihoods import from_estimate
from calculations.inputs.claim import Claim
from calculations.inputs.finding import Finding
from calculations.inputs.pvalues import parse_p
from calculations.inputs.statistic import critical_value
from calculations.numerics import normal

USUAL_POWER = 0.8


def design_se(claim: Claim) -> float | None:
    """The standard error at which the planned effect has the planned power. A margin plans for no difference."""
    power, distance = claim.power or USUAL_POWER, claim.margin_size or claim.planned_size
    # Equivalence can fail at either end.
    z_of_power = -normal.quantile((1 - power) / 2) if claim.design == "equivalence" else normal.quantile(power)
    drift = claim.critical_z + z_of_power
    return distance / drift if distance and drift > 0.1 else None


def preview_outcomes(claim: Claim, p_values: Sequence[float]) -> list[Assessment]:
    """What each exact two-sided p would give if the data point the predicted way. Empty without a point prior."""
    if claim.prior is None or claim.design != "superiority":
        return []
    if se := design_se(claim):
        with suppress(InvalidInput):  # a design whose results would not fit on its scale
            return [assess(claim, _result_at(claim, p, se)) for p in p_values]
    point = replace(claim, effect_prior=None, planned_effect=None, benchmark=None)
    outcomes = [assess(point, Finding.from_fields({"p": p, "observed": "as_predicted"})) for p in p_values]
    return [outcome | {"benchmark": claim.benchmark, "worthwhile": claim.worthwhile_effect} for outcome in outcomes]


def interval_around(claim: Claim, effect: float, se: float) -> tuple[float, float]:
    """The 95% interval, on the natural scale, of an estimate this far from the null towards the predicted side."""
    reach = critical_value(0.95) * se
    low, high = sorted(claim.natural(effect + end) for end in (-reach, reach))
    return low, high


def _result_at(claim: Claim, p: float, se: float) -> Finding:
    effect = normal.z_from_log_p(parse_p(p).log) * se
    fields = {"estimate": claim.natural(effect), "ci": interval_around(claim, effect, se)}
    # Against a benchmark, p is always derived from the interval.
    return Finding.from_fields(fields | {"p": p} if claim.benchmark is None else fields)


class Implications(Chances):
    # On the natural scale. With a point prior they suppose that the hypothesis is true.
    median: float
    interval: list[float]  # central 90%, as the usual 5th and 95th percentiles are


def prior_implies(claim: Claim) -> Implications:
    """The chances of the predicted, a worthwhile and the opposite effect, from an effect prior or a planned effect."""
    belief = prior_belief(claim)
    median, interval = natural_quantiles(claim, belief.real.sizes, 0.05, belief.real.low)
    return {**belief.chances(), "median": median, "interval": interval}


def bound_curve(log_bayes_factor: float, points: int = 61) -> list[tuple[float, float]]:
    """(prior, posterior) from corner to corner, spaced evenly along the curve so that a sharp knee stays smooth."""
    inverse = math.exp(-min(abs(log_bayes_factor), 30))
    curve = [(0.0, 0.0)]
    for index in range(1, points - 1):
        # Solves prior + posterior = total, a quadratic in the prior.
        total = 2 * index / (points - 1)
        linear = 1 + inverse - total * (1 - inverse)
        root = math.sqrt(linear**2 + 4 * (1 - inverse) * total * inverse)
        low = 2 * total * inverse / (linear + root) if linear > 0 else (root - linear) / (2 * (1 - inverse))
        prior = low if log_bayes_factor >= 0 else total - low
        curve.append((prior, bounds.update(prior, log_bayes_factor) if 0 < prior < 1 else total - prior))
    return [*curve, (1.0, 1.0)]


class Curve(TypedDict):
    density: list[float]  # per unit of the analysis scale; the area is 1 less the point masses
    lumps: list[list[float]]  # point masses, as [effect on the natural scale, probability]; no effect comes first


class Densities(TypedDict):
    effects: list[float]  # rising, on the natural scale; draw a ratio on a logarithmic axis
    prior: Curve
    posterior: Curve | None


def effect_densities(claim: Claim, finding: Finding | None = None, points: int = 40) -> Densities:
    """With `points` across each curve's own range, so that a narrow one is drawn as well as a wide one."""
    if finding:
        _check_has_sizes(claim)
        likelihood = from_estimate(claim, usable_estimate(finding, claim))
        updated = update(claim, likelihood, final_se(likelihood, finding.information))
        beliefs = [belief for belief in (updated.before, updated.after) if belief]
        ranges = [[likelihood.estimate - 3.1 * likelihood.se, likelihood.estimate + 3.1 * likelihood.se]]
    else:
        beliefs, ranges = [prior_belief(claim)], []

    # Past trials' sizes have very long tails, which would squeeze everything else into a corner.
    tail = 0.001 if claim.effect_prior else 0.02
    ranges += [belief.real.sizes.quantiles((tail, 1 - tail), belief.real.low) for belief in beliefs]
    if beliefs[0].opposite:
        ranges.append([-max(high for _, high in ranges) / 2, 0.0])
    grid = {0.0} | {low + (high - low) * step / points for low, high in ranges for step in range(points + 1)}
    if beliefs[0].opposite:
        grid.add(-1e-9 * (max(grid) - min(grid)))  # the other side of the step at no effect
    largest = {"ratio": normal.LARGEST_LOG, "proportion": 30}.get(claim.scale or "", math.inf)
    signed = sorted((x for x in grid if abs(claim.centre + claim.sign * x) < largest), reverse=claim.sign < 0)

    curves = [_curve(belief, signed) for belief in beliefs]
    return {
        "effects": [claim.natural(effect) for effect in signed],
        "prior": curves[0],
        "posterior": curves[1] if finding else None,
    }


def _check_has_sizes(claim: Claim) -> None:
    if not (claim.effect_prior or (claim.planned_size and claim.prior)):
        raise invalid("/effect_prior", "This needs an effect prior, or a prior with a planned effect.", "missing")


def prior_belief(claim: Claim) -> Belief:
    """Before any result, past trials' sizes are scaled by the design's standard error, or a guess at it."""
    _check_has_sizes(claim)
    typical = claim.planned_size or max(math.hypot(mean, sd) for _, mean, sd in claim.signed_effect_prior) or 1.0
    past = past_sizes(design_se(claim) or typical / (critical_value(0.95) + normal.quantile(USUAL_POWER)))
    return Belief.before(claim, sizes_of(claim, past)[1] or past, past)


def _curve(belief: Belief, effects: list[float]) -> Curve:
    claim, real = belief.claim, belief.real

    def density(effect: float) -> float:
        state = belief.opposite if belief.opposite and effect < 0 else real
        return state.probability * math.exp(min(state.sizes.log_density(effect) - state.log_mass, 200))

    lumps = [] if belief.no_effect is None else [[claim.null, belief.no_effect]]
    lumps += [
        [claim.natural(effect), real.probability * math.exp(min(0.0, log_weight - real.log_mass))]
        for effect, log_weight in real.sizes.lumps
        if effect > real.low
    ]
    return {"density": [density(effect) for effect in effects], "lumps": lumps}
