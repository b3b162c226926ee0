import math
import random

import numpy as np
import pytest
from scipy.stats import norm

from calculations import Claim, Finding, InvalidInput, assess, foresee, plan, prior_matching, suggest_prior
from calculations.planning.previews import design_se

CLAIM = {"scale": "ratio", "direction": "lower", "planned_effect": 0.75}
MARGIN = {"scale": "ratio", "direction": "lower", "design": "non_inferiority", "margin": 1.3}
DIFFERENCE = {"scale": "difference", "direction": "lower"}
PHASE_2 = {"estimate": 0.68, "ci": [0.47, 0.98], "weight": 0.5}
SE = math.log(0.98 / 0.47) / (2 * norm.ppf(0.975))


def suggest(*trials, claim=CLAIM, start=0.4):
    return suggest_prior(claim | {"working": {"start": start, "trials": list(trials)}})


def costs(ratio):
    return {"consequences": {"false_positive_cost": ratio, "false_negative_cost": 1}}


@pytest.mark.parametrize("weight", [0.01, 0.25, 0.5, 1])
def test_the_prior_and_its_range_are_those_of_a_likelihood_raised_to_the_weight(weight):
    effects = np.arange(0.0005, 40, 0.001)
    past = sum(w * norm.pdf(effects, 0, sd * SE) for w, sd in [(0.6341, 1.741), (0.3038, 5.499), (0.0621, 34.65)])
    planned = -math.log(0.75)
    sizes = 0.9 * norm.pdf(effects, planned, planned / 1.645) + 0.1 * past

    def likelihood(effect):
        return np.exp(-weight * ((effect + math.log(0.68)) / SE) ** 2 / 2)

    real = sizes / sizes.sum() * likelihood(effects)
    false = 0.8 * likelihood(0) + 0.2 * (past / past.sum() * likelihood(-effects)).sum()
    high, median, low = np.exp(-np.interp([0.05, 0.5, 0.95], real.cumsum() / real.sum(), effects))

    found = suggest(PHASE_2 | {"weight": weight})
    assert found["prior"] == round(0.4 * real.sum() / (0.4 * real.sum() + 0.6 * false), 2)
    assert [found["median"], *found["interval"]] == pytest.approx([median, low, high], abs=0.003)
    assert found["worth"]["events"] == pytest.approx(weight * 4 / SE**2)


def test_counts_are_worth_their_discounted_patients_and_less_when_trials_disagree():
    def counts(events):
        return {"arms": {"treated": {"events": events, "n": 200}, "control": {"events": 60, "n": 200}}, "weight": 0.5}

    assert suggest(counts(40), counts(40))["worth"]["patients"] == pytest.approx(400)
    at_odds = suggest(counts(20), counts(90))
    assert at_odds["tau"] > 0
    assert at_odds["worth"]["patients"] < 40
    assert suggest(counts(40), PHASE_2)["worth"]["patients"] is None


def test_a_margin_gets_the_discounted_estimate_as_its_effect_prior():
    found = suggest(PHASE_2, claim=MARGIN, start=None)
    assert found["prior"] is None
    assert found["effect_prior"] == [pytest.approx({"weight": 1, "mean": math.log(0.68), "sd": SE * 2**0.5}, abs=1e-4)]


@pytest.mark.parametrize("rate", [0.24, 0.289, 0.581])
def test_a_matching_prior_gives_its_rate_in_the_planner(rate):
    planned = plan({"prior": prior_matching(rate), "direction": "lower"})
    assert planned["chance_of_success"] == pytest.approx(rate, abs=0.004)


def test_every_suggestion_is_a_sound_hypothesis_that_leans_as_its_trial_does():
    chance = random.Random(17)
    for _ in range(150):
        se, z, start = chance.uniform(0.03, 1), chance.uniform(-6, 6), chance.uniform(0.05, 0.9)
        low, estimate, high = (math.exp((-z + end) * se) for end in (-1.96, 0, 1.96))
        trial = {"estimate": estimate, "ci": [low, high], "weight": chance.uniform(0.3, 1)}
        claim = CLAIM | {"planned_effect": chance.choice([None, 0.75])}
        found = suggest(trial, claim=claim, start=start)
        Claim.from_fields(claim | found)
        assert found["interval"][0] < found["median"] < found["interval"][1] < 1
        if abs(z) > 3:
            assert (found["prior"] > start) == (z > 0)


