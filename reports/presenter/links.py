"""The same question in other trials: what was linked, and the reading of all their estimates together."""

from calculations import Claim
from registry.inputs.base import Fields
from registry.record import Hypothesis, Result
from reports import figures
from reports.blocks import Block, Cell, Column, Heading, Table, Text, illustrated
from reports.presenter.terms import assessment_of, excerpt, measure_of, voice_of
from reports.wording import Voice, result_text, summary

_USES = {
    "pool": "Pooled with this trial",
    "carry_forward": "Its posterior is this prior",
    "guide": "A guide to the prior only",
}


def _name(link: Fields) -> str:
    return (
        f"{link['hypothesis']} of record {link['trial']}"
        if link["trial"]
        else f"{link['hypothesis']} of another record"
    )


def linked_trials(hypothesis: Hypothesis) -> list[Block]:
    pins, result = hypothesis.counted.pins or [], hypothesis.result
    combined = (result and result.combined) or {"trials": [], "left_out": [], "assessment": None}
    if not pins:
        return []
    rows = [_row(pin, _USES[pin["use"]], "as linked") for pin in pins]
    rows += [_row(trial, "Its result was pooled", "of that result") for trial in combined["trials"]]
    columns = [Column("Linked hypothesis", 40), Column("Use", 22), Column("Pinned by leaf hash", 38)]
    blocks: list[Block] = [Heading("Linked trials"), Table("", columns, rows)]
    if result and hypothesis.claim and combined["assessment"]:
        blocks += _pooled(hypothesis, hypothesis.claim, result, combined)
    left_out = [f"{_name(link)} was left out of the pool: {link['because']}." for link in combined["left_out"]]
    return blocks + [Text(" ".join(left_out), "note")] * bool(left_out)


def _row(link: Fields, use: str, pinned: str) -> list[Cell]:
    pin = Cell(note=f"{link['leaf_hash']} ({pinned})") if link["leaf_hash"] else Cell("Withheld")
    return [Cell(_name(link), excerpt(link["title"] or "", 160)), Cell(use), pin]


def _pooled(hypothesis: Hypothesis, claim: Claim, result: Result, combined: Fields) -> list[Block]:
    pooled, voice = combined["assessment"], voice_of(hypothesis)
    if pooled["chosen_unblinded"]:
        voice = Voice(voice.concerns, "retrospective")
    rows = [
        *(
            figures.estimate_row(trial["trial"] or f"Linked trial {n}", trial, claim.scale, counts=False)
            for n, trial in enumerate(combined["trials"], 1)
        ),
        figures.estimate_row("This trial", assessment_of(result)["data"], claim.scale, counts=False),
        figures.estimate_row("Pooled", pooled["data"], claim.scale),
    ]
    chart = figures.estimates(claim, rows, measure_of(hypothesis.counted.fields))
    if chart:
        chart.title, chart.description = "The trials and their pooled estimate", "Each trial is counted once."
    opening = (
        f"Pooled, the {len(combined['trials']) + 1} trials give {result_text(pooled['data'])}. This is read once, under "
        f"the earliest prior, that of {_name(combined['prior_from'])}."
    )
    return illustrated("pooled", chart, [Text(opening), Text(summary(pooled, voice.concerns, voice.timing))])
