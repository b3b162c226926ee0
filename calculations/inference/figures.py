"""The numbers of an assessment: the bounds and the probabilities, for one result or for a column of like ones."""

from dataclasses import dataclass
from typing import Any

from calculations.inference import bounds
from calculations.inference.bounds import TARGET
from calculations.inference.exact import exact_posterior
from calculations.inference.likelihoods import Likelihood
from calculations.inputs.claim import Claim
from calculations.inputs.estimates import Estimate
from calculations.inputs.pvalues import PValue
from calculations.inputs.statistic import Statistic

Figures = dict[str, Any]  # some of an assessment's keys


@dataclass(slots=True)
class Case:
    """All that the numbers depend on. `stacking` must know each field that is read here."""

    claim: Claim
    p: PValue | None
    statistic: Statistic | None
    is_opposite: bool
    likelihood: Likelihood | None  # None where no probability follows
    estimate: Estimate | None
    information: float | None
    has_few_events: bool
    sizes_se: float | None = None


def figures_of(case: Case) -> Figures:
    claim, p, xp = case.claim, case.p, case.claim.xp
    figures: Figures = {}
    log_bound = None
    if case.is_opposite:
        # For any effect on the predicted side, data on the other side are less likely than under no effect.
        figures = _bounded(claim, log_bound := 0.0, 0.0)
    elif p and p.relation != "<":
        figures = _from_p(case, p, log_bound := bounds.log_sbb(p.log, xp))
    elif p and claim.prior is not None:
        figures["bound_at_limit"] = bounds.update(claim.prior, bounds.log_sbb(p.log, xp), xp)
    if case.likelihood:
        figures["exact"] = exact_posterior(
            claim,
            case.likelihood,
            estimate=case.estimate,
            log_bound=log_bound,
            information=case.information,
            sizes_se=case.sizes_se,
        )
    return figures


def _from_p(case: Case, p: PValue, log_bound: float) -> Figures:
    prior, xp = case.claim.prior, case.claim.xp
    log_ceiling = bounds.log_ceiling(p.log, case.statistic, xp)
    figures = _bounded(case.claim, log_bound, log_ceiling)
    figures["bounds"] = bounds.all_bounds(p.log, case.statistic, log_ceiling, xp, has_few_events=case.has_few_events)
    if prior is not None and p.relation == "=" and xp.any(p.log_low < p.log_high):
        ends = p.log_high, p.log_low
        figures["rounding_range"] = [bounds.update(prior, bounds.log_sbb(end, xp), xp) for end in ends]
    return figures


def _bounded(claim: Claim, log_bound: float, log_ceiling: float) -> Figures:
    prior, xp = claim.prior, claim.xp
    figures: Figures = {
        "log_bayes_factor_bound": log_bound,
        "bayes_factor_bound": xp.exp_or_none(log_bound),
        "log_bayes_factor_ceiling": log_ceiling,
        "bayes_factor_ceiling": xp.exp_or_none(log_ceiling),
        "prior_needed": {
            "target": TARGET,
            "bound": bounds.update(TARGET, -log_bound, xp),
            "ceiling": bounds.update(TARGET, -log_ceiling, xp),
        },
    }
    if prior is None:
        return figures
    log_odds = xp.logit(prior)
    figures["posterior_at_most"] = at_most = bounds.update(prior, log_bound, xp)
    figures["posterior_ceiling"] = xp.maximum(at_most, bounds.update(prior, log_ceiling, xp))
    figures["false_positive_at_least"] = xp.where(log_bound == 0.0, 1 - prior, xp.expit(-log_odds - log_bound))
    figures["break_even_cost_ratio"] = {
        "bound": xp.exp_or_none(log_odds + log_bound),
        "ceiling": xp.exp_or_none(log_odds + log_ceiling),
        "exact": None,
    }
    return figures
