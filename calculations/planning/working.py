"""The working behind a prior: a base rate to start from, and earlier trials, each discounted. See docs/methods.md."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, TypedDict

from calculations.assessment import Caveat, ComponentFields
from calculations.errors import InvalidInput, Problem, invalid
from calculations.inference.beliefs import natural_quantiles
from calculations.inference.combining import carried_from, random_effects, usable_estimate
from calculations.inputs.claim import LEAST_OPPOSITE_SHARE, MOST_OPPOSITE_SHARE, Claim
from calculations.inputs.estimates import Estimate
from calculations.inputs.fields import Reader
from calculations.inputs.finding import Finding
from calculations.inputs.measures import usual_name
from calculations.inputs.units import unit_caveats
from calculations.numerics.mixtures import LogMixture
from calculations.planning.outlook import success_at_power
from calculations.planning.previews import USUAL_POWER, design_se

MOST_EARLIER_TRIALS = 10
LEAST_WEIGHT = 0.01
# Other trials, in other patients, cannot make anyone surer than this.
LEAST_SUGGESTED, MOST_SUGGESTED = 1e-6, 0.99
_MOST_FROM_A_RATE = 0.95
# What the working is meant to give, and so must not start from.
_BELIEFS = dict.fromkeys(("prior", "effect_prior", "opposite_share", "links", "consequences"))


class Worth(TypedDict):
    """What the earlier trials count for, after their discounts and any disagreement between them."""

    patients: float | None  # if each trial's number is known
    events: float | None  # of a survival trial with equal arms; only for a ratio that may be of hazards or rates
    share_of_trial: float | None  # of the planned trial's information; needs a planned effect or a margin


class UnitsDoubt(Caveat):
    """An earlier trial whose numbers look a hundred times off."""

    trial: int  # its place in the working, from 0


class Suggestion(TypedDict):
    """`prior`, `opposite_share` and `effect_prior` are rounded, and ready to be a hypothesis's fields."""

    start: float | None  # before the earlier trials; None, like `prior`, for non-inferiority and equivalence
    prior: float | None
    # These are None without an earlier trial.
    opposite_share: float | None
    effect_prior: list[ComponentFields] | None
    median: float | None  # on the natural scale; beside a `prior`, supposing the hypothesis true
    interval: list[float] | None  # central 90%
    tau: float | None  # the standard deviation between the trials, on the analysis scale
    worth: Worth | None
    trials_disagree: bool  # all point one way, but differ so much that together they are weaker than any one
    warnings: list[UnitsDoubt]


class _Earlier(NamedTuple):
    estimate: Estimate
    weight: float
    patients: float | None
    doubts: list[Caveat]

    @property
    def variance(self) -> float:
        """Raising a normal likelihood to a power divides its variance by it (Ibrahim and Chen's power prior)."""
        return self.estimate.normal_se**2 / self.weight


@cache
def _success_if_false_and_if_true() -> tuple[float, float]:
    # The chance of success is linear in the prior, so two points give the line.
    low, high = (success_at_power(Claim(prior=prior, direction="higher"), USUAL_POWER) or 0 for prior in (0.25, 0.75))
    return (3 * low - high) / 2, (3 * high - low) / 2


def prior_matching(rate: float) -> float | None:
    """The prior under which a usual trial (80% power, two-sided 0.05) succeeds this often. None if there is none."""
    if_false, if_true = _success_if_false_and_if_true()
    prior = round((rate - if_false) / (if_true - if_false), 2)
    return prior if 0 < prior <= _MOST_FROM_A_RATE else None


def suggest_prior(fields: Mapping[str, Any]) -> Suggestion:
    """From a hypothesis's fields and its `working`. Whatever prior the hypothesis has already plays no part."""
    claim = Claim.from_fields({**fields, **_BELIEFS})
    start, trials = _read_working(claim, fields.get("working"))
    suggestion: Suggestion = {
        "start": start,
        "prior": start,
        "opposite_share": None,
        "effect_prior": None,
        "median": None,
        "interval": None,
        "tau": None,
        "worth": None,
        "trials_disagree": False,
        "warnings": [{**doubt, "trial": index} for index, each in enumerate(trials) for doubt in each.doubts],
    }
    if not trials:
        return suggestion

    value, se, tau = random_effects([(each.estimate.value, each.variance) for each in trials])
    se = math.hypot(se, tau)  # the new trial's effect differs from their mean as theirs do
    # Past trials' sizes keep the scale of the trials as they were run, so that a discount only weakens the evidence.
    sizes_se = min(each.estimate.se for each in trials)
    try:
        carried = carried_from(replace(claim, prior=start), Estimate(value, se), sizes_se, least_kept=0.5)
        effect_prior = _rounded(carried["effect_prior"])
        prior = carried["prior"] and _stated(carried["prior"])
        after = Claim.from_fields({**fields, **_BELIEFS, "prior": prior, "effect_prior": effect_prior})
    except InvalidInput:
        message = "These results are too imprecise, or too extreme, to give a prior. Check their scale."
        raise invalid("/working/trials", message, "out_of_range") from None
    floor = 0.0 if after.is_truncated else -math.inf
    median, interval = natural_quantiles(after, LogMixture.of(after.signed_effect_prior), 0.05, floor)
    share = carried["opposite_share"]
    return suggestion | {
        "prior": prior,
        "opposite_share": share and round(min(max(share, LEAST_OPPOSITE_SHARE), MOST_OPPOSITE_SHARE), 2),
        "effect_prior": effect_prior,
        "median": median,
        "interval": interval,
        "tau": tau,
        "worth": _worth(claim, trials, se),
        "trials_disagree": tau > 0 and _is_weaker_than_each(claim, trials, value, se),
    }