@pytest.mark.parametrize(
    ("working", "pointer", "code"),
    [
        ({}, "/working/start", "missing"),
        ({"base_rate": {"rate": 0.732}}, "/working/start", "missing"),
        ({"start": 0.4, "trials": [PHASE_2 | {"weight": 50}]}, "/working/trials/0/weight", "out_of_range"),
        ({"start": 0.4, "trials": [PHASE_2 | {"ci": None}]}, "/working/trials/0/ci", "missing"),
        ({"start": 0.4, "trials": [PHASE_2, PHASE_2 | {"estimate": 2}]}, "/working/trials/1/ci", "inconsistent"),
    ],
)
def test_a_faulty_working_is_refused(working, pointer, code):
    with pytest.raises(InvalidInput) as refusal:
        suggest_prior(CLAIM | {"working": working})
    assert [(each.pointer, each.code) for each in refusal.value.problems] == [(pointer, code)]


@pytest.mark.parametrize("fields", [CLAIM | {"prior": 0.3}, CLAIM | {"prior": 0.6, "worthwhile": 0.9}, MARGIN])
def test_the_verdict_turns_at_the_result_that_is_needed(fields):
    claim = Claim.from_fields(fields | costs(9))
    needed = foresee(claim)["needed"]["estimate"]
    results = (Finding.from_fields({"estimate": needed * by, "se": design_se(claim)}) for by in (0.999, 1.001))
    assert [assess(claim, result)["decision"]["verdict"] for result in results] == ["act", "do_not_act"]


def test_the_chance_of_success_is_the_planners():
    planned = plan({"prior": 0.3, "scale": "ratio", "direction": "lower", "effect": 0.75, "power": 0.9})
    foreseen = foresee(Claim.from_fields(CLAIM | {"prior": 0.3, "power": 0.9}))
    assert foreseen["chance_of_success"] == pytest.approx(planned["chance_of_success"], abs=0.002)


@pytest.mark.parametrize(
    ("fields", "passes"),
    [
        (CLAIM | {"prior": 0.81} | costs(4), True),
        (CLAIM | {"prior": 0.79} | costs(4), False),
        (CLAIM | {"prior": 0.81, "worthwhile": 0.8} | costs(4), False),
        (MARGIN | {"effect_prior": [{"mean": 0, "sd": 0.1}]}, True),
        (MARGIN | {"effect_prior": [{"mean": 0, "sd": 0.3}]}, False),
        (MARGIN, False),
    ],
)
def test_a_prior_that_passes_alone_is_noticed(fields, passes):
    assert foresee(Claim.from_fields(fields))["prior_alone_passes"] is passes


@pytest.mark.parametrize(
    ("claim", "trial", "code"),
    [
        (CLAIM, {"estimate": 68, "ci": [47, 98]}, "ratio_looks_per_cent"),
        (DIFFERENCE | {"planned_effect": -0.1}, {"estimate": -15, "ci": [-30, 0]}, "units_look_different"),
        (DIFFERENCE | {"planned_effect": -10}, {"estimate": -0.15, "ci": [-0.3, 0]}, "units_look_different"),
    ],
)
def test_an_earlier_trial_that_looks_a_hundred_times_off_is_named(claim, trial, code):
    size = claim["planned_effect"]
    sound = {"estimate": size, "ci": sorted([size / 2, size * 1.5]), "weight": 1}
    warnings = suggest(sound, trial | {"weight": 1}, claim=claim)["warnings"]
    assert [(each["trial"], each["code"]) for each in warnings] == [(1, code)]


def test_two_clear_benefits_that_pool_to_less_than_either_are_noticed():
    large, small = ({"estimate": at, "ci": [at * 0.9, at / 0.9], "weight": 1} for at in (0.5, 0.8))
    both = suggest(large, small)
    assert both["prior"] < 0.6 < min(suggest(large)["prior"], suggest(small)["prior"])
    assert both["trials_disagree"]
    harm = {"estimate": 1.2, "ci": [1, 1.44], "weight": 1}
    assert not any(suggest(*trials)["trials_disagree"] for trials in ([small], [small, small], [large, harm]))


@pytest.mark.parametrize(("expected", "counts_against"), [(0.3, True), (0.7, False), (0.98, False)])
def test_a_prior_under_which_the_planned_effect_would_be_bad_news_is_noticed(expected, counts_against):
    claim = Claim.from_fields(CLAIM | {"prior": 0.6, "effect_prior": [{"mean": math.log(expected), "sd": 0.09}]})
    assert foresee(claim)["planned_effect_counts_against"] is counts_against
