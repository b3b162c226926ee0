"""Which chart an assessment gets, with what on it, and its caption."""

from collections.abc import Sequence

from calculations import Assessment, Claim, Finding, effect_densities
from calculations.assessment import Data, Scale
from calculations.numerics import normal
from calculations.numerics.scales import to_analysis, to_natural
from registry.records.sealed_values import PooledTrial
from reports import charts
from reports.blocks import Block, Details, Figure
from reports.charts import Chart, Estimate, Rule
from reports.wording import numbers
from reports.wording.outcomes import limited, name_of
from reports.wording.terms import Voice, capitalised, listed


def _axis_title(measure: str | None, scale: str | None) -> str:
    if scale == "proportion":
        return capitalised(measure or scale)
    return capitalised(measure or f"{scale or 'effect'}, treated against control")


def folded(name: str, chart: Chart | None) -> list[Block]:
    """A chart that a page offers and the PDF leaves out."""
    return [Details(f"Chart: {chart.title.lower()}", [Figure(name, chart)])] if chart else []


def tick_text(claim: Claim, value: float) -> str:
    return numbers.stated_percent(value) if claim.scale == "proportion" else numbers.stated_number(value)


def references(claim: Claim) -> list[Rule]:
    """What an estimate is read against. The first is no effect, or the benchmark."""
    if claim.benchmark is None:
        rules = [Rule(to_natural(0, claim.scale), "No effect", "ink", "solid")]
    else:
        rules = [Rule(claim.benchmark, f"Benchmark {tick_text(claim, claim.benchmark)}", "ink", "solid")]
    for limit in claim.margin_limits or ():
        if limit is not None:
            rules.append(Rule(limit, f"Margin {tick_text(claim, limit)}", "contrast"))
    if claim.worthwhile_size and (worthwhile := claim.worthwhile_effect) is not None:
        rules.append(Rule(worthwhile, f"Worthwhile {tick_text(claim, worthwhile)}", "muted", "dotted"))
    return rules


def estimate_row(label: str, data: Data | PooledTrial, scale: Scale | None, *, counts: bool = True) -> Estimate | None:
    """A result's row in a forest plot. A standard error is drawn as its 95% interval."""
    if (estimate := data["estimate"]) is None:
        return None
    if data["ci"]:
        return Estimate(label, estimate, (data["ci"][0], data["ci"][1]), counts)
    if not data["se"]:
        return Estimate(label, estimate, None, counts)
    reach = normal.quantile(0.975) * data["se"]
    centre, reach = to_analysis(estimate, scale), reach if scale == "difference" else min(reach, 500)
    return Estimate(label, estimate, (to_natural(centre - reach, scale), to_natural(centre + reach, scale)), counts)


def estimates(claim: Claim, rows: Sequence[Estimate | None], measure: str | None) -> Chart | None:
    if not (drawn := [row for row in rows if row]) or claim.scale is None:
        return None
    has_interval = any(row.interval for row in drawn)
    description = (
        "The dot is the estimate and the line its confidence interval." if has_interval else "No interval was given."
    )
    return charts.estimate_chart(
        drawn,
        measure=_axis_title(measure, claim.scale),
        is_ratio=claim.scale == "ratio",
        direction=claim.direction if claim.design == "superiority" else "either",
        rules=references(claim),
        description=description
        + (" A hollow dot is not the one read below." if any(not row.counts for row in drawn) else ""),
    )


def prior_curve(assessment: Assessment) -> Chart | None:
    """The probability against every prior. There is none without a point prior."""
    if not (exact := assessment["exact"]) or exact["log_bayes_factor"] is None:
        return None
    return charts.prior_curve_chart(
        prior=assessment["prior"],
        bound=assessment["log_bayes_factor_bound"],
        exact=exact["log_bayes_factor"],
        exact_label="Whole result" + {"=": "", ">=": ", at least", "<=": ", at most"}[exact["relation"]],
        description="The dot marks this prior.",
    )


def threshold(assessment: Assessment, voice: Voice) -> Chart | None:
    decision, exact = assessment["decision"], assessment["exact"]
    if not (decision and exact and exact["event"]) or decision["probability"] is None:
        return None
    name, figure = name_of(assessment, exact["event"], voice), limited(decision["probability"], decision["relation"])
    return charts.threshold_chart(
        threshold=decision["threshold"],
        before=exact["before"] and exact["before"][exact["event"]],
        after=decision["probability"],
        description=f"The probability of {name} (solid) is {figure}. The hollow dot is the prior.",
    )


def densities(claim: Claim, finding: Finding | None, measure: str | None) -> Chart | None:
    """The effect prior and, given an estimate, its posterior. Point masses go in the caption."""
    if not any(component.sd for component in claim.effect_prior or ()):
        return None
    curves = effect_densities(claim, finding, points=28)
    prior, posterior = curves["prior"], curves["posterior"]
    if not any(prior["density"]):
        return None
    description = "Higher means more plausible."
    if prior["lumps"]:
        places = listed([numbers.number(effect) for effect, _ in prior["lumps"][:4]])
        places = "no effect" if claim.prior is not None and len(prior["lumps"]) == 1 else places
        shares = [numbers.percent(sum(share for _, share in one["lumps"])) for one in (prior, posterior) if one]
        amount = f"{shares[0]} before and {shares[1]} after" if posterior else shares[0]
        description += (
            f" Not drawn: the belief on exactly {places}{' and more' if len(prior['lumps']) > 4 else ''}, {amount}."
        )
    return charts.density_chart(
        curves["effects"],
        prior["density"],
        posterior["density"] if posterior else None,
        measure=_axis_title(measure, claim.scale),
        is_ratio=claim.scale == "ratio",
        rules=references(claim),
        description=description,
    )
