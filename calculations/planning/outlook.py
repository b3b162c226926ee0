"""What the whole prior foresees for a planned trial: its chance of success, and what only just passing would show."""

from dataclasses import replace
from typing import TypedDict

from calculations.assessment import Assessment, Sizes, Verdict
from calculations.errors import InvalidInput
from calculations.inference.assessing import assess
from calculations.inference.beliefs import Belief, past_sizes, sizes_of
from calculations.inputs.claim import Claim
from calculations.inputs.finding import Finding
from calculations.numerics import normal
from calculations.planning.counts import CountedTest
from calculations.planning.power import Rule
from calculations.planning.previews import interval_around, preview_outcomes
from calculations.planning.setting import Setting
from calculations.planning.trial import Trial


class JustPassing(TypedDict):
    """A result on the predicted side whose p-value is α."""

    p: float  # two-sided; for non-inferiority, against the margin
    probability: float  # of the predicted effect, or of one within the margin, from the whole result
    sizes: Sizes  # whose sizes of effect that rests on
    posterior_at_most: float | None  # Ruberg's bound: the most that the p-value alone raises a point prior to
    verdict: Verdict | None  # with costs


def stated_power(power: float) -> float:
    """As a protocol would give it: to three digits of its distance from 0 or 1, and never 1."""
    if power < 0.5:
        return float(f"{power:.3g}")
    return round(1 - float(f"{max(1 - power, 1e-12):.3g}"), 15)


def chance_of_success(claim: Claim, trial: Trial, size: int, rule: Rule) -> float | None:
    if not rule.reach:
        return None
    claim = replace(claim, planned_effect=trial.effect, alpha=rule.alpha, alpha_sides=1)
    se = trial.distance / rule.reach
    if (belief := _belief_at(claim, se)) and (counted := CountedTest.of(claim, trial, size, rule)):
        return counted.success(belief)
    return belief.success(se) if belief else None


def success_at_power(claim: Claim, power: float) -> float | None:
    """The power says how many standard errors away the planned effect is, and a point prior needs no more."""
    reach = claim.critical_z + normal.quantile(power)
    return success_at(replace(claim, scale="difference", benchmark=None, planned_effect=reach), 1.0)


def success_at(claim: Claim, se: float) -> float | None:
    belief = _belief_at(claim, se)
    return belief.success(se) if belief else None


def _belief_at(claim: Claim, se: float) -> Belief | None:
    if not (se and (claim.prior or claim.effect_prior)):
        return None
    past = past_sizes(se)
    _, sizes = sizes_of(claim, past)
    return Belief.before(claim, sizes, past) if sizes else None


def just_passing(setting: Setting, power: float) -> JustPassing | None:
    """Worked out as for a draft with the same figures, so that the two agree."""
    claim, trial, p = replace(setting.claim, power=stated_power(power)), setting.trial, 2 * setting.alpha_one_sided
    if claim.design != "superiority":
        claim = replace(claim, prior=None)
    elif trial:
        claim = replace(claim, planned_effect=trial.effect)
    assessment: Assessment | None
    if claim.prior:
        [assessment] = preview_outcomes(claim, [p])
    elif trial and (claim.effect_prior or claim.margin):
        assessment = _at_cut_off(claim, trial.distance)
    else:
        return None
    exact, decision = assessment and assessment["exact"], assessment and assessment["decision"]
    probability = exact and (exact["within_margin"] or exact["as_predicted"])
    if not (assessment and exact and probability):
        return None
    return {
        "p": p,
        "probability": probability,
        "sizes": exact["sizes"],
        "posterior_at_most": assessment["posterior_at_most"],
        "verdict": decision["verdict"] if decision else None,
    }


def _at_cut_off(claim: Claim, distance: float) -> Assessment | None:
    assert claim.power
    se = distance / max(0.1, claim.critical_z + normal.quantile(claim.power))
    effect = claim.critical_z * se - (claim.margin_size or 0.0)
    ends = interval_around(claim, effect, se)
    try:
        return assess(claim, Finding.from_fields({"estimate": claim.natural(effect), "ci": ends}))
    except InvalidInput:
        return None  # a design whose results would not fit on its scale
