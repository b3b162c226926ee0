"""One claim and one finding in, one assessment out: what the data say, what to believe, what to decide."""

from collections.abc import Sequence

from calculations.assessment import METHOD_VERSION, Assessment, Caveat, Data, Exact, Missing
from calculations.caveats import caveat
from calculations.errors import InvalidInput
from calculations.inference import bounds, decisions
from calculations.inference.evidence import Evidence, evidence_from, has_unknown_null
from calculations.inference.exact import exact_posterior
from calculations.inference.figures import Case, Figures, figures_of
from calculations.inference.likelihoods import likelihood_of
from calculations.inference.stacking import stacked_figures
from calculations.inputs.claim import Claim
from calculations.inputs.finding import Finding
from calculations.inputs.pvalues import PValue
from calculations.numerics import normal
from calculations.numerics.mixtures import prob_above

CONFLICT_BELOW = 0.05
_CLOSE_CALL = 1e-9  # of a probability to its threshold: far more than arrays and floats differ by


def assess(claim: Claim, finding: Finding, *, sizes_se: float | None = None) -> Assessment:
    """Raises InvalidInput if the two cannot be read together, as with a directional claim and a bare p-value.

    `sizes_se` scales past trials' sizes in place of the result's own standard error, as a pool needs.
    """
    assessment, case = _read(claim, finding, sizes_se)
    _complete(assessment, case, figures_of(case))
    return assessment


def assess_many(pairs: Sequence[tuple[Claim, Finding]]) -> list[Assessment | InvalidInput]:
    """What `assess` gives for each pair, to within rounding. A refusal is returned in its place, not raised."""
    answers: list[Assessment | InvalidInput] = []
    assessments, cases = [], []
    for claim, finding in pairs:
        try:
            assessment, case = _read(claim, finding)
        except InvalidInput as refusal:
            answers.append(refusal)
        else:
            answers.append(assessment)
            assessments.append(assessment)
            cases.append(case)
    for assessment, case, figures in zip(assessments, cases, stacked_figures(cases), strict=True):
        if figures is None or _is_close_call(case.claim, figures["exact"]):
            figures = figures_of(case)
        _complete(assessment, case, figures)
    return answers


def _read(claim: Claim, finding: Finding, sizes_se: float | None = None) -> tuple[Assessment, Case]:
    """An assessment that has only what the data say, and what its figures will come from."""
    caveats: list[Caveat] = []
    evidence = evidence_from(claim, finding, caveats)
    assessment = _blank(claim, _data(finding, evidence), caveats)
    likelihood = likelihood_of(claim, evidence)
    assessment["missing"] = missing = _missing(claim, evidence, has_likelihood=likelihood is not None)
    counted = evidence.estimate if evidence.estimate and evidence.estimate.has_exact_test else None
    return assessment, Case(
        claim,
        evidence.p,
        # An exact p-value does not say how large the likelihood ratio is, and so gives no ceiling.
        counted.statistic if counted else evidence.statistic,
        evidence.observed == "opposite",
        None if missing else likelihood,
        evidence.estimate,
        finding.information,
        counted is not None,
        sizes_se,
    )


def _is_close_call(claim: Claim, exact: Exact) -> bool:
    """Whether the last digit could settle the verdict. It must not: `verify` assesses each result alone."""
    if not claim.costs:
        return False
    act_above = decisions.threshold(*claim.costs)
    chances = decisions.deciding_chance(exact)[0], exact["within_margin_if_flat"]
    return any(chance is not None and abs(chance - act_above) < _CLOSE_CALL for chance in chances)


def _complete(assessment: Assessment, case: Case, figures: Figures) -> None:
    assessment.update(figures)  # type: ignore[typeddict-item]
    has_bound = assessment["log_bayes_factor_bound"] is not None
    if case.is_opposite:
        assessment["grade"] = "none"
    elif case.p and has_bound:
        assessment["grade"] = bounds.grade(case.p.log, exceeded=case.p.relation == ">")
    if exact := assessment["exact"]:
        _judge(assessment, case.claim, exact)
        if case.claim.costs and not case.estimate and _verdict_hangs_on_rounding(assessment, case):
            assessment["warnings"].append(caveat("rounding_could_change_verdict"))
        is_exact = exact["sizes"] in ("effect_prior", "flat")
        assessment["kind"] = "exact" if is_exact else "bound" if has_bound else "open_bound"
    if case.is_opposite and assessment["missing"] != "prior":
        assessment["kind"] = "opposite"


def unreadable(claim: Claim, reason: str) -> Assessment:
    """In place of a refusal, for a stored result that must still be shown."""
    assessment = _blank(claim, _data(Finding(), Evidence(None, None)), [caveat("unreadable", reason=reason)])
    assessment["missing"] = "estimate"
    return assessment


def _missing(claim: Claim, evidence: Evidence, *, has_likelihood: bool) -> Missing | None:
    if claim.design == "superiority" and claim.prior is None and not claim.effect_prior:
        return "prior"
    if evidence.estimate:
        return None
    if claim.design != "superiority" or claim.prior is None or has_unknown_null(claim):
        return "estimate"
    return None if has_likelihood else "p"


