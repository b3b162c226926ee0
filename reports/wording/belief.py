"""What we believe: an assessment's probabilities, in sentences."""

import math
from typing import Any, NamedTuple

from calculations.assessment import Assessment, Chances, Exact
from reports import numbers
from reports.wording.terms import ASSUMPTION, DESIGNS, Frame, Voice, capitalised, listed, margin_text

_SMALL_LOG_P = math.log(0.05)
_MISSING = {
    "prior": "No prior was given, so no probability follows from this result.",
    "estimate": "A prior on the effect needs an estimate with its interval or standard error. Without one, no "
    "probability follows from this result.",
    "p": "No unadjusted two-sided p-value can be read from this result, so no probability follows from it.",
}


class Headline(NamedTuple):
    """The leading figure ("at most 51.3%"), what it is the probability of, and what must be read beside it."""

    figure: str
    of: str
    note: str


def leading_event(assessment: Frame) -> str:
    """Which of an exact posterior's chances answers the hypothesis."""
    if assessment["design"] != "superiority":
        return "within_margin"
    if assessment["direction"] != "either" or assessment["prior"] is not None:
        return "as_predicted"
    return "worthwhile" if assessment["worthwhile"] is not None else "higher"


def chance_of(chances: Any, event: str) -> float:
    """One of `Chances` by name. A TypedDict cannot be indexed by a variable, hence `Any`."""
    return chances[event]


def headline(assessment: Assessment, voice: Voice) -> Headline:
    truth = voice.of_truth(assessment["direction"])
    bound, ceiling = assessment["posterior_at_most"], assessment["posterior_ceiling"]
    if exact := assessment["exact"]:
        event = leading_event(assessment)
        of = voice.of_event(assessment, event)
        return Headline(numbers.percent(chance_of(exact, event)), of, f"exact probability {of}")
    if assessment["bound_at_limit"] is not None:
        limit = numbers.percent_down(assessment["bound_at_limit"])
        return Headline("no upper limit", truth, f"the bound is {limit} or higher")
    if bound is None or ceiling is None:
        return Headline("not assessable", truth, "")
    if not assessment["log_bayes_factor_bound"]:
        return Headline(numbers.at_most(bound), truth, "may be much lower")
    if assessment["data"]["p_relation"] == ">":
        return Headline(numbers.at_most(bound), truth, "exact p not given")
    note = f"ceiling {numbers.percent_up(ceiling)}" if numbers.is_useful_limit(ceiling) else ""
    return Headline(numbers.at_most(bound), truth, note)


def evidence(assessment: Assessment) -> str:
    """The evidence in a few words, for a table: "At best moderate", "Points the opposite way"."""
    exact = assessment["exact"]
    if assessment["kind"] == "opposite" and assessment["data"]["observed"] != "no_effect":
        return "Points the opposite way"
    if exact:
        event = leading_event(assessment)
        after, before = chance_of(exact, event), chance_of(exact["before"], event)
        if numbers.percent(after) == numbers.percent(before):
            return "Little changed by the data"
        return f"{'Up' if after > before else 'Down'} from {numbers.percent(before)}"
    if assessment["kind"] == "open_bound":
        return "Exact p not given"
    if assessment["kind"] == "not_assessable":
        return "Data alone"
    if assessment["grade"] in (None, "none") or not assessment["log_bayes_factor_bound"]:
        return "No support"
    return f"At best {assessment['grade']}"


def belief(assessment: Assessment, voice: Voice) -> list[str]:
    """The sentences that answer "what do we believe?"."""
    sentences = _opposite(assessment) if assessment["kind"] == "opposite" else []
    if assessment["exact"]:
        return sentences + _exact(assessment, assessment["exact"], voice)
    if assessment["kind"] == "not_assessable":
        return _not_assessable(assessment, voice)
    if assessment["kind"] == "opposite":
        return sentences + _no_higher(assessment, voice)
    if assessment["kind"] == "open_bound":
        return _open_bound(assessment, voice)
    return _bound(assessment, voice) if assessment["log_bayes_factor_bound"] else _no_support(assessment, voice)