def _is_weaker_than_each(claim: Claim, trials: Sequence[_Earlier], value: float, se: float) -> bool:
    side, margin = math.copysign(1, value) if claim.direction == "either" else claim.sign, claim.margin_size or 0
    weakest = min((side * each.estimate.value + margin) / math.sqrt(each.variance) for each in trials)
    return claim.design != "equivalence" and 0 < (side * value + margin) / se < weakest


def _stated(prior: float) -> float:
    return min(max(float(f"{prior:.2g}"), LEAST_SUGGESTED), MOST_SUGGESTED)


def _rounded(components: Sequence[ComponentFields]) -> list[ComponentFields]:
    """These will be sealed, and read by people."""
    kept = [each for each in components if each["weight"] >= 5e-4]
    rounded: list[ComponentFields] = []
    for each in kept:
        decimals = 3 - math.floor(math.log10(each["sd"]))
        mean, sd = (round(number, decimals) + 0.0 for number in (each["mean"], each["sd"]))
        rounded.append({"weight": round(each["weight"], 3) or 0.001, "mean": mean, "sd": sd})
    heaviest = max(rounded, key=lambda each: each["weight"])
    heaviest["weight"] = round(heaviest["weight"] + 1 - sum(each["weight"] for each in rounded), 3)
    return rounded


def _worth(claim: Claim, trials: Sequence[_Earlier], se: float) -> Worth:
    left_by_disagreement = 1 / (se**2 * sum(1 / each.variance for each in trials))
    patients = left_by_disagreement * sum(each.weight * (each.patients or 0) for each in trials)
    may_be_of_hazards = claim.scale == "ratio" and usual_name(claim.measure) in ("", "hazard ratio", "rate ratio")
    planned = design_se(claim)
    return {
        "patients": patients if all(each.patients for each in trials) else None,
        # Schoenfeld: the variance of a log hazard ratio is 4 / events.
        "events": 4 / se**2 if may_be_of_hazards and not any(each.estimate.arms for each in trials) else None,
        "share_of_trial": planned and (planned / se) ** 2,
    }


def _read_working(claim: Claim, value: object) -> tuple[float | None, list[_Earlier]]:
    read = Reader()
    working = read.mapping(value, "/working", "The working") or {}
    items = read.items(working.get("trials"), "/working/trials", "The earlier trials") or ()
    if len(items) > MOST_EARLIER_TRIALS:
        read.fault("/working/trials", f"Give at most {MOST_EARLIER_TRIALS} trials, or their meta-analysis.", "too_long")
    elif items and claim.scale is None:
        read.fault("/scale", "Say whether the earlier trials’ effects are ratios or differences.", "missing")
    read.finish()
    start = _read_start(read, claim, working, has_trials=bool(items))
    trials = [_read_trial(read, claim, item, f"/working/trials/{index}") for index, item in enumerate(items)]
    read.finish()
    return start, [trial for trial in trials if trial]


def _read_start(read: Reader, claim: Claim, working: Mapping[str, Any], *, has_trials: bool) -> float | None:
    start = read.probability(working.get("start"), "/working/start", "The starting probability")
    base_rate = read.mapping(working.get("base_rate"), "/working/base_rate", "The base rate") or {}
    rate = read.probability(base_rate.get("rate"), "/working/base_rate/rate", "The base rate")
    if read.problems:
        return None
    if claim.design != "superiority":
        if start or rate:
            message = "Non-inferiority and equivalence take no single probability. Give only the earlier trials."
            read.fault("/working/start" if start else "/working/base_rate", message, "inconsistent")
        elif not has_trials:
            read.fault("/working/trials", "Give at least one earlier trial.", "missing")
        return None
    if start is None and rate is None:
        read.fault("/working/start", "Choose a base rate to start from, or give a starting probability.", "missing")
    elif start is None and rate and (start := prior_matching(rate)) is None:
        message = f"No prior makes a usual trial succeed {rate:.0%} of the time. Give a starting probability."
        read.fault("/working/start", message, "missing")
    return start


def _read_trial(read: Reader, claim: Claim, item: object, pointer: str) -> _Earlier | None:
    fields = read.mapping(item or {}, pointer, "An earlier trial")
    if fields is None:
        return None
    weight = read.required(fields.get("weight"), f"{pointer}/weight", "The weight")
    if weight is not None and not LEAST_WEIGHT <= weight <= 1:
        read.fault(f"{pointer}/weight", "A trial’s weight is from 0.01 to 1 (1% to 100%).", "out_of_range")
    patients = read.positive(fields.get("patients"), f"{pointer}/patients", "The number of patients")
    if fields.get("arms") is None and fields.get("ci") is None:
        at = "estimate" if fields.get("estimate") is None else "ci"
        read.fault(f"{pointer}/{at}", "Give the estimate with its interval, or the counts.", "missing")
        return None
    try:
        finding = Finding.from_fields({name: fields.get(name) for name in ("estimate", "ci", "ci_level", "arms")})
        estimate = usable_estimate(finding, claim)
    except InvalidInput as error:
        read.problems += [Problem(pointer + each.pointer, each.message, each.code) for each in error.problems]
        return None
    counted = sum(arm.n for arm in finding.arms.counts) if finding.arms else None
    return _Earlier(estimate, weight or 1, counted or patients, unit_caveats(claim, finding))
