"""The planner: everything that a prior, a design and two costs say about a trial before it starts."""

import math
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from calculations.errors import invalid
from calculations.inference.arrays import p_needed
from calculations.inference.decisions import threshold
from calculations.inputs.claim import Claim
from calculations.numerics.mixtures import LogMixture
from calculations.planning import designs
from calculations.planning.counts import CountedTest
from calculations.planning.designs import PredictiveValues
from calculations.planning.outlook import JustPassing, chance_of_success, just_passing, success_at_power
from calculations.planning.power import Rule
from calculations.planning.setting import Setting, read_setting
from calculations.planning.trial import Outcome, Patients, Trial

CURVE_POINTS = 60

SizeUnit = Literal["patients", "events"]


class Option(TypedDict):
    """One way to run the trial."""

    size_per_arm: int  # analysed, or half of all events; with unequal arms, the control arm's
    events: int | None  # for a hazard ratio, in all
    analysed: Patients | None  # these two are None for a hazard ratio with no `control_risk`
    enrolled: Patients | None  # allowing for drop-out
    cut_off: float  # claim the effect if z is above this
    events_to_pass: int | None  # a single arm passes with at least this many, or at most if lower is predicted
    alpha_one_sided: float
    beta: float
    power: float
    assurance: float | None  # with an effect prior; beside a point prior, a false hypothesis is taken as no effect
    error_loss: float | None  # with a point prior and costs: the expected cost of the two errors
    total_loss: float | None  # and with a cost per patient: that, plus the trial


class Sizing(TypedDict):
    unit: SizeUnit
    outcome: Outcome
    effect: float  # as given, or from the two risks; with its sign
    treated_risk: float | None
    control_risk: float | None
    allocation: float | None  # None for a single arm
    drop_out: float
    standardised_effect: float  # from no effect, the margin or the benchmark
    conventional: Option  # at the given α, with the given size or else the size that gives the power
    t_test: Option | None  # the same for means with an unknown SD, up to 10,000 an arm; `cut_off` is then of t
    best_cut_off: Option | None  # the conventional size, with the α and β that cost least
    best_size: Option | None  # the size that costs least too; None also if `no_trial_is_best`
    no_trial_is_best: bool
    search_was_capped: bool  # a size above a million an arm, or 20,000 for a single arm, might cost less
    loss_without_trial: float | None
    loss_curve: list[list[float]] | None  # [size, total loss at the best cut-off], from no trial upwards


class Plan(TypedDict):
    prior: float | None
    alpha_of_claim: float  # the chance of making the claim if there is no effect
    power: float  # at the given size, if there is one
    predictive_values: PredictiveValues | None
    target: float
    p_needed: float | None  # the largest two-sided p whose bound could reach the target; 1 if the prior is there
    threshold: float | None
    p_needed_to_act: float | None  # the same for the threshold
    # Under the whole prior: the predicted effect, none and the opposite. False positives count as successes.
    chance_of_success: float | None  # None without a prior, and for non-inferiority without an effect prior
    at_alpha: JustPassing | None  # None for superiority without a prior
    sizing: Sizing | None


def plan(fields: Mapping[str, Any]) -> Plan:
    """Reads a hypothesis's fields and those of its trial, which docs/methods.md lists."""
    setting = read_setting(fields)
    claim, prior, trial = setting.claim, setting.claim.prior, setting.trial
    alpha = setting.alpha if claim.direction == "either" else setting.alpha_one_sided
    power, sizing = setting.power, None
    if trial:
        size, rule = _conventional(setting, trial)
        sizing = _sizing(setting, trial, size, rule)
        success = chance_of_success(claim, trial, size, rule)
        if setting.size:
            power = rule.power
            # Counts are whole, so an exact test spends less α than it may.
            alpha = alpha if rule.events_to_pass is None else rule.alpha
    else:
        success = success_at_power(claim, power)
    act_above = threshold(*claim.costs) if claim.costs else None
    bounded_prior = prior if claim.design == "superiority" else None
    return {
        "prior": prior,
        "alpha_of_claim": alpha,
        "power": power,
        "predictive_values": designs.predictive_values(prior, alpha, power) if prior else None,
        "target": setting.target,
        "p_needed": p_needed(bounded_prior, setting.target) if bounded_prior else None,
        "threshold": act_above,
        "p_needed_to_act": p_needed(bounded_prior, act_above) if bounded_prior and act_above else None,
        "chance_of_success": success,
        "at_alpha": just_passing(setting, power),
        "sizing": sizing,
    }


