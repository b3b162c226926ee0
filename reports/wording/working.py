"""The working behind a prior, and what a prior implies before it is sealed, in words."""

from collections.abc import Mapping, Sequence

from calculations import Claim
from calculations.planning.foresight import Foresight, Needed, chance_before, event_of, threshold_for
from calculations.planning.trial import null_name
from calculations.planning.working import LEAST_SUGGESTED, MOST_SUGGESTED, Suggestion, UnitsDoubt, Worth
from registry.inputs.working import BaseRate, EarlierTrial, Working
from reports.wording import numbers
from reports.wording.terms import capitalised, isolated, listed

TRIALS_DISAGREE = (
    "Every earlier trial favours the hypothesis, but they disagree on the size of the effect. So together they count "
    "as weaker evidence than any one alone, and the figure may be too cautious."
)
_EVENTS = {
    "as_predicted": "the hypothesis",
    "worthwhile": "a worthwhile effect",
    "within_margin": "an effect within the margin",
}


def _sentence(text: str) -> str:
    return isolated(text) + ("" if text.endswith((".", "?", "!")) else ".")


def base_rate_text(rate: BaseRate) -> str:
    said = [f"{numbers.stated_percent(rate['rate'])}.", _sentence(rate["event"]), _sentence(rate["source"])]
    return " ".join([*said, _sentence(caveat)] if (caveat := rate.get("caveat")) else said)


def earlier_result(trial: EarlierTrial) -> str:
    parts = []
    if (estimate := trial.get("estimate")) is not None and (ci := trial.get("ci")):
        value, low, high = numbers.stated_alike(estimate, *ci)
        parts.append(f"{value} ({numbers.stated_percent(trial.get('ci_level', 0.95))} CI {low} to {high})")
    if arms := trial.get("arms"):
        given = filter(None, (arms["treated"], arms.get("control")))
        parts.append(" against ".join(f"{arm['events']:,} of {arm['n']:,}" for arm in given))
    elif patients := trial.get("patients"):
        parts.append(numbers.count(patients, "patient"))
    return ", ".join(parts)


def working_facts(working: Working) -> list[tuple[str, str]]:
    """All that was typed, and nothing that was worked out."""
    facts = []
    if rate := working.get("base_rate"):
        facts.append(("Base rate", base_rate_text(rate)))
    if start := working.get("start"):
        facts.append(("Starting point", numbers.stated_percent(start)))
    trials = working.get("trials", [])
    for number, trial in enumerate(trials, 1):
        counted = f"Counted at {numbers.stated_percent(trial['weight']) if trial['weight'] < 1 else 'full'} weight."
        differs = f" Differs in: {_sentence(why)}" if (why := trial.get("differs")) else ""
        label = f"Earlier trial {number}" if len(trials) > 1 else "Earlier trial"
        facts.append((label, f"{isolated(trial['name'])}: {earlier_result(trial)}. {counted}{differs}"))
    return facts


def steps_sentence(suggestion: Suggestion, working: Working) -> str:
    start, prior, trials = suggestion["start"], suggestion["prior"], len(working.get("trials", []))
    if start is None or prior is None:
        return ""
    begun = "" if working.get("start") else f"The base rate matches a prior of {numbers.stated_percent(start)}. "
    if not trials:
        return begun.strip() or f"With no earlier trial, the probability stays at {numbers.stated_percent(prior)}."
    subject = "The earlier trial takes" if trials == 1 else f"The {trials} earlier trials take"
    moved = f"from {numbers.stated_percent(start)} to {numbers.stated_percent(prior)}"
    end = {LEAST_SUGGESTED: "lowest", MOST_SUGGESTED: "highest"}.get(prior)
    return f"{begun}{subject} the probability {moved}{f', the {end} that other trials can give' if end else ''}."


def units_sentence(doubt: UnitsDoubt, working: Working) -> str:
    return f"{isolated(working['trials'][doubt['trial']]['name'])}: {doubt['message']}"


def range_sentence(suggestion: Suggestion) -> str:
    if suggestion["median"] is None or not suggestion["interval"]:
        return ""
    median, low, high = numbers.computed_alike(suggestion["median"], *suggestion["interval"])
    opening = "If the hypothesis is true, the effect" if suggestion["prior"] else "The effect"
    return f"{opening} is about {median} (90% range {low} to {high})."


