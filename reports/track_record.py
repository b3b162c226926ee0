"""What is said of a track record, for its pages and the API alike."""

from calculations.planning.previews import USUAL_POWER
from calculations.scoring.calibration import FEWEST_HYPOTHESES, FEWEST_TRIALS, Bin, Calibration
from registry.track_record.reading import Prospect, RunningTrial, TrackRecord
from reports.blocks import Block, Box, Cell, Column, Details, Facts, Figure, Table, Text
from reports.charts import calibration_chart
from reports.wording import numbers

ABOUT_RIGHT = 0.1  # a wider interval does not show that forecasts were right

_UNSCORED = {
    "hindsight": "with a prior chosen after the results could be seen",
    "no_sizes": "with no planned effect or effect prior",
    "too_little_reported": "with too little of the result to score",
    "damaged": "in a record that differs from its log",
}
_UNREPORTED = {"not_yet_due": "not yet due", "overdue": "overdue", "abandoned": "retired or withdrawn without a result"}


def _hypotheses(count: int) -> str:
    return numbers.count(count, "hypothesis", "hypotheses")


def _expected(scores: Calibration) -> str:
    return f"{scores['expected_successes']:,.1f}"


def sentence(record: TrackRecord) -> str:
    scores = record.calibration
    if not scores["reported"]:
        return "There are too few results to tell whether these priors come true: none has been scored."
    seen = (
        f"{scores['successes']:,} of {_hypotheses(scores['reported'])} succeeded, against {_expected(scores)} expected"
    )
    match scores["reading"]:
        case "too_few":
            needed = f"it takes {FEWEST_HYPOTHESES} from at least {FEWEST_TRIALS} trials"
            return f"There are too few results to tell whether these priors come true: {seen}, and {needed}."
        case "optimistic" | "pessimistic":
            return f"These priors have been {scores['reading']}: {seen}."
        case "consistent":
            assert scores["gap_interval"]
            if max(map(abs, scores["gap_interval"])) > ABOUT_RIGHT:
                return f"These priors fit the results so far, though more are needed to rule out a bias: {seen}."
            return f"On the whole, these priors have been about right: {seen}."


def warnings(record: TrackRecord) -> list[str]:
    """What changes how the sentence must be read."""
    lines, scored = [], record.calibration["reported"]
    if record.from_examples:
        share = "All the" if record.from_examples == scored else f"{record.from_examples:,} of the {scored:,}"
        lines.append(f"{share} scores are from simulated or made-up examples, and say nothing of real trials.")
    silent = record.unreported["overdue"] + record.unreported["abandoned"]
    if scored and silent:
        lines.append(
            f"No result was given for {_hypotheses(silent)}, now overdue, retired or withdrawn. Failures go "
            f"unreported more often than successes. Counting silence as failure, {record.calibration['successes']:,} "
            f"of {scored + silent:,} succeeded."
        )
    if scored and (vague := record.unscored["too_little_reported"]):
        lines.append(f"Too little was reported to score {_hypotheses(vague)}, which may flatter this record.")
    return lines


def blocks(record: TrackRecord) -> list[Block]:
    scores, lines = record.calibration, warnings(record)
    said: list[Block] = [Text(sentence(record), "lead"), *([Box(lines)] if lines else [])]
    facts = Facts(
        [
            *(_figures(scores) if scores["reported"] else ()),
            ("Not scored", _breakdown(record.unscored, _UNSCORED)),
            ("Unreported", _breakdown(record.unreported, _UNREPORTED)),
        ]
    )
    meaning = Text(
        "A hypothesis succeeds when its p-value is below its α, on the predicted side. We do not adjust for "
        "multiplicity or interim looks. Its forecast is the chance of success under the sealed prior. That is usually "
        "lower than the prior, since a trial can miss a real effect.",
        "note",
    )
    if not scores["reported"]:
        return [*said, facts, meaning]
    figure = Figure("", calibration_chart(scores["bins"]), [facts, meaning])
    return [*said, figure, Details("The plot’s figures", [_bins_table(scores["bins"])])]


def _figures(scores: Calibration) -> list[tuple[str, str]]:
    successes = f"{scores['successes']:,} seen, {_expected(scores)} expected"
    rows = [("Scored", f"{_hypotheses(scores['reported'])} in {numbers.count(scores['trials'], 'trial')}")]
    rows.append(("Successes", successes))
    if scores["gap_interval"] and scores["gap"] is not None:
        gap, low, high = map(numbers.per_hundred, (scores["gap"], *scores["gap_interval"]))
        rows.append(("Difference", f"{gap} per 100 hypotheses (95% interval {low} to {high})"))
    reference = f"Always forecasting the overall rate would score {scores['brier_reference']:.3f}"
    return [*rows, ("Brier score", f"{scores['brier']:.3f}, where lower is better. {reference}")]


def _breakdown(counts: dict[str, int], words: dict[str, str]) -> str:
    parts = [f"{count:,} {words[reason]}" for reason, count in counts.items() if count]
    return f"{sum(counts.values()):,}: {'; '.join(parts)}" if len(parts) > 1 else "".join(parts) or "None"


def _bins_table(bins: list[Bin]) -> Table:
    titles = ("Forecasts", "Mean forecast", "Succeeded", "Share (95% interval)")
    rows = [
        [
            Cell(f"{each['low']:.0%} to {each['high']:.0%}"),
            Cell(numbers.chance(each["forecast"])),
            Cell(f"{each['successes']:,} of {each['count']:,}"),
            Cell("{} ({} to {})".format(*map(numbers.share, (each["observed"], *each["interval"])))),
        ]
        for each in bins
    ]
    return Table("", [Column(title, 25) for title in titles], rows)


def prospects_table(trial: RunningTrial) -> Table:
    rows = [
        [
            Cell(prospect.hypothesis.statement, lead=prospect.hypothesis.key),
            Cell(numbers.stated_percent(prior) if (prior := prospect.hypothesis.prior) else "On the effect"),
            _chance(prospect),
        ]
        for prospect in trial.prospects
    ]
    return Table("", [Column("Hypothesis", 60), Column("Prior", 15), Column("Chance of success", 25)], rows)


def _chance(prospect: Prospect) -> Cell:
    if prospect.chance is not None:
        # Without the power, a lower prior beside a higher chance would look like a mistake.
        sealed = prospect.hypothesis.counted.fields.power
        power = f"{'With' if sealed else 'Assuming'} {numbers.stated_percent(sealed or USUAL_POWER)} power"
        return Cell(numbers.chance(prospect.chance), power)
    if prospect.unscorable == "hindsight":
        return Cell("No forecast", "The prior was chosen after the results could be seen")
    if prospect.unscorable:
        return Cell("No forecast", "It needs a planned effect or an effect prior")
    return Cell("No forecast yet", "The record does not give the trial’s size. It can be scored once it reports")
