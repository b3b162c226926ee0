"""The planner's answer: the size of the trial, its chance of success, and what passing would mean."""

import math

from calculations import Claim
from calculations.inference.bounds import TARGET
from calculations.planning.outlook import JustPassing
from calculations.planning.planner import Plan
from reports.blocks import Block, Section, Text
from reports.presenter.previews import describe_effect_prior, rehearsal
from reports.tools import diagnosis
from reports.tools.answers import Answer
from reports.tools.sizing import recommended, size_in_brief, size_text, sizing_blocks, terms
from reports.wording import numbers
from reports.wording.decision import VERDICTS

_SIZES = {
    "effect_prior": "under your prior on the effect",
    "planned_effect": "with sizes of effect centred on the planned one",
    "past_trials": "with the sizes of effect that past trials have found",
    "flat": "under a flat prior",
}


def planner_answer(claim: Claim, plan: Plan) -> Answer:
    """`claim` is the hypothesis as a draft would have it, with the plan's effect and power."""
    sizing, prior = plan["sizing"], plan["prior"]
    truths = _truths(claim)
    blocks = {
        "How large a trial, and how strict a test?": sizing_blocks(claim, sizing) if sizing else [],
        "How likely is it to succeed?": _success(claim, plan),
        "What would just passing show?": [
            *_just_passing(claim, plan["at_alpha"]),
            *rehearsal(claim),
            *_p_for_target(plan),
        ],
        "The trial as a diagnostic test": (
            diagnosis.predictive_blocks(prior, plan["alpha_of_claim"], plan["power"], truths) if prior else []
        ),
        "What does the prior on the effect imply?": describe_effect_prior(claim) if claim.effect_prior else [],
    }
    sections = [Section(title, each) for title, each in blocks.items() if each]

    success = plan["chance_of_success"]
    if not sizing:
        assert prior and success  # a plan with no size has a point prior
        caption = f"From a prior of {numbers.stated_percent(prior)}, the chance that the trial succeeds"
        note = f"With no effect, it passes {numbers.stated_percent(plan['alpha_of_claim'])} of the time."
        return Answer(caption, numbers.percent(success), note, sections)
    option = recommended(sizing)
    note = f"That is {size_text(option)}." if option["enrolled"] else ""
    if success:
        note += f" Its chance of success is {numbers.percent(success)}."
    return Answer(f"For {terms(option)}", size_in_brief(option), note.strip(), sections)


def _truths(claim: Claim) -> diagnosis.Truths:
    if claim.margin_size:
        return diagnosis.A_MARGIN
    return diagnosis.AN_EFFECT if claim.benchmark is None else diagnosis.A_BENCHMARK


def _success(claim: Claim, plan: Plan) -> list[Block]:
    if not (success := plan["chance_of_success"]):
        wanted = "a prior on the size of the effect" if claim.margin_size else "a prior"
        return [Text(f"The power supposes the planned effect. For the chance of success, give {wanted}.")]
    lead = f"Over the whole prior, the trial passes its test with probability {numbers.percent(success)}."
    allows = "a real effect may be smaller or larger than the planned one"
    if claim.prior:
        allows += ", and that the hypothesis may be false"
    why = f"The power supposes the planned effect. This figure, the assurance, allows that {allows}."
    why += " It counts false positives as successes."
    if (sizing := plan["sizing"]) and sizing["outcome"] not in ("mean", "hazard ratio"):
        why += " It sums over the counts that the trial could see. A draft knows only the power, and can differ."
    return [Text(lead, "lead"), Text(why, "note")]


def _just_passing(claim: Claim, result: JustPassing | None) -> list[Block]:
    if result is None:
        return []
    if claim.margin_size:
        seen, event = "A result that only just rules out the margin", "an effect within the margin"
    else:
        side = "" if claim.direction == "either" else ", on the predicted side,"
        seen = f"A result with a two-sided p of {numbers.p_value(math.log(result['p']))}{side}"
        event = "the predicted effect" if claim.benchmark is None else "beating the benchmark"
    probability, bound = result["probability"], result["posterior_at_most"]
    sentences = [
        f"{seen} would put the probability of {event} at {numbers.percent(probability)}, {_SIZES[result['sizes']]}."
    ]
    if bound is not None:
        sentences.append(f"From that p-value alone, Ruberg’s bound is {numbers.at_most(bound)}.")
    if result["verdict"]:
        sentences.append(f"At your costs, the verdict would be “{VERDICTS[result['verdict']]}”.")
    return [Text(" ".join(sentences), "lead")]


def _p_for_target(plan: Plan) -> list[Block]:
    """For a target of the reader's own."""
    if not plan["p_needed"] or plan["target"] == TARGET:
        return []
    target = numbers.stated_percent(plan["target"])
    if plan["p_needed"] == 1:
        return [Text(f"The prior already reaches the target of {target}.")]
    p = numbers.p_value_up(math.log(plan["p_needed"]))
    return [Text(f"For the p-value alone to raise the prior to {target}, Ruberg’s bound needs it no larger than {p}.")]