def belief_in_brief(assessment: Assessment, voice: Voice) -> list[str]:
    sentences = belief(assessment, voice)
    bound, prior = assessment["posterior_at_most"], assessment["prior"]
    if assessment["exact"]:
        return sentences[: 3 if assessment["kind"] == "opposite" else 1]
    if assessment["kind"] == "opposite":
        return sentences
    if assessment["kind"] == "open_bound":
        return [*sentences[:2], "The probability itself may be far lower."]
    if (
        assessment["log_bayes_factor_bound"]
        and bound is not None
        and prior is not None
        and numbers.is_useful_limit(bound)
    ):
        truth, figure = voice.of_truth(assessment["direction"]), voice.flagged(numbers.at_most(bound))
        kind = "post hoc prior" if voice.timing == "post_hoc" else "prior"
        return [f"From a {kind} of {numbers.stated_percent(prior)}, the probability {truth} is {figure}."]
    return sentences[:2]


def _opposite(assessment: Assessment) -> list[str]:
    data = assessment["data"]
    if data["observed"] == "no_effect":
        return ["The estimate is exactly no effect.", "The data give no support."]
    is_small = data["log_p"] is not None and data["log_p"] <= _SMALL_LOG_P and data["p_relation"] != ">"
    return [
        "The data point the opposite way to the hypothesis.",
        "This small p-value gives it no support." if is_small else "They give it no support.",
    ]


def _no_higher(assessment: Assessment, voice: Voice) -> list[str]:
    if assessment["prior"] is None:
        return []
    prior = voice.flagged(numbers.stated_percent(assessment["prior"]))
    return [f"The probability is no higher than the prior, and may be much lower: it is at most {prior}."]


def _no_support(assessment: Assessment, voice: Voice) -> list[str]:
    sentences = ["The data give no support.", *_no_higher(assessment, voice)]
    if assessment["log_bayes_factor_ceiling"] and assessment["posterior_ceiling"] is not None:
        sentences += [f"That supposes that {ASSUMPTION}.", _ceiling(assessment["posterior_ceiling"])]
    return sentences


def _ceiling(ceiling: float) -> str:
    if not numbers.is_useful_limit(ceiling):
        return "Without that assumption, the data set no useful upper limit."
    return f"Whatever effect was expected, the probability is {numbers.at_most(ceiling)}."


def _bound(assessment: Assessment, voice: Voice) -> list[str]:
    bound, ceiling = assessment["posterior_at_most"], assessment["posterior_ceiling"]
    false_positive, needed = assessment["false_positive_at_least"], assessment["prior_needed"]
    assert bound is not None and ceiling is not None and false_positive is not None
    truth = voice.of_truth(assessment["direction"])
    if not numbers.is_useful_limit(bound):
        return [
            voice.flagged(f"The data set no useful upper limit on the probability {truth}") + ".",
            "It may be very high, but only a prior on the size of the effect could show that it is.",
        ]
    clauses = [
        f"the probability {truth} is {voice.flagged(numbers.at_most(bound))}",
        f"the chance that acting is a false positive is at least {numbers.percent_down(false_positive)}",
    ]
    if needed and needed["bound"] >= numbers.RESOLUTION:
        target = numbers.stated_percent(needed["target"])
        clauses.append(f"no prior below {numbers.percent_down(needed['bound'])} could reach {target}")
    sentences = [f"Supposing that {ASSUMPTION}, {', '.join(clauses[:-1])}, and {clauses[-1]}.", _ceiling(ceiling)]
    if assessment["data"]["p_relation"] == ">":
        sentences.append("The exact p was not given, so these limits may be far too generous.")
    return sentences


