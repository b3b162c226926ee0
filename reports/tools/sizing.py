"""The planner's sizes: the trial that gives the power, and the one that costs least."""

from calculations import Claim
from calculations.planning.planner import Option, Sizing
from calculations.planning.power import BinomialTest, ZTest
from calculations.planning.trial import Patients, null_name
from reports import charts
from reports.blocks import Block, Cell, Column, Table, Text, illustrated
from reports.charts import Axis, Mark, Series
from reports.presenter.previews import costs_before
from reports.wording import numbers

_SCORE_TEST = (
    "Sizes are for the score test of Farrington and Manning, which against no effect is the χ² test without a "
    "continuity correction. The power is by its usual normal formula, which can be a few points off with few events."
)
_TESTS = {
    "mean": "The z-test takes the standard deviation as known.",
    "hazard ratio": "Events are by Schoenfeld’s formula for the log-rank test, which gives too few for ratios far "
    "from 1.",
    "risk ratio": _SCORE_TEST,
    "odds ratio": _SCORE_TEST,
    "risk difference": _SCORE_TEST,
    "proportion": "Sizes are for the exact binomial test. Counts are whole, so it spends less than its α, and a "
    "slightly larger trial can have less power.",
}
_COSTS = "The costs suppose either {} or the planned effect. A regulator may fix α whatever the costs."


def recommended(sizing: Sizing) -> Option:
    """Means are analysed by a t-test, which needs a patient or two more than a z-test."""
    return sizing["t_test"] or sizing["conventional"]


def size_in_brief(option: Option) -> str:
    """ "508 events", "2,966 patients"."""
    if option["events"]:
        return numbers.count(option["events"], "event")
    assert option["enrolled"]
    return numbers.count(option["enrolled"]["total"], "patient")


def size_text(option: Option) -> str:
    """The whole size, as a protocol would give it."""
    analysed, enrolled = option["analysed"], option["enrolled"]
    events = f"{option['events']:,} events in all" if option["events"] else ""
    if not (analysed and enrolled):
        return events
    patients = _arms(enrolled)
    if enrolled != analysed:
        patients += f", to leave {analysed['total']:,} in all after drop-out"
    return f"{events}, from {patients}" if events else patients


def _arms(patients: Patients) -> str:
    treated, control = patients["treated"], patients["control"]
    if control is None:
        return f"{numbers.count(treated, 'patient')} in one arm"
    if treated == control:
        return f"{numbers.count(treated, 'patient')} an arm"
    return f"{numbers.count(treated, 'patient')} on treatment and {control:,} on control"


def terms(option: Option) -> str:
    return f"a one-sided α of {_alpha(option)} and {numbers.percent(option['power'])} power"


def _alpha(option: Option) -> str:
    alpha = option["alpha_one_sided"]
    if alpha > 0.99:
        return "over 0.99"
    return numbers.number(alpha, 2 if alpha < 1e-4 else 3) if alpha >= 1e-300 else "next to nothing"


def _effect_text(effect: float, sizing: Sizing) -> str:
    """ "a hazard ratio of 0.75", "a rate of 40%"."""
    match outcome := sizing["outcome"]:
        case "proportion":
            return f"a rate of {numbers.stated_percent(effect)}"
        case "risk difference" | "mean" if not effect:
            return "no difference"
        case "risk difference":
            return f"a difference of {numbers.number(100 * effect)} percentage points"
        case "mean":
            return f"an effect of {numbers.number(effect)}"
    return f"{'an' if outcome == 'odds ratio' else 'a'} {outcome} of {numbers.number(effect)}"


def _aim(claim: Claim, sizing: Sizing) -> str:
    planned = _effect_text(sizing["effect"], sizing)
    if (control := sizing["control_risk"]) and (treated := sizing["treated_risk"]):
        planned += (
            f" ({numbers.stated_percent(treated)} with treatment, {numbers.stated_percent(control)} with control)"
        )
    null = next((limit for limit in claim.margin_limits or [claim.benchmark] if limit is not None), None)
    if null is None:
        return f"The trial is planned to find {planned}."
    return f"The trial is planned to rule out {_effect_text(null, sizing)}, supposing {planned}."