def _conventional(setting: Setting, trial: Trial) -> tuple[int, Rule]:
    size = setting.size or trial.test.size_for(setting.alpha_one_sided, setting.power)
    if size is None:
        message = f"One arm would need over {trial.test.largest_search:,} patients to tell this from the benchmark."
        raise invalid("/effect", message, "out_of_range")
    rule = trial.test.at_alpha(size, setting.alpha_one_sided)
    if not rule.alpha:
        raise invalid("/size_per_arm", "With so few patients no result could pass at this α.", "out_of_range")
    return size, rule


def _sizing(setting: Setting, trial: Trial, size: int, rule: Rule) -> Sizing:
    prior, costs = setting.claim.prior, setting.claim.costs
    sizing: Sizing = {
        "unit": "events" if trial.outcome == "hazard ratio" else "patients",
        "outcome": trial.outcome,
        "effect": trial.effect,
        "treated_risk": trial.treated_risk,
        "control_risk": trial.control_risk,
        "allocation": trial.allocation or None,
        "drop_out": trial.drop_out,
        "standardised_effect": trial.standardised_effect,
        "conventional": _option(setting, trial, size, rule),
        "t_test": _as_t_test(setting, trial),
        "best_cut_off": None,
        "best_size": None,
        "no_trial_is_best": False,
        "search_was_capped": False,
        "loss_without_trial": None,
        "loss_curve": None,
    }
    if not (prior and costs):
        return sizing

    def cheapest(size: int) -> Rule:
        return trial.test.cheapest(size, designs.log_stakes(prior, costs))

    def best_at(size: int) -> Option:
        return _option(setting, trial, size, cheapest(size))

    sizing["best_cut_off"] = best_at(size)
    sizing["loss_without_trial"] = without_trial = designs.loss_without_trial(prior, costs)
    if setting.cost_per_patient:
        best, sizing["search_was_capped"] = designs.best_size(prior, costs, trial, setting.cost_per_patient)
        sizing["best_size"] = best_at(best) if best else None
        sizing["no_trial_is_best"] = not best
        reach = 2 * max(size, best)
        sizes = sorted({math.ceil(reach * step / CURVE_POINTS) for step in range(1, CURVE_POINTS + 1)} | {best or size})
        losses = ([n, _losses(setting, trial, n, cheapest(n))[1] or 0] for n in sizes)
        sizing["loss_curve"] = [[0, without_trial], *losses]
    return sizing


def _as_t_test(setting: Setting, trial: Trial) -> Option | None:
    test = trial.t_test
    if test is None or not (size := setting.size or test.size_for(setting.alpha_one_sided, setting.power)):
        return None
    rule = test.at_alpha(size, setting.alpha_one_sided)
    return _option(setting, trial, size, rule) if rule else None


def _losses(setting: Setting, trial: Trial, size: int, rule: Rule) -> tuple[float | None, float | None]:
    """The expected cost of error, alone and with the trial's cost."""
    claim, cost = setting.claim, setting.cost_per_patient
    if not (claim.prior and claim.costs):
        return None, None
    loss = designs.error_loss(claim.prior, claim.costs, rule.alpha, rule.beta)
    return loss, loss + cost * trial.paid_for(float(size)) if cost else None


def _option(setting: Setting, trial: Trial, size: int, rule: Rule) -> Option:
    claim, (error_loss, total_loss) = setting.claim, _losses(setting, trial, size, rule)
    return {
        "size_per_arm": size,
        "events": trial.events(size),
        "analysed": trial.patients(size, enrolled=False),
        "enrolled": trial.patients(size, enrolled=True),
        "cut_off": rule.cut_off,
        "events_to_pass": rule.events_to_pass,
        "alpha_one_sided": rule.alpha,
        "beta": rule.beta,
        "power": rule.power,
        "assurance": _assurance(claim, trial, size, rule) if claim.effect_prior else None,
        "error_loss": error_loss,
        "total_loss": total_loss,
    }


def _assurance(claim: Claim, trial: Trial, size: int, rule: Rule) -> float:
    if not rule.reach:
        return rule.alpha
    if counted := CountedTest.of(claim, trial, size, rule):
        real, floor = claim.prior or 1, 0.0 if claim.is_truncated else -math.inf
        if_real = counted.mean_power(LogMixture.of(claim.signed_effect_prior), floor)
        return min(1.0, real * if_real + (1 - real) * counted.power(0.0))
    se = trial.distance / rule.reach
    return designs.assurance(claim, se, rule.cut_off - (claim.margin_size or 0) / se)
