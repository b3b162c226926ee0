"""Before any result: what a prior implies, and what each p-value would give."""

from calculations import Assessment, Claim, preview_outcomes, prior_implies, threshold
from reports.blocks import Block, Cell, Column, Table, Text, illustrated
from reports.presenter import figures
from reports.wording import numbers
from reports.wording.belief import bound_figure, headline
from reports.wording.decision import costs_sentence, verdict_label
from reports.wording.outcomes import Frame, before, name_with_limit, outcomes_of
from reports.wording.terms import Voice, capitalised

USUAL_P = 0.05
_PREVIEWED = (0.1, USUAL_P, 0.01, 0.001)


def usual_outcome(claim: Claim) -> Assessment | None:
    """What p = 0.05 in the predicted direction would give. None without a point prior."""
    return next(iter(preview_outcomes(claim, [USUAL_P])), None)


def rehearsal(claim: Claim, concerns: str | None = None) -> list[Block]:
    """What each p-value would give. A prior on the effect alone has no such table: see `describe_effect_prior`."""
    if not (outcomes := preview_outcomes(claim, _PREVIEWED)):
        return []
    voice, usual = Voice(concerns or "benefit"), outcomes[_PREVIEWED.index(USUAL_P)]
    rows = [
        [Cell(f"p = {p}"), Cell(bound_figure(one)), Cell(headline(one, voice).figure), Cell(verdict_label(one))]
        for p, one in zip(_PREVIEWED, outcomes, strict=True)
    ]
    titles = ("Two-sided p", "p-value alone", "Whole result", "Decision")[: 4 if claim.costs else 3]
    table = Table("", [Column(title, 100 // len(titles)) for title in titles], [row[: len(titles)] for row in rows])
    direction = "" if claim.direction == "either" else ", if the result goes the predicted way"
    if curve := figures.prior_curve(usual):
        curve.title = f"What p = {USUAL_P} would do to any prior"
    return illustrated("rehearsal", curve, [Text(f"The probability {headline(usual, voice).of}{direction}:"), table])


def costs_before(claim: Claim) -> Text:
    if not claim.costs:
        return Text("No costs were given for the two errors, so there will be no verdict.")
    return Text(costs_sentence(*claim.costs, threshold(*claim.costs)))


def effect_prior_text(claim: Claim, *, with_level: bool = False) -> str:
    """An effect prior by its median and central 90% range: "0.8 (0.6 to 1.08)"."""
    implied = prior_implies(claim)
    median, (low, high) = implied["median"], implied["interval"]
    if low == high:
        return f"exactly {numbers.number(median)}"
    level = "90% range " if with_level else ""
    return f"{numbers.number(median)} ({level}{numbers.number(low)} to {numbers.number(high)})"


def effect_prior_sentence(claim: Claim) -> str:
    mixture = claim.effect_prior or ()
    normals = [f"N({numbers.number(mean, 4)}, {numbers.number(sd, 4)}²)" for _, mean, sd in mixture]
    if len(mixture) > 3:
        formula = f"a mixture of {len(mixture)} normal distributions"
    elif len(mixture) > 1:
        formula = " + ".join(
            f"{numbers.number(one.weight)} × {text}" for one, text in zip(mixture, normals, strict=True)
        )
    else:
        formula = normals[0]
    formula += {"ratio": " on the log scale", "proportion": " on the logit scale"}.get(claim.scale or "", "")
    formula += ", truncated to the predicted side" if claim.is_truncated else ""
    summary = effect_prior_text(claim, with_level=True)
    opening = "The prior" if claim.prior is None else "If the hypothesis is true, the prior"
    return f"{opening} puts the effect at {summary}. It is {formula}."


def describe_effect_prior(claim: Claim, concerns: str | None = None, measure: str | None = None) -> list[Block]:
    """The prior on the effect as a chart, with the chances that it implies."""
    if not claim.effect_prior:
        return []
    voice, chances, frame = Voice(concerns or "benefit"), prior_implies(claim), frame_of(claim)
    rows = [
        [Cell(capitalised(name_with_limit(frame, outcome, voice))), Cell(before(frame, chances, outcome))]
        for outcome in outcomes_of(frame, chances)
    ]
    table = Table("", [Column("Probability of", 70), Column("Before any result", 30)], rows)
    return illustrated(
        "densities", figures.densities(claim, None, measure), [Text(effect_prior_sentence(claim)), table]
    )


def frame_of(claim: Claim) -> Frame:
    """The part of an assessment that a claim already settles."""
    return {
        "design": claim.design,
        "direction": claim.direction,
        "prior": claim.prior,
        "margin": claim.margin_limits,
        "worthwhile": claim.worthwhile_effect,
        "benchmark": claim.benchmark,
    }