def _open_bound(assessment: Assessment, voice: Voice) -> list[str]:
    assert assessment["bound_at_limit"] is not None
    limit = voice.flagged(f"{numbers.percent_down(assessment['bound_at_limit'])} or higher")
    wanted = "unadjusted" if assessment["data"]["multiplicity_adjusted"] else "exact"
    return [
        f"The bound is {limit}.",
        f"No upper limit follows without the {wanted} p or the interval.",
        f"The bound supposes that {ASSUMPTION}, and the probability {voice.of_truth(assessment['direction'])} may lie "
        "anywhere below it.",
    ]


def _not_assessable(assessment: Assessment, voice: Voice) -> list[str]:
    if assessment["design"] != "superiority" and assessment["missing"] in ("prior", "effect_prior"):
        design = DESIGNS[assessment["design"]].lower()
        ignored = "A post hoc hypothesis has none that counts" if voice.timing == "post_hoc" else "None was given"
        return [
            f"A p-value sets no bound on the probability of {design}, which needs a prior on the size of the effect.",
            f"{ignored}, so the data stand alone.",
        ]
    sentences = [_MISSING[str(assessment["missing"])]]
    if (log_bound := assessment["log_bayes_factor_bound"]) and assessment["missing"] == "prior":
        factor = numbers.factor_up(log_bound)
        sentences.append(f"Supposing that {ASSUMPTION}, it multiplies the odds by at most {factor}.")
    return sentences


def event_text(assessment: Frame, event: str, voice: Voice) -> str:
    """An event with its limit: "of a worthwhile benefit (beyond 0.9)"."""
    words = voice.of_event(assessment, event)
    if event == "within_margin" and assessment["margin"]:
        return f"{words} (an effect {margin_text(assessment['margin'])})"
    if event == "worthwhile" and assessment["worthwhile"] is not None:
        return f"{words} (beyond {numbers.stated_number(assessment['worthwhile'])})"
    return words


def events_of(assessment: Frame, exact: Chances) -> list[str]:
    """The chances that an exact posterior gives, the leading one first."""
    first = leading_event(assessment)
    others = ["as_predicted", "worthwhile", "opposite", "lower", "higher"]
    return [first, *(event for event in others if event != first and chance_of(exact, event) is not None)]


def _exact(assessment: Assessment, exact: Exact, voice: Voice) -> list[str]:
    first, *others = events_of(assessment, exact)
    figure = voice.flagged(numbers.percent(chance_of(exact, first)))
    before = numbers.stated_percent(chance_of(exact["before"], first))
    sentences = [
        f"Under the stated prior on the effect, the probability {event_text(assessment, first, voice)} is {figure}, "
        f"against {before} beforehand."
    ]
    if others:
        clauses = [
            f"that {event_text(assessment, event, voice)} is {numbers.percent(chance_of(exact, event))}"
            for event in others
        ]
        sentences.append(capitalised(listed(clauses)).replace("That ", "The probability ", 1) + ".")
    if assessment["posterior_ceiling"] is not None and assessment["kind"] != "opposite":
        ceiling = assessment["posterior_ceiling"]
        if numbers.is_useful_limit(ceiling):
            truth = voice.of_truth(assessment["direction"])
            sentences.append(f"Whatever effect was expected, the probability {truth} is {numbers.at_most(ceiling)}.")
    return sentences


def natural_frequency(assessment: Assessment, voice: Voice) -> str:
    """The headline as a count of trials, or nothing where a count would add nothing."""
    bound = assessment["posterior_at_most"]
    if assessment["exact"] or bound is None or not assessment["log_bayes_factor_bound"] or not 1e-4 <= bound <= 0.9999:
        return ""
    trials = 100 if 0.01 <= bound <= 0.99 else 1000 if 0.001 <= bound <= 0.999 else 10_000
    real = "a real difference" if assessment["direction"] == "either" else "a real effect"
    real = "a real harm" if voice.concerns == "harm" and assessment["direction"] != "either" else real
    most = math.ceil(bound * trials - 1e-9)
    return f"On the bound’s assumption, of {trials:,} trials like this one, at most {most:,} would have {real}."
