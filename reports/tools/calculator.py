"""The calculator's answer: the headline, then Ruberg's three questions."""

from registry.inputs.calculation import Calculation
from reports import numbers, wording
from reports.explanation import explain
from reports.tools.answers import Answer
from reports.wording.terms import capitalised


def calculator_answer(calculation: Calculation) -> Answer:
    fields, claim, finding, assessment = calculation
    concerns = fields.get("concerns") or "benefit"
    headline = wording.headline(assessment, wording.Voice(concerns))
    # The prior is repeated so that 0.3 typed for 30% cannot go unnoticed.
    prior = assessment["prior"]
    start = "The" if prior is None else f"From a prior of {numbers.stated_percent(prior)}, the"
    notes = [
        "" if assessment["exact"] else capitalised(headline.note),
        f"Evidence: {wording.evidence(assessment).lower()}",
        assessment["decision"] and f"Verdict: {wording.verdict_label(assessment).lower()}",
    ]
    return Answer(
        f"{start} probability {headline.of}",
        capitalised(headline.figure),
        " ".join(f"{note}." for note in notes if note),
        explain(claim, assessment, concerns, finding=finding),
    )
