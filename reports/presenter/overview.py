"""What stands alone on page one: the state of the record, the reading in plain words, and a row for each hypothesis."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from calculations import joint_bound
from registry.record import Hypothesis, Record
from reports import dates, numbers
from reports.blocks import Block, Cell, Column, Table, Text
from reports.presenter.amendments import amendment_effect
from reports.presenter.hypothesis import tags_of
from reports.presenter.terms import (
    assessment_of,
    belief_cell,
    excerpt,
    look_name,
    measure_of,
    prior_cell,
    voice_of,
    why_unreported,
)
from reports.rehearsal import can_rehearse, rehearsal_clause
from reports.wording import TIMING_MEANINGS, TIMINGS, brief, estimate_text, evidence, p_as_printed, verdict_label
from reports.wording.data import is_derived, p_as_used
from reports.wording.terms import ASSUMPTION, capitalised, listed

#: With more hypotheses than this, the reading counts them instead of taking each in turn.
MOST_READ_SINGLY = 5

_LABELS = {
    "example": "This is a worked example, not a real trial.",
    "illustrative": "The results are those of a real trial, but the priors are illustrative: they were chosen after "
    "the results were known, and not by the trial’s authors.",
}
_COLUMNS = [
    Column("Hypothesis", 30),
    Column("Prior", 12),
    Column("Estimate (95% CI)", 15),
    Column("p", 10),
    Column("Probability after the result", 18),
    Column("Reading", 15),
]


@dataclass(frozen=True)
class Overview:
    state: list[tuple[str, str]]
    notices: list[Block]
    reading: list[Block]
    table: Table
    footnotes: list[Block]


def overview(record: Record, hypotheses: Sequence[Hypothesis] | None = None) -> Overview:
    """`hypotheses` narrows the table to one page of rows. Everything else always speaks of the whole record."""
    shown = record.hypotheses if hypotheses is None else hypotheses
    return Overview(state(record), notices(record), reading(record), summary_table(record, shown), footnotes(record))


def reported_text(record: Record) -> str:
    return f"{record.reported_count:,} of {len(record.hypotheses):,} reported"


def state(record: Record) -> list[tuple[str, str]]:
    if record.sealed_at is None:
        return [("Sealed", "Not yet: this is a draft"), ("Hypotheses", f"{len(record.hypotheses):,}")]
    amendments = record.versions[1:]
    amended = f"{len(amendments):,}, the last on {dates.day(amendments[-1].event.at)}" if amendments else "None"
    timings = Counter(TIMINGS[hypothesis.timing or ""].lower() for hypothesis in record.hypotheses)
    timing = ", ".join(f"{n:,} {name}" for name, n in timings.items()) if len(timings) > 1 else capitalised(*timings)
    return [
        ("Sealed (recorded by the server)", dates.moment(record.sealed_at)),
        ("Amendments", amended),
        ("Timing of the priors", timing),
        ("Hypotheses", reported_text(record)),
    ]


def notices(record: Record) -> list[Block]:
    """What changes how everything else must be read."""
    said = [_LABELS[record.label]] if record.label else []
    if record.status == "draft":
        said.append("This is a draft. Nothing in it is sealed, and all of it may still change.")
    for kind, words in (("stopped", "The trial was stopped early"), ("withdrawn", "The authors withdrew this record")):
        for event in record.notices(kind):
            reason = excerpt((event.notice or {}).get("reason", ""), 200)
            said.append(f"{words} (recorded on {dates.day(event.at)}): “{reason}”")
    if closed := [event for event in record.events if event.has_closed_results]:
        last = dates.day(closed[-1].at)
        when = f"on {last}" if len(closed) == 1 else f"{len(closed)} times, last on {last}"
        said.append(f"Interim results were received {when} (recorded). Those still closed are seen only by analysts.")
    if any(result.closed for hypothesis in record.hypotheses for result in hypothesis.results):
        said.append("This analyst’s view includes closed interim results. Do not pass it on.")
    if record.nameless:
        said.append("Names, ids, sources and hashes are withheld from this view.")
    return [Text(text, "warning") for text in said]


def summary_row(record: Record, hypothesis: Hypothesis) -> list[Cell]:
    fields, claim, result = hypothesis.counted.fields, hypothesis.claim, hypothesis.result
    voice = voice_of(hypothesis)
    tags = [tag for tag in tags_of(hypothesis) if tag != TIMINGS["prospective"]]
    name = Cell(excerpt(fields["statement"] or "", 130), " · ".join(tags), hypothesis.key, key=hypothesis.key)
    notes = []
    if claim and fields["prior"] and fields["prior"] != hypothesis.prior:
        notes.append(f"capped from {numbers.stated_percent(fields['prior'])}")
    if amendment_effect(hypothesis):
        notes.append("amended")
    prior = prior_cell(claim, "; ".join(notes))
    if result is None:
        rehearsed = rehearsal_clause(claim) if claim and can_rehearse(claim) and not hypothesis.retired else ""
        note = rehearsed and voice.flagged(rehearsed)
        return [name, prior, Cell("–"), Cell("–"), Cell("–", note), Cell(why_unreported(record, hypothesis))]

    assessment = assessment_of(result)
    data = assessment["data"]
    look = f"{look_name(result.look).lower()} look" if result.look != "final" else ""
    corrected = "corrected" if result.fields["supersedes"] else ""
    measure = excerpt(measure_of(fields) or "", 40) if data["estimate"] is not None else ""
    estimate, _, interval = estimate_text(data, with_level=False).partition(" ")
    used = f"{p_as_used(data).removeprefix('p = ')} derived" if is_derived(data) else ""
    printed, _, sides = p_as_printed(data).partition(", ")
    return [
        name,
        prior,
        Cell(f"{estimate}\n{interval}".strip() or "Not given", "; ".join(filter(None, [measure, look, corrected]))),
        Cell(printed or "Not given", "; ".join(filter(None, [sides, used]))),
        belief_cell(assessment, voice),
        Cell(evidence(assessment), verdict_label(assessment)),
    ]


def summary_table(record: Record, hypotheses: Sequence[Hypothesis]) -> Table:
    return Table("", _COLUMNS, [summary_row(record, hypothesis) for hypothesis in hypotheses])


def reading(record: Record) -> list[Block]:
    if len(record.hypotheses) > MOST_READ_SINGLY or not any(one.result for one in record.hypotheses):
        sentences = [_counted(record)]
    else:
        sentences = [f"{one.key}: {_in_brief(record, one)}" for one in record.hypotheses]
    extra = " ".join([*co_primary(record), *_amendments(record), *_assumption(record)])
    return [*(Text(sentence, "lead") for sentence in sentences), *[Text(extra)] * bool(extra)]


def _in_brief(record: Record, hypothesis: Hypothesis) -> str:
    if result := hypothesis.result:
        return brief(assessment_of(result), voice_of(hypothesis))
    return f"{why_unreported(record, hypothesis)}."


def _counted(record: Record) -> str:
    total = numbers.count(len(record.hypotheses), "hypothesis", "hypotheses")
    assessments = [assessment_of(one.result) for one in record.hypotheses if one.result]
    if not assessments:
        if record.status == "draft":
            return f"This draft has {total}. The table rehearses what a result would allow."
        yet = "No result was reported" if record.status == "withdrawn" else "No result has been reported yet"
        return f"The authors registered {total}. {yet}, so the table rehearses what a result would allow."
    groups = Counter(_group(one["kind"], evidence(one)) for one in assessments)
    parts = [f"{groups[words]:,} {words[groups[words] != 1]}" for words in _GROUPS.values() if groups[words]]
    sentences = [
        f"Of {total}, {len(assessments):,} {'has' if len(assessments) == 1 else 'have'} a result: {listed(parts)}."
    ]
    if verdicts := Counter(verdict_label(one) for one in assessments if one["decision"]):
        tally = listed([f"“{verdict.lower()}” for {n:,}" for verdict, n in verdicts.items()])
        sentences.append(f"With the authors’ costs, the verdict is {tally}.")
    return " ".join(sentences)


_GROUPS = {
    "opposite": ("points the opposite way to the prediction", "point the opposite way to the prediction"),
    "no_support": ("gives no support", "give no support"),
    "bound": ("allows some support, up to a limit", "allow some support, up to a limit"),
    "open_bound": ("lacks the exact p that a limit needs", "lack the exact p that a limit needs"),
    "exact": ("has an exact probability", "have an exact probability"),
    "not_assessable": ("cannot be assessed", "cannot be assessed"),
}


def _group(kind: str, words: str) -> tuple[str, str]:
    return _GROUPS["no_support" if words == "No support" else kind]


def _keys(hypotheses: Sequence[Hypothesis]) -> str:
    keys = [hypothesis.key for hypothesis in hypotheses]
    return listed(keys if len(keys) <= 6 else [*keys[:5], f"{len(keys) - 5:,} more"])


def co_primary(record: Record) -> list[str]:
    joint = [one for one in record.hypotheses if one.counted.fields["role"] == "co_primary"]
    reported = [(one, assessment_of(one.result)) for one in joint if one.result]
    if len(joint) < 2 or not reported:
        return []
    bound = joint_bound([assessment for _, assessment in reported])
    opening = f"{_keys(joint)} are co-primary, so all must hold"
    if (
        bound["posterior_at_most"] is None
        or bound["limited_by"] is None
        or not numbers.is_useful_limit(bound["posterior_at_most"])
    ):
        return [f"{opening}. The results set no useful upper limit on the probability that they do."]
    weakest = reported[bound["limited_by"]][0]
    figure = voice_of(weakest).flagged(numbers.at_most(bound["posterior_at_most"]))
    return [f"{opening}. The probability that they do is {figure}, the limit set by {weakest.key}."]


def _amendments(record: Record) -> list[str]:
    effects = [(one, effect) for one in record.hypotheses if (effect := amendment_effect(one))]
    if mattered := [one for one, effect in effects if effect.mattered]:
        return [f"Amending the prior mattered for {_keys(mattered)}; the figures here use the prior that counts."]
    if effects and all(effect.mattered is False for _, effect in effects):
        return [f"Amending the prior made little difference for {_keys([one for one, _ in effects])}."]
    return []


def _uses_bound(hypothesis: Hypothesis) -> bool:
    if result := hypothesis.result:
        return result.assessment["kind"] in ("bound", "open_bound")
    return bool(hypothesis.claim and can_rehearse(hypothesis.claim) and not hypothesis.claim.effect_prior)


def _assumption(record: Record) -> list[str]:
    if not any(map(_uses_bound, record.hypotheses)):
        return []
    return [
        f"“At most” is an upper bound, which supposes that {ASSUMPTION}. The probability may be far lower, so a bound "
        "can rule an action out but never justify one."
    ]


def footnotes(record: Record) -> list[Block]:
    results = [one.result.assessment for one in record.hypotheses if one.result]
    timings = {one.timing for one in record.hypotheses}
    notes = ["The prior is the probability, as the authors judged it, that the hypothesis is true."]
    if any(one.claim and one.claim.effect_prior for one in record.hypotheses):
        notes.append("A prior on the effect is given by its median and 90% range.")
    if any(one["kind"] == "bound" for one in results):
        notes.append("The ceiling is the limit whatever effect was expected.")
    if any(is_derived(one["data"]) for one in results):
        notes.append("A derived p comes from the interval or test statistic, and is the one used.")
    notes += [
        f"{TIMINGS[name]}: {words[0].lower()}{words[1:]}" for name, words in TIMING_MEANINGS.items() if name in timings
    ]
    notes.append("Nothing here corrects for bias, confounding or selective reporting.")
    return [Text(" ".join(notes), "note")]
