"""The maths of the registry, without Django. docs/methods.md says what each number may be taken to mean."""

from calculations.arrays import bayes_factor_bound, p_needed, posterior_bound, posterior_ceiling, prior_needed
from calculations.assessing import assess
from calculations.assessment import METHOD_VERSION, Assessment
from calculations.bounds import BOUND_CLASSES
from calculations.claim import Claim
from calculations.combining import assess_pooled, carry_forward, heterogeneity, joint_bound, pool_findings
from calculations.decisions import regrets, threshold
from calculations.elicitation import fit_quantiles, pool_effect_priors, pool_priors
from calculations.errors import InvalidInput
from calculations.finding import Finding
from calculations.lessons import coin_experiment, diagnostic_test, goodman_row
from calculations.planning import plan
from calculations.previews import bound_curve, effect_densities, prior_implies, rehearse
from calculations.pvalues import parse_p

__all__ = [
    "BOUND_CLASSES",
    "METHOD_VERSION",
    "Assessment",
    "Claim",
    "Finding",
    "InvalidInput",
    "assess",
    "assess_pooled",
    "bayes_factor_bound",
    "bound_curve",
    "carry_forward",
    "coin_experiment",
    "diagnostic_test",
    "effect_densities",
    "fit_quantiles",
    "goodman_row",
    "heterogeneity",
    "joint_bound",
    "p_needed",
    "parse_p",
    "plan",
    "pool_effect_priors",
    "pool_findings",
    "pool_priors",
    "posterior_bound",
    "posterior_ceiling",
    "prior_implies",
    "prior_needed",
    "regrets",
    "rehearse",
    "threshold",
]