def _verdict_hangs_on_rounding(assessment: Assessment, case: Case) -> bool:
    """Whether a p-value that stands alone would give another verdict at either end of what rounds to it."""
    claim, p, decision = case.claim, case.p, assessment["decision"]
    if not (claim.costs and decision and p and p.relation == "=" and p.log_low < p.log_high):
        return False
    for end in (p.log_low, p.log_high):
        evidence = Evidence(None, assessment["data"]["observed"], PValue.exactly(end), statistic=case.statistic)
        if likelihood := likelihood_of(claim, evidence):
            exact = exact_posterior(claim, likelihood, information=case.information)
            if decisions.decide(assessment | {"exact": exact}, exact, claim.costs)["verdict"] != decision["verdict"]:
                return True
    return False


def _judge(assessment: Assessment, claim: Claim, exact: Exact) -> None:
    caveats = assessment["warnings"]
    if exact["sizes"] == "past_trials" and (claim.effect_prior or claim.planned_effect is not None):
        caveats.append(caveat("effect_prior_unused"))
    if exact["sizes"] == "flat" and claim.prior is not None:
        caveats.append(caveat("point_prior_unused"))
    is_typed = exact["sizes"] == "effect_prior" and not claim.is_carried
    if is_typed and claim.is_truncated and prob_above(claim.signed_effect_prior, 0) < 0.45:
        caveats.append(caveat("effect_prior_against"))
    if (conflict := exact["conflict_p"]) is not None and conflict < CONFLICT_BELOW:
        sign = "<" if conflict < 1e-4 else "≤" if claim.is_truncated else "="
        caveats.append(caveat("prior_data_conflict", relation=sign, p=f"{max(conflict, 1e-4):.2g}"))

    event = exact["event"]
    if event is None:
        if claim.costs:
            caveats.append(caveat("nothing_to_decide"))
        return
    probability, relation = decisions.deciding_chance(exact)
    if probability is not None and relation != ">=":
        assessment["break_even_cost_ratio"]["exact"] = probability / (1 - probability)
    if claim.costs:
        assessment["decision"] = decision = decisions.decide(assessment, exact, claim.costs)
        others = [chances[event] for chances in (exact["spread_halved"], exact["spread_doubled"]) if chances]
        if len({chance > decision["threshold"] for chance in (probability, *others) if chance is not None}) > 1:
            caveats.append(caveat("spread_could_change_verdict"))


def _data(finding: Finding, evidence: Evidence) -> Data:
    p, statistic, from_arms = evidence.p, finding.statistic, evidence.from_arms
    interval = from_arms.ci if from_arms else finding.ci
    return {
        "p_printed": finding.p_printed,
        "sides": finding.sides,
        "multiplicity_adjusted": finding.multiplicity_adjusted,
        "discrete": finding.discrete,
        "p": _p_as_float(p, evidence.p_source == "reported") if p else None,
        "log_p": p.log if p else None,
        "p_relation": p.relation if p else None,
        "p_source": evidence.p_source,
        "estimate": from_arms.estimate if from_arms else finding.estimate,
        "measure_from_arms": from_arms.measure if from_arms else None,
        "ci": list(interval) if interval else None,
        "ci_level": 0.95 if from_arms else finding.ci_level,
        "se": evidence.estimate.se if evidence.estimate else None,
        "statistic": {"kind": statistic.kind, "value": statistic.value, "df": list(statistic.df)}
        if statistic
        else None,
        "observed": evidence.observed,
        "arms": finding.arms.summary() if finding.arms else None,
        "information": finding.information,
    }


def _p_as_float(p: PValue, reported: bool) -> float | None:
    value = normal.exp_or_none(p.log)
    # exp(ln 0.05) is 0.05000000000000001, which nobody reported.
    return float(f"{value:.13g}") if value and reported else value


def _blank(claim: Claim, data: Data, caveats: list[Caveat]) -> Assessment:
    return {
        "method_version": METHOD_VERSION,
        "kind": "not_assessable",
        "missing": None,
        "design": claim.design,
        "direction": claim.direction,
        "scale": claim.scale,
        "margin": claim.margin_limits,
        "worthwhile": claim.worthwhile_effect,
        "benchmark": claim.benchmark,
        "planned_effect": claim.on_predicted_side(claim.planned_effect),
        "prior": claim.prior if claim.design == "superiority" else None,
        "chosen_unblinded": claim.chosen_unblinded,
        "data": data,
        "bayes_factor_bound": None,
        "log_bayes_factor_bound": None,
        "bayes_factor_ceiling": None,
        "log_bayes_factor_ceiling": None,
        "posterior_at_most": None,
        "posterior_ceiling": None,
        "false_positive_at_least": None,
        "bound_at_limit": None,
        "rounding_range": None,
        "grade": None,
        "bounds": None,
        "prior_needed": None,
        "exact": None,
        "break_even_cost_ratio": {"bound": None, "ceiling": None, "exact": None},
        "decision": None,
        "pooling": None,
        "warnings": caveats,
    }
