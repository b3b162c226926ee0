"""Where a prior came from, for its readers; and what it implies, for its authors before they seal."""

from calculations import Claim, InvalidInput, foresee, suggest_prior
from calculations.planning.foresight import planned_effect_counts_against, prior_alone_passes
from calculations.planning.working import Suggestion
from registry.inputs.hypothesis import HypothesisFields
from reports.blocks import Block, Facts, Text
from reports.wording import numbers
from reports.wording import working as words


def suggestion_of(fields: HypothesisFields) -> Suggestion | None:
    """None without a working, or with one that a draft's other numbers have spoilt."""
    try:
        return None if fields.working is None else suggest_prior(fields.as_dict())
    except InvalidInput:
        return None


def _steps(fields: HypothesisFields, suggestion: Suggestion) -> list[str]:
    sentences = [
        words.steps_sentence(suggestion, fields.working or {}),
        words.range_sentence(suggestion),
        words.worth_sentence(suggestion["worth"], suggestion["tau"]),
    ]
    return list(filter(None, sentences))


def _cautions(fields: HypothesisFields, suggestion: Suggestion) -> list[str]:
    doubts = [words.units_sentence(doubt, fields.working or {}) for doubt in suggestion["warnings"]]
    return [*doubts, words.TRIALS_DISAGREE] if suggestion["trials_disagree"] else doubts


def outcome_of_working(fields: HypothesisFields) -> str:
    if not (suggestion := suggestion_of(fields)):
        return ""
    took_sizes = fields.effect_prior == suggestion["effect_prior"]
    choice = words.choice_sentence(suggestion, fields.prior, took_sizes=took_sizes)
    return " ".join([*_steps(fields, suggestion), choice, *_cautions(fields, suggestion)])


def working_blocks(fields: HypothesisFields) -> list[Block]:
    if fields.working is None:
        return []
    return [
        Text("The authors typed these figures, and the registry has not checked them.", lead="The working."),
        Facts(words.working_facts(fields.working)),
        *([Text(outcome)] if (outcome := outcome_of_working(fields)) else []),
    ]


def suggestion_blocks(fields: HypothesisFields) -> list[Block]:
    """For the authors, as they type the working."""
    if not (suggestion := suggestion_of(fields)):
        return []
    first, *rest = _steps(fields, suggestion)
    cautions = (Text(caution, "warning") for caution in _cautions(fields, suggestion))
    return [*cautions, Text(first, "lead"), *([Text(" ".join(rest))] if rest else [])]


def prior_alone_warnings(claim: Claim) -> list[str]:
    return [words.prior_alone_warning(claim)] if prior_alone_passes(claim) else []


def planned_effect_warnings(claim: Claim) -> list[str]:
    return [words.planned_effect_warning(claim)] if planned_effect_counts_against(claim) else []


def implied_facts(claim: Claim) -> list[tuple[str, str]]:
    foresight, facts = foresee(claim), []
    if success := words.success_sentence(claim, foresight):
        facts.append(("Chance of success", success))
    elif claim.effect_prior:
        facts.append(("Chance of success", "To see this, give the effect that the trial is designed to find."))
    if needed := foresight["needed"]:
        label = "To act, you need" if claim.costs else f"To be {numbers.stated_percent(foresight['threshold'])} sure"
        facts.append((label, words.needed_sentence(claim, foresight, needed)))
    return facts


def implied_blocks(claim: Claim) -> list[Block]:
    return [
        *(Text(warning, "warning") for warning in prior_alone_warnings(claim) + planned_effect_warnings(claim)),
        *(Text(text, lead=f"{label}:") for label, text in implied_facts(claim)),
    ]
