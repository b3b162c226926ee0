"""Page one, which stands alone: the record in a line, what it shows against itself, the findings, and their figure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from calculations import co_primary
from registry.enums import Status
from registry.records.record import HypothesisView, Record, ResultView, once_for_each_record
from reports.blocks import Block, Box, Table, Text
from reports.presenter.links import pooled_in_brief
from reports.presenter.notices import notices
from reports.presenter.previews import USUAL_P, usual_outcome
from reports.presenter.summary import summary_table
from reports.presenter.terms import (
    excerpt,
    finding_of,
    is_awaited,
    look_phrase,
    measure_of,
    viewpoints_on,
    voice_of,
    why_unreported,
)
from reports.review.trail import DATA_SEEN, some_keys
from reports.wording import VERDICTS, dates, gist, numbers
from reports.wording.belief import WHY_HIGHER, final_success, probabilities
from reports.wording.data import contradiction, finding_sentence
from reports.wording.decision import NOT_SAFE, why_undecided
from reports.wording.gist import is_unsupported_harm, suggests_harm
from reports.wording.outcomes import limited
from reports.wording.terms import capitalised, listed

#: With more hypotheses than this, only the primary ones and any harm get sentences of their own.
MOST_READ_SINGLY = 4


@dataclass(frozen=True)
class Overview:
    state: str
    findings: list[Block]  # the box, then the sentences
    table: Table
    legend: Text


def overview(record: Record, hypotheses: Sequence[HypothesisView] | None = None) -> Overview:
    """`hypotheses` narrows the table to one page of rows. Everything else always speaks of the whole record."""
    shown = record.hypotheses if hypotheses is None else hypotheses
    box: list[Block] = [Box(said)] if (said := notices(record)) else []
    return Overview(state(record), box + _findings(record), summary_table(record, shown), _legend(record))


def reported_text(record: Record) -> str:
    return f"{record.reported_count:,} of {len(record.hypotheses):,} reported"


def state(record: Record) -> str:
    if record.sealed_at is None:
        return f"Not sealed: {numbers.count(len(record.hypotheses), 'hypothesis', 'hypotheses')}"
    first, amendments = record.versions[0], record.versions[1:]
    sealed = f"Sealed {dates.day(record.sealed_at)} (server’s date)"
    if not (first.lowered_because or first.lowered_later):
        sealed += f". The authors declare that {DATA_SEEN[first.data_seen]}"
    amended = capitalised(numbers.count(len(amendments), "amendment"))
    return f"{sealed}. {amended}. {reported_text(record)}."


@once_for_each_record
def _findings(record: Record) -> list[Block]:
    reported = [one for one in record.hypotheses if one.result]
    if not reported:
        return [Text(_nothing_yet(record), "lead")]
    singly = record.hypotheses
    if len(singly) > MOST_READ_SINGLY:
        primary = [one for one in singly if one.counted.fields.role in ("primary", "co_primary")]
        keys = {one.key for one in primary}
        harms = [one for one in reported if one.key not in keys and _suggests_harm(one)]
        singly = primary[:MOST_READ_SINGLY] + harms[: max(1, MOST_READ_SINGLY - len(primary))]
    blocks: list[Block] = [finding(record, one) for one in singly]
    if len(singly) < len(record.hypotheses):
        blocks.append(Text(_tally(record, reported), "lead"))
    return blocks + ([Text(joint, "lead")] if (joint := co_primary_sentence(record)) else [])


def _suggests_harm(hypothesis: HypothesisView) -> bool:
    return hypothesis.result is not None and suggests_harm(hypothesis.result.assessment, voice_of(hypothesis))


def finding(record: Record, hypothesis: HypothesisView) -> Text:
    """The hypothesis in the authors' own terms, with what became of it."""
    statement = f"“{excerpt(hypothesis.statement, 200).rstrip('.')}”"
    if not (result := hypothesis.result):
        return Text("", "lead", lead=f"{statement}: {why_unreported(record, hypothesis).lower()}.")
    assessment, voice = result.assessment, voice_of(hypothesis)
    subject = "the result" if result.look == "final" else look_phrase(result.look)
    sentences = [
        contradiction(assessment),
        finding_sentence(assessment, excerpt(measure_of(hypothesis.counted.fields) or "", 60)),
        *probabilities(assessment, voice),
        _shortfall(hypothesis, result),
        NOT_SAFE if is_unsupported_harm(assessment, voice) else "",
        final_success(assessment["exact"], voice) if assessment["exact"] and record.status == Status.SEALED else "",
        *pooled_in_brief(hypothesis),
    ]
    return Text(" ".join(filter(None, sentences)), "lead", lead=f"{statement}: {subject} {gist(assessment, voice)}.")


