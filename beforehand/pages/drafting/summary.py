"""The plan put back into words, for its author to check before the seal."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from beforehand.pages.drafting.context import SECTIONS, PlanContext, section_of
from calculations import Claim, InvalidInput
from registry.inputs.hypothesis import HypothesisFields
from registry.plans.amendment_diff import pending_changes
from reports.presenter.previews import costs_before, effect_prior_sentence
from reports.presenter.working import implied_facts, outcome_of_working, planned_effect_warnings, prior_alone_warnings
from reports.wording.field_labels import FIELD_NAMES, WordedChange, plan_facts, word_change

MOST_EXPLAINED = 50  # past this many, the numbers stand without a sentence each
_SECTION_BY_LABEL = {label: section_of(name) for name, label in FIELD_NAMES.items()}
_NO_PLANNED_EFFECT = "Not given. The sizes of effect seen in past trials will stand in for it."
_NO_EFFECT_PRIOR = "Not given. The data alone will give the probability of lying within the margin."
_NO_COSTS = "Not given, so the report will not say whether to act."


_FactsBySection = dict[str, list[tuple[str, str]]]


class Answers(NamedTuple):
    """What one of a hypothesis's pages holds."""

    name: str
    url: str
    facts: list[tuple[str, str]]


def answers(ctx: PlanContext, fields: HypothesisFields, *, explained: bool) -> list[Answers]:
    facts: _FactsBySection = {}
    for label, text in plan_facts(fields):
        facts.setdefault(_SECTION_BY_LABEL[label], []).append((label, text))
    if explained:
        _name_defaults(fields, facts)
        if claim := _claim_of(fields):
            _explain(fields, claim, facts)
        if not ctx.hindsight:  # or else this may not be the prior that counts
            _foresee(fields, claim, facts)
    return [Answers(name, ctx.url_of(fields.key, at), facts[at]) for at, name in SECTIONS.items() if at in facts]


def _name_defaults(fields: HypothesisFields, facts: _FactsBySection) -> None:
    """What will stand in for whatever was left out, while there is still time to give it."""
    if not (fields.consequences or {}).get("false_positive_cost"):
        facts.setdefault("costs/", []).append(("Costs of the two errors", _NO_COSTS))
    if fields.effect_prior:
        return
    if fields.design != "superiority":
        facts.setdefault("effect/", []).append((FIELD_NAMES["effect_prior"], _NO_EFFECT_PRIOR))
    elif fields.planned_effect is None:
        facts[""].append((FIELD_NAMES["planned_effect"], _NO_PLANNED_EFFECT))


def _claim_of(fields: HypothesisFields) -> Claim | None:
    try:
        return Claim.from_fields(fields.as_dict())
    except InvalidInput:
        return None


def _explain(fields: HypothesisFields, claim: Claim, facts: _FactsBySection) -> None:
    """A mean and an SD, or two costs, are not what their author typed, so each is also put back into words."""
    if claim.effect_prior and fields.direction:
        facts["effect/"].append(("In words", effect_prior_sentence(claim)))
    if claim.costs:
        facts["costs/"].append(("In words", costs_before(claim).text))


def _foresee(fields: HypothesisFields, claim: Claim | None, facts: _FactsBySection) -> None:
    if outcome := outcome_of_working(fields):
        facts["working/"].append(("What it gives", outcome))
    if fields.direction and claim and (implied := implied_facts(claim)):
        facts.setdefault("prior/", []).extend(implied)


def warnings(ctx: PlanContext, keys: list[str]) -> Iterator[tuple[str, str, str]]:
    """For each prior that deserves a second look: its key, where to change it, and why."""
    for key in keys:
        fields = ctx.hypothesis(key)
        if not fields.retired and (claim := _claim_of(fields)):
            for warning in prior_alone_warnings(claim):
                yield key, ctx.url_of(key, "prior/" if claim.prior else "effect/"), warning
            for warning in planned_effect_warnings(claim):
                yield key, ctx.url_of(key, "effect/"), warning


def changes(ctx: PlanContext) -> list[tuple[str, str, list[WordedChange]]]:
    """A heading, where to change it, and the differences: for the trial, then for each sealed hypothesis."""
    found: dict[str | None, list[WordedChange]] = {}
    for change in pending_changes(ctx.plan):
        if change.field not in ("hypothesis", "file"):
            worded = replace(word_change(change), key=None)  # the heading names it
            is_explained = change.field == "effect_prior" and change.after and len(found) <= MOST_EXPLAINED
            if is_explained and change.key and (claim := _claim_of(ctx.hypothesis(change.key))):
                worded = replace(worded, after=f"{worded.after}\n{effect_prior_sentence(claim)}")
            found.setdefault(change.key, []).append(worded)
    return [
        (f"Hypothesis {key}", ctx.url_of(key, section_of(listed[0].field)), listed)
        if key
        else ("Trial details", f"{ctx.url}details/", listed)
        for key, listed in found.items()
    ]