def worth_sentence(worth: Worth | None, tau: float | None) -> str:
    if worth is None:
        return ""
    sizes = [
        f"{numbers.number(amount, 2)} {what}"
        for amount, what in ((worth["patients"], "patients"), (worth["events"], "events of a survival trial"))
        if amount
    ]
    if share := worth["share_of_trial"]:
        much = f"{numbers.number(share, 2)} times" if share >= 1 else f"{numbers.number(100 * share, 2)}% of"
        sizes.append(f"{much} the planned trial’s information")
    if not sizes:
        return ""
    after = "After the discount and the trials’ disagreement" if tau else "After any discount"
    return f"{after}, that evidence is worth about {', or '.join(sizes)}."


def choice_sentence(suggestion: Suggestion, prior: float | None, *, took_sizes: bool) -> str:
    """What the authors did with the working's answer."""
    done = []
    if (suggested := suggestion["prior"]) is not None:
        instead = f"chose {numbers.stated_percent(prior)} instead" if prior else "gave no single probability"
        done.append("accepted that probability" if prior == suggested else instead)
    if suggestion["effect_prior"]:
        done.append("took that range of effects" if took_sizes else "did not take that range of effects")
    return f"The authors {listed(done)}."


def success_sentence(claim: Claim, foresight: Foresight) -> str:
    if foresight["chance_of_success"] is None:
        return ""
    power = numbers.stated_percent(foresight["power"])
    if claim.margin:
        passes, sized = "excludes the margin", f"{power} power if the arms do not differ"
    else:
        level = numbers.stated_number(claim.alpha or 0.05)
        passes = f"gets {'one-sided ' * (bool(claim.alpha) and claim.alpha_sides == 1)}p < {level}"
        passes += "" if claim.direction == "either" else " on the predicted side"
        sized = f"{power} power for {'the planned effect' if claim.planned_size else 'the effect that you expect'}"
    return f"{numbers.chance(foresight['chance_of_success'])} that the trial {passes}, supposing {sized}."


def needed_sentence(claim: Claim, foresight: Foresight, needed: Needed) -> str:
    limits = []
    if (estimate := needed["estimate"]) is not None:
        limit = f"about {_effect(claim, estimate)}"
        if claim.direction == "either":
            limits.append(f"an estimate at least as far from {null_name(claim)} as {limit}, on either side")
        else:
            limits.append(f"an estimate of {limit} or {claim.direction}")
    if needed["p"] is not None:
        limits.append(f"two-sided p of about {numbers.number(needed['p'], 2)} or less")
    result = ", which is ".join(limits) or "any result on the predicted side"
    event, level = _EVENTS[foresight["event"]], numbers.stated_percent(foresight["threshold"])
    if foresight["prior_alone_passes"]:
        return f"{capitalised(result)}. The prior is above {level} already, but a weaker result would not support it."
    return f"{capitalised(result)}. That would put the probability of {event} above {level}."


def _effect(claim: Claim, value: float) -> str:
    return numbers.share(value) if claim.scale == "proportion" else numbers.number(value)


def planned_effect_warning(claim: Claim) -> str:
    assert claim.planned_effect is not None
    return (
        f"Your prior on the effect expects far more than the planned {_effect(claim, claim.planned_effect)}. A trial "
        "that found just that would count against the hypothesis. Check the sizes that you expect, and the "
        "weight of any earlier trial."
    )


def threshold_sentence(threshold: float) -> str:
    return f"So you would act once you were more than {numbers.stated_percent(threshold)} sure."


def rates_sentence(rates: Mapping[str, Sequence[float]]) -> str:
    """Rates of success by phase, to set beside a chance of success."""
    ranges = [
        " to ".join(dict.fromkeys(f"{each:.0%}" for each in (min(seen), max(seen)))) + f" in phase {phase}"
        for phase, seen in rates.items()
    ]
    return f"Compare the chance of success, and not the prior, with the base rates: {listed(ranges)}."


def prior_alone_warning(claim: Claim) -> str:
    before, level = numbers.chance(chance_before(claim) or 0), numbers.stated_percent(threshold_for(claim))
    passed = f"above your threshold for acting, {level}" if claim.costs else f"above {level}"
    return (
        f"The prior alone gives {_EVENTS[event_of(claim)]} a probability of {before}, which is {passed}. Readers will "
        "ask why a trial is needed. Check the prior"
        + (" and the costs. " if claim.costs else ". ")
        + "The report will never say “Act” on the prior alone."
    )
