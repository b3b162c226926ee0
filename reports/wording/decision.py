"""What we decide: the verdict, the chance and cost of each error, and what would change the verdict."""

import math
from typing import NamedTuple

from calculations.assessment import Assessment, Decision
from reports import numbers
from reports.wording.belief import chance_of
from reports.wording.terms import ASSUMPTION, VERDICTS, Voice

_VERDICT_SENTENCES = {
    "ruled_out": "With these costs, acting is ruled out whatever effect size was expected.",
    "not_supported": "With these costs, acting is unjustified under the usual assumption, though a sharp prior on the "
    "effect size could reverse that.",
    "no_evidence": "The prior alone reaches the threshold for acting ({threshold}). The data add no reason to act, and "
    "may be a strong reason not to.",
    "not_ruled_out": "The evidence may suffice to pass the threshold for acting ({threshold}), but an upper bound "
    "cannot show that it does.",
    "act": "The probability {of} passes the threshold ({threshold}), so with these costs acting has the lower "
    "expected loss.",
    "do_not_act": "The probability {of} does not pass the threshold ({threshold}), so acting is not justified.",
}
_WITHHELD = (
    "The probability {of} passes the threshold ({threshold}), but a prior chosen after the results were known cannot "
    "justify acting."
)


class Risk(NamedTuple):
    """One of the two errors: its chance if the choice that risks it is made, and that choice's expected loss."""

    chance: str
    loss: str


def verdict_label(assessment: Assessment) -> str:
    return VERDICTS[assessment["decision"]["verdict"]] if assessment["decision"] else ""


def of_decision(assessment: Assessment, voice: Voice) -> str:
    """What must be true for acting to be right, as it follows "the probability"."""
    exact = assessment["exact"]
    if exact and exact["event"]:
        return voice.of_event(assessment, exact["event"])
    return voice.of_truth(assessment["direction"])


def verdict_sentence(assessment: Assessment, voice: Voice) -> str:
    if not (decision := assessment["decision"]):
        return ""
    sentence = _WITHHELD if decision["act_withheld"] else _VERDICT_SENTENCES[decision["verdict"]]
    return sentence.format(threshold=numbers.stated_percent(decision["threshold"]), of=of_decision(assessment, voice))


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


def risks(assessment: Assessment) -> tuple[Risk, Risk] | None:
    """The false positive, then the false negative. None where the result gives no figure for them."""
    decision, exact = assessment["decision"], assessment["exact"]
    acting, waiting = (decision["loss_if_acting"], decision["loss_if_not_acting"]) if decision else (None, None)
    if exact:
        if not exact["event"]:
            return None
        chance = chance_of(exact, exact["event"])
        return Risk(numbers.percent(1 - chance), _loss(acting)), Risk(numbers.percent(chance), _loss(waiting))
    bound, false_positive = assessment["posterior_at_most"], assessment["false_positive_at_least"]
    if bound is None or false_positive is None or not numbers.is_useful_limit(bound):
        return None
    return (
        Risk(
            f"at least {numbers.percent_down(false_positive)}",
            "" if acting is None else f"at least {numbers.amount_down(acting)}",
        ),
        Risk(numbers.at_most(bound), "" if waiting is None else f"at most {numbers.amount_up(waiting)}"),
    )


def _loss(loss: float | None) -> str:
    if loss is None:
        return ""
    return numbers.number(loss) if loss else "next to nothing"


def discussion(assessment: Assessment, voice: Voice) -> list[str]:
    """Paragraphs that go from the costs, through the two errors, to the verdict and what would change it."""
    decision = assessment["decision"]
    errors = _errors(assessment, voice)
    if not decision:
        if assessment["kind"] == "not_assessable" or assessment["missing"]:
            return ["With no probability, there is nothing to weigh against the costs, and no verdict."]
        if assessment["exact"] and not assessment["exact"]["event"]:
            return ["A verdict needs a predicted direction or a smallest worthwhile effect, and there is neither."]
        no_costs = "No costs were given for the two errors, so there is no verdict."
        return [_joined(errors), _joined([no_costs, *_ratios_ruling_out(assessment)])]
    costs = costs_sentence(decision["false_positive_cost"], decision["false_negative_cost"], decision["threshold"])
    ending = [verdict_sentence(assessment, voice), *_what_would_flip(assessment, decision), *_information(decision)]
    return [_joined([costs, *errors]), _joined(ending)]


def _joined(sentences: list[str]) -> str:
    return " ".join(sentences)


def _errors(assessment: Assessment, voice: Voice) -> list[str]:
    if not (both := risks(assessment)):
        return ["The data put no useful limit on the chance of a false positive or of a false negative."]
    acting, waiting = both
    acting_loss = f", for an expected loss of {acting.loss}" if acting.loss else ""
    waiting_loss = f", for an expected loss of {waiting.loss}" if waiting.loss else ""
    sentences = [
        f"The chance that acting is a false positive is {voice.flagged(acting.chance)}{acting_loss}.",
        f"The chance that not acting is a false negative is {waiting.chance}{waiting_loss}.",
    ]
    if (exact := assessment["exact"]) and exact["event"] != "as_predicted":
        sentences.insert(0, f"The decision rests on the probability {of_decision(assessment, voice)}.")
    elif not exact and assessment["log_bayes_factor_ceiling"]:
        sentences.append(f"Both figures suppose that {ASSUMPTION}.")
    return sentences


def _times(ratio: float, *, exact: bool = False) -> str:
    return f"{numbers.factor(math.log(ratio)) if exact else numbers.amount_up(ratio)} times"


def _ratios_ruling_out(assessment: Assessment) -> list[str]:
    ratios = assessment["break_even_cost_ratio"]
    if assessment["exact"]:
        if not ratios["exact"]:
            return []
        times = _times(ratios["exact"], exact=True)
        return [f"Acting would be unjustified if a false positive cost more than {times} as much as a false negative."]
    if not ratios["bound"] or not numbers.is_useful_limit(assessment["posterior_at_most"] or 1):
        return ["No cost ratio would rule acting out on this result, and an upper bound can never justify it."]
    condition = f"if a false positive cost more than {_times(ratios['bound'])} as much as a false negative"
    if not ratios["ceiling"]:
        return [f"Acting would be unjustified {condition}."]
    if _times(ratios["ceiling"]) == _times(ratios["bound"]):
        return [f"Acting would be ruled out {condition}."]
    return [
        f"Acting would be unjustified {condition}, and ruled out whatever effect was expected at more than "
        f"{_times(ratios['ceiling'])}."
    ]


def _what_would_flip(assessment: Assessment, decision: Decision) -> list[str]:
    ratios = assessment["break_even_cost_ratio"]
    if decision["basis"] == "exact":
        if not ratios["exact"] or decision["act_withheld"]:
            return []
        side = "more" if decision["verdict"] == "act" else "less"
        times = _times(ratios["exact"], exact=True)
        return [f"The verdict would flip if a false positive cost {side} than {times} as much as a false negative."]
    if decision["verdict"] in ("not_ruled_out", "no_evidence") or not ratios["bound"]:
        return _ratios_ruling_out(assessment)
    return [
        f"The bound would reach the threshold only if a false positive cost no more than {_times(ratios['bound'])} as "
        "much as a false negative."
    ]


def _information(decision: Decision) -> list[str]:
    if not (value := decision["value_of_information"]):
        return []
    worth = numbers.number(value) if decision["basis"] == "exact" else f"at most {numbers.amount_up(value)}"
    return [f"Learning the truth before deciding would be worth {worth}, in the units of the costs."]
