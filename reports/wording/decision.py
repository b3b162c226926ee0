"""What to decide: the two errors and their chances, the verdict, and the cost ratio at which the choice turns."""

from typing import assert_never

from calculations.assessment import Assessment, Limit, Undecided
from calculations.inference.decisions import deciding_chance
from calculations.numerics.normal import logit
from reports.wording import numbers
from reports.wording.outcomes import complement, limited, name_of
from reports.wording.terms import VERDICTS, Voice

NOT_SAFE = "That does not show that the treatment is safe."


def verdict_label(assessment: Assessment) -> str:
    return VERDICTS[assessment["decision"]["verdict"]] if assessment["decision"] else ""


def why_undecided(reason: Undecided) -> str:
    match reason:
        case "limits":
            return "the result is not given exactly enough"
        case "chosen_unblinded":
            return "prior set in hindsight"
        case "prior_alone":
            return "only the prior supports acting"
        case "trials_disagree":
            return "each trial passes alone, but they disagree"
    assert_never(reason)


def verdict_sentence(assessment: Assessment, voice: Voice) -> str:
    if not ((decision := assessment["decision"]) and (exact := assessment["exact"]) and exact["event"]):
        return ""
    what = f"the probability of {name_of(assessment, exact['event'], voice)}"
    threshold = f"the threshold of {numbers.stated_percent(decision['threshold'])}"
    match decision["verdict"], decision["undecided_because"]:
        case "act", _:
            return f"Act: {what} passes {threshold}."
        case "do_not_act", _:
            is_about_harm = voice.concerns == "harm" and assessment["design"] == "superiority"
            return f"Do not act: {what} does not pass {threshold}." + (f" {NOT_SAFE}" if is_about_harm else "")
        case _, "chosen_unblinded":
            return f"Undecided: {what} passes {threshold}, but hindsight cannot justify acting."
        case _, "prior_alone":
            return f"Undecided: {what} passes {threshold} only because the prior did."
        case _, "trials_disagree":
            return f"Undecided: each trial passes {threshold} alone, but they disagree, and their pool does not."
    return f"Undecided: as the result was given, {what} may lie on either side of {threshold}."


def costs_sentence(false_positive_cost: float, false_negative_cost: float, threshold: float) -> str:
    """The costs as an exchange rate, and the threshold that follows."""
    ratio = false_positive_cost / false_negative_cost
    if ratio == 1:
        rate = "A false positive and a false negative are judged equally bad"
    elif ratio > 1:
        rate = f"One false positive is judged as bad as {numbers.number(ratio)} false negatives"
    else:
        rate = f"One false negative is judged as bad as {numbers.number(1 / ratio)} false positives"
    return f"{rate}, so acting pays only if the probability is above {numbers.stated_percent(threshold)}."


def _deciding(assessment: Assessment | None) -> tuple[float | None, Limit]:
    return deciding_chance(assessment["exact"]) if assessment and assessment["exact"] else (None, "=")


def error_chances(assessment: Assessment | None) -> tuple[str, str] | None:
    """That acting would be a false positive, and that not acting would be a false negative."""
    chance, relation = _deciding(assessment)
    if chance is None:
        return None
    return f"{complement(chance, relation)} if acting", f"{limited(chance, relation)} if not"


def turning_point(assessment: Assessment | None) -> str:
    """The cost ratio at which the choice turns, told in multiples of the cheaper error."""
    chance, relation = _deciding(assessment)
    if chance is None:
        return ""
    probability = min(max(chance, numbers.FINEST_CHANCE), 1 - numbers.FINEST_CHANCE)
    # A lower limit on the probability gives a ratio that suffices, and an upper one a ratio that is needed.
    suffices = relation == ">=" or chance > probability
    log_odds = logit(probability)
    times = numbers.factor(abs(log_odds), digits=2)
    worse, better = f"more than {times} times as bad as", f"less than {times} times as bad as"
    if times == "1":
        worse, better = "worse than", "less bad than"
    is_against = assessment and assessment["decision"] and assessment["decision"]["verdict"] == "do_not_act"
    if log_odds >= 0 and relation == "=" and not (suffices or is_against):
        return f"The odds favour acting unless a false positive is {worse} a false negative."
    if log_odds >= 0:
        costs = f"a false positive is {better} a false negative"
    else:
        costs = f"a false negative is {worse} a false positive"
    return f"The odds favour acting {'if' if suffices else 'only if'} {costs}."