def sizing_blocks(claim: Claim, sizing: Sizing) -> list[Block]:
    usual, best_cut_off, best_size = recommended(sizing), sizing["best_cut_off"], sizing["best_size"]
    design = "As a t-test it" if sizing["t_test"] else "It"
    sentences = [_aim(claim, sizing), f"{design} has {size_text(usual)}, with {terms(usual)}."]
    if usual["events_to_pass"] is not None:
        sentences.append(f"It passes if {_count_to_pass(claim, usual)} have the outcome.")
    if sizing["t_test"]:
        z_test = sizing["conventional"]
        power = numbers.percent(z_test["power"])
        sentences.append(f"The figures below are for a z-test, with {size_text(z_test)} and {power} power.")
    blocks: list[Block] = [Text(" ".join(sentences), "lead")]
    method = Text(_TESTS[sizing["outcome"]], "note")
    if not best_cut_off:
        return [*blocks, method]

    sentences = [f"At that size, the errors cost least with {terms(best_cut_off)}."]
    if best_size:
        sentences.append(f"Counting the trial’s own cost, the best has {size_text(best_size)}.")
    elif sizing["no_trial_is_best"]:
        sentences.append("Counting the trial’s own cost, it is cheapest to decide now, on the prior alone.")
    beside: list[Block] = [Text(" ".join(sentences)), costs_before(claim)]
    if sizing["search_was_capped"]:
        largest = (ZTest if sizing["allocation"] else BinomialTest).largest_search
        beside.append(Text(f"The search stopped at {largest:,} an arm. A larger trial may cost less.", "warning"))
    caution = Text(f"{method.text} {_COSTS.format(null_name(claim))}", "note")
    return [*blocks, *illustrated("", _loss_chart(sizing), beside), _options_table(claim, sizing), caution]


def _count_to_pass(claim: Claim, option: Option) -> str:
    limit = "at most" if claim.direction == "lower" else "at least"
    return f"{limit} {option['events_to_pass']:,} of {option['size_per_arm']:,}"


def _options_table(claim: Claim, sizing: Sizing) -> Table:
    named = {"Conventional": sizing["conventional"], "Best α": sizing["best_cut_off"], "Best size": sizing["best_size"]}
    options = {name: _described(claim, option) for name, option in named.items() if option}
    return Table(
        f"With no trial, the expected cost of error is {numbers.number(sizing['loss_without_trial'] or 0)}",
        [Column("Design", 34), *(Column(name, 22) for name in options)],
        [[Cell(row), *(Cell(option[row]) for option in options.values())] for row in options["Conventional"]],
    )


def _described(claim: Claim, option: Option) -> dict[str, str]:
    described = {}
    if option["events"]:
        described["Events in all"] = f"{option['events']:,}"
    if option["enrolled"]:
        described["Patients to enrol"] = f"{option['enrolled']['total']:,}"
    if (count := option["events_to_pass"]) is None:
        described["Pass if z is above"] = numbers.number(option["cut_off"])
    else:
        described["Pass with"] = _count_to_pass(claim, option) if 0 <= count <= option["size_per_arm"] else "no count"
    described["One-sided α"] = _alpha(option)
    described["Power, 1 − β"] = numbers.percent(option["power"])
    described["Expected cost of error"] = numbers.number(option["error_loss"] or 0)
    if option["total_loss"] is not None:
        described["With the trial’s cost"] = numbers.number(option["total_loss"])
    return described


def _loss_chart(sizing: Sizing) -> charts.Chart | None:
    if not sizing["loss_curve"]:
        return None
    arms = 1 + (sizing["allocation"] or 0)
    points = [(arms * size, loss) for size, loss in sizing["loss_curve"]]
    usual = sizing["conventional"]
    marks = [
        Mark(*min(points, key=lambda point: point[1]), "Least", "accent"),
        Mark(arms * usual["size_per_arm"], usual["total_loss"] or 0, "Conventional", "contrast"),
    ]
    return charts.line_chart(
        title="Expected cost at each size",
        description="The two errors and the trial together. The line has the best α at each size.",
        x=Axis("Events in all" if sizing["unit"] == "events" else "Patients analysed, in all", 0, points[-1][0]),
        y=Axis("Expected cost", 0, 1.1 * max(marks[1].y, *(loss for _, loss in points))),
        series=[Series("", points)],
        marks=marks,
    )
