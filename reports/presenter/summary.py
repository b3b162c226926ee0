"""Page one's figure, which is also its table: a row for each hypothesis, reported or not, as registered."""

from collections.abc import Sequence

from calculations import Assessment, Claim, threshold
from calculations.assessment import Data
from registry.records.record import HypothesisView, Record, ResultView
from reports import charts
from reports.blocks import Cell, Column, Table
from reports.charts import Axis, Chart
from reports.presenter import figures
from reports.presenter.amendments import other_priors
from reports.presenter.previews import USUAL_P, usual_outcome
from reports.presenter.terms import (
    excerpt,
    is_awaited,
    look_phrase,
    measure_of,
    prediction,
    tags_of,
    voice_of,
    why_unreported,
)
from reports.wording import Voice, estimate_text, numbers, verdict_label
from reports.wording.belief import bayes_factor, bound_figure
from reports.wording.data import measure_name, p_in_brief
from reports.wording.decision import why_undecided
from reports.wording.outcomes import Outcome, after, chance_of, leading_outcome, name_of, outcomes_of
from reports.wording.terms import capitalised

_FINDINGS = list(
    map(
        Column,
        ("Hypothesis", "Result", "Bayes factor", "Prior", "p-value alone", "Whole result", "Decision"),
        (19, 25, 8, 8, 9, 18, 13),
        strict=True,
    )
)
_PLAN = [
    Column("Hypothesis", 27),
    Column("Predicts", 21),
    Column("Prior", 8),
    Column(f"If p = {USUAL_P}:\np-value alone", 14),
    Column(f"If p = {USUAL_P}:\nwhole result", 19),
    Column("Threshold for acting", 11),
]


def summary_table(record: Record, hypotheses: Sequence[HypothesisView]) -> Table:
    if not any(one.result for one in record.hypotheses):
        rows = [_planned(record, one) for one in hypotheses]
        if any(is_awaited(record, one) for one in record.hypotheses):
            return Table("", _PLAN, rows)
        return Table("", _PLAN[:3], [row[:3] for row in rows])
    ratios = _shared_axis([one for one in hypotheses if one.counted.fields.scale == "ratio"])
    return Table("", _FINDINGS, [_finding(record, one, ratios) for one in hypotheses])


def _name(hypothesis: HypothesisView) -> Cell:
    return Cell(excerpt(hypothesis.statement, 130), " · ".join(tags_of(hypothesis)), hypothesis.key, key=hypothesis.key)


def _prior(hypothesis: HypothesisView) -> Cell:
    stated, claim = hypothesis.counted.fields.prior, hypothesis.claim
    notes = other_priors(hypothesis)
    if claim and stated and stated != hypothesis.prior:
        notes.insert(0, f"{'capped from' if hypothesis.prior else 'in place of'} {numbers.stated_percent(stated)}")
    if claim and claim.prior is not None:
        return Cell(numbers.stated_percent(claim.prior), "; ".join(notes))
    return Cell("On the effect" if claim and claim.effect_prior else "None", "; ".join(notes))


def _planned(record: Record, hypothesis: HypothesisView) -> list[Cell]:
    fields, claim = hypothesis.counted.fields, hypothesis.claim
    usual = usual_outcome(claim) if claim and fields.direction and is_awaited(record, hypothesis) else None
    return [
        _name(hypothesis),
        Cell(prediction(claim, excerpt(measure_of(fields) or "", 40)) if claim and fields.direction else "–"),
        _prior(hypothesis),
        Cell(bound_figure(usual) if usual else "–"),
        _whole_result(usual, voice_of(hypothesis)) if usual else Cell("–"),
        Cell(numbers.stated_percent(threshold(*claim.costs)) if claim and claim.costs else "No costs"),
    ]


def _finding(record: Record, hypothesis: HypothesisView, ratios: Axis | None) -> list[Cell]:
    result, claim, blank = hypothesis.result, hypothesis.claim, Cell("–")
    if result is None or claim is None:
        return [_name(hypothesis), Cell(why_unreported(record, hypothesis)), blank, _prior(hypothesis), *[blank] * 3]
    assessment = result.assessment
    exact = assessment["exact"]
    return [
        _name(hypothesis),
        _result(hypothesis, claim, result, ratios),
        Cell((exact and bayes_factor(exact)) or "–"),
        _prior(hypothesis),
        Cell(bound_figure(assessment) or "–"),
        _whole_result(assessment, voice_of(hypothesis)),
        _decision(hypothesis, assessment),
    ]