def _shortfall(hypothesis: HypothesisView, result: ResultView) -> str:
    """A failed trial can leave a small benefit quite probable, and a clinician wants to know that it failed."""
    claim, exact = hypothesis.claim, result.assessment["exact"]
    if not (claim and exact and result.assessment["data"]["observed"] != "opposite"):
        return ""
    views = viewpoints_on(claim, given) if (given := finding_of(result)) else None
    return "The interval falls short of the planned effect." if views and views["excludes_planned"] else ""


def _nothing_yet(record: Record) -> str:
    if record.status == Status.WITHDRAWN:
        return "No result was reported."
    opening = "This draft has no results." if record.status == Status.DRAFT else "No result has been reported yet."
    return f"{opening} The table shows what p = {USUAL_P}, in the predicted direction, would do to each prior."


def _tally(record: Record, reported: Sequence[HypothesisView]) -> str:
    have = "has" if len(reported) == 1 else "have"
    sentences = [f"Of {len(record.hypotheses):,} hypotheses, {len(reported):,} {have} a result."]
    if harms := [one.key for one in reported if _suggests_harm(one)]:
        sentences.append(f"There are signs of harm in {some_keys(harms)}.")
    decisions = (one.result.assessment["decision"] for one in reported if one.result)
    if verdicts := Counter(decision["verdict"] for decision in decisions if decision):
        tally = listed([f"“{VERDICTS[verdict].lower()}” for {n:,}" for verdict, n in verdicts.items()])
        sentences.append(f"With the authors’ costs, the verdict is {tally}.")
    return " ".join(sentences)


def co_primary_sentence(record: Record) -> str:
    members = [one for one in record.hypotheses if one.counted.fields.role == "co_primary"]
    if len(members) < 2 or not any(one.result for one in members):
        return ""
    joint = co_primary([one.result.assessment if one.result else None for one in members])
    ends = [limited(joint["at_least"], ">=")] if joint["at_least"] >= numbers.FINEST_CHANCE else []
    ends += [limited(joint["at_most"], "<=")] if joint["at_most"] <= 1 - numbers.FINEST_CHANCE else []
    sentences = [f"{some_keys([one.key for one in members])} are co-primary, so all must hold."]
    sentences.append(f"The probability that they do is {' and '.join(ends) or 'not yet known'}.")
    if verdict := joint["verdict"]:
        reason = joint["undecided_because"]
        because = f" ({why_undecided(reason)})" if reason and reason != "limits" else ""
        sentences.append(f"Their one verdict: {VERDICTS[verdict].lower()}{because}.")
    return " ".join(sentences)


@once_for_each_record
def _legend(record: Record) -> Text:
    assessments = [one.result.assessment for one in record.hypotheses if one.result]
    notes = (
        [
            "Intervals are 95% unless marked. Benefit and harm are of any size.",
            "The Bayes factor multiplies the odds on the hypothesis.",
        ]
        if assessments
        else []
    )
    notes += ["The prior is the authors’ probability that the hypothesis is true."]
    if not assessments:
        if not any(is_awaited(record, one) for one in record.hypotheses):
            return Text(" ".join(notes), "note")
        claims = (one.claim for one in record.hypotheses[:50] if one.claim and is_awaited(record, one))
        assessments = [outcome for claim in claims if (outcome := usual_outcome(claim))]
    notes.append("“p-value alone” is Ruberg’s bound: the most that p by itself can raise the prior to.")
    if any(one["exact"] and one["exact"]["exceeds_bound"] and one["log_bayes_factor_bound"] for one in assessments):
        notes.append(WHY_HIGHER)
    has_costs = any(one.claim and one.claim.costs for one in record.hypotheses)
    notes.append(
        "Each bar runs from the prior (hollow) to the probability (solid)"
        + (", and its upright line is the threshold that the authors’ costs set." if has_costs else ".")
    )
    return Text(" ".join(notes), "note")