def _decision(hypothesis: HypothesisView, assessment: Assessment) -> Cell:
    if not (decision := assessment["decision"]):
        return Cell("–", "no costs given" if assessment["exact"] else "")
    if because := decision["undecided_because"]:
        return Cell(note=why_undecided(because), lead=verdict_label(assessment))
    action = excerpt((hypothesis.counted.fields.consequences or {}).get("action") or "", 45)
    notes = [action and f"on “{action}”", "so far" if hypothesis.result and hypothesis.result.look != "final" else ""]
    return Cell(note=", ".join(filter(None, notes)), lead=verdict_label(assessment))


def _shared_axis(hypotheses: Sequence[HypothesisView]) -> Axis | None:
    """Ratios share one axis, so that their rows read as one forest plot."""
    values = [value for one in hypotheses if one.claim and one.result for value in _reach(one.claim, one.result)]
    return Axis.around("", [*values, *(1 / value for value in values)], log=True, room=0.03) if values else None


def _reach(claim: Claim, result: ResultView) -> list[float]:
    row = figures.estimate_row("", result.assessment["data"], claim.scale)
    return [row.value, *(row.interval or ()), *(rule.value for rule in figures.references(claim))] if row else []


def _forest(claim: Claim, result: ResultView, ratios: Axis | None, voice: Voice) -> Chart | None:
    assessment = result.assessment
    if not (row := figures.estimate_row("", assessment["data"], claim.scale)):
        return None
    rules, values = figures.references(claim), _reach(claim, result)
    mirrored = [2 * rules[0].value - value for value in values] if claim.scale == "difference" else []
    axis = ratios if claim.scale == "ratio" and ratios else Axis.around("", values + mirrored)
    sides = ("", "")
    if claim.direction != "either" and claim.benchmark is None:
        predicted, opposite = name_of(assessment, "as_predicted", voice), name_of(assessment, "opposite", voice)
        sides = (predicted, opposite) if claim.direction == "lower" else (opposite, predicted)
    return charts.forest_strip(
        row,
        axis=axis,
        rules=[rule._replace(label=figures.tick_text(claim, rule.value)) for rule in rules],
        sides=sides,
        description=f"{estimate_text(assessment['data'])}, against {', '.join(rule.label.lower() for rule in rules)}.",
    )


def _counts(data: Data) -> str:
    arms = [arm for arm in (data["arms"]["treated"], data["arms"]["control"]) if arm] if data["arms"] else []
    return " against ".join(f"{arm['events']:,}/{arm['n']:,}" for arm in arms if arm["events"] is not None)


def _result(hypothesis: HypothesisView, claim: Claim, result: ResultView, ratios: Axis | None) -> Cell:
    data = result.assessment["data"]
    measure = excerpt(measure_name(data, measure_of(hypothesis.counted.fields), claim.scale), 40)
    estimate = estimate_text(data, with_level=False)
    notes = [
        p_in_brief(data) if estimate else "",
        look_phrase(result.look) if result.look != "final" else "",
        "corrected" if result.fields.supersedes else "",
    ]
    text = f"{capitalised(measure)} {estimate}" if estimate else p_in_brief(data)
    chart = _forest(claim, result, ratios, voice_of(hypothesis))
    return Cell(text, "\n".join(filter(None, [_counts(data), "; ".join(filter(None, notes))])), chart=chart)


def _whole_result(assessment: Assessment, voice: Voice) -> Cell:
    if not (exact := assessment["exact"]):
        return Cell("Cannot be assessed")
    leading, decision = leading_outcome(assessment, exact), assessment["decision"]
    # The bar is of the probability that the threshold applies to.
    drawn = exact["event"] if exact["event"] and exact[exact["event"]] is not None else leading
    others = [one for one in outcomes_of(assessment, exact) if one != leading and one in ("worthwhile", "opposite")]
    chart = charts.belief_strip(
        before=chance_of(exact["before"], drawn) if exact["before"] else None,
        after=chance_of(exact, drawn),
        threshold=decision["threshold"] if decision else None,
        description=f"The probability of {name_of(assessment, drawn, voice)}.",
    )
    # Where the opposite is the likelier, the eye must not land on the other figure.
    is_reversed = "opposite" in others and chance_of(exact, "opposite") > max(0.5, chance_of(exact, leading))
    first = "opposite" if is_reversed else leading
    lines = {
        one: f"{after(exact, one)} {_short_name(assessment, one, voice)}{' (bar)' if one == drawn != first else ''}"
        for one in (leading, *others)
    }
    lead = lines.pop(first)
    return Cell(note="\n".join(lines.values()), lead=lead, chart=chart)


def _short_name(assessment: Assessment, outcome: Outcome, voice: Voice) -> str:
    name = "worthwhile" if outcome == "worthwhile" else name_of(assessment, outcome, voice)
    # "42% a difference" would read as the size of one.
    return name if name in ("worthwhile", "benefit", "harm") else f"for {name}"
