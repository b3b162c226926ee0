"""Results given as each arm's counts or means."""

import math
import random

import numpy as np
import pytest
from scipy import optimize, stats

from calculations import posterior_bound
from calculations.numerics.binomial import log_likelihood
from calculations.numerics.exact_tests import binomial_p_values
from tests.calculations.cases import assessed, codes, costs, counts, normal, pointers, vectors

LOWER = {"prior": 0.5, "scale": "ratio", "direction": "lower"}
FALL = LOWER | {"scale": "difference"}
SINGLE = {"prior": 0.5, "scale": "proportion", "direction": "higher", "benchmark": 0.2}
RECOVERY = counts(482, 2104, 1110, 4321)
ONE_ARM = {"arms": {"treated": {"events": 10, "n": 40}}}
MEANS = {"arms": {"treated": {"mean": 14.1, "sd": 5.2, "n": 12}, "control": {"mean": 9.8, "sd": 3.9, "n": 11}}}


def test_counts_give_the_ratio_the_absolute_difference_and_the_number_needed_to_treat():
    data = assessed(**LOWER, **RECOVERY)["data"]
    assert (data["measure_from_arms"], data["p_source"], data["observed"]) == ("risk ratio", "arms", "as_predicted")
    assert [data["estimate"], *data["ci"]] == pytest.approx([0.892, 0.812, 0.979], abs=1e-3)
    assert data["arms"]["risk_difference"] == pytest.approx(-0.0278, abs=1e-4)
    assert data["arms"]["number_needed_to_treat"] == pytest.approx(36, abs=0.1)
    g_test = stats.chi2_contingency([[482, 1622], [1110, 3211]], correction=False, lambda_="log-likelihood")
    assert data["p"] == pytest.approx(g_test.pvalue)


def test_the_interval_of_a_risk_difference_is_newcombes():
    assert assessed(**FALL, **counts(56, 70, 48, 80))["data"]["ci"] == pytest.approx([0.0524, 0.3339], abs=1e-4)


def test_percentage_points_are_the_same_result_in_another_unit():
    plain = assessed(**FALL, **RECOVERY, worthwhile=0.02)
    points = assessed(**FALL, **RECOVERY, worthwhile=2, unit="percentage points")
    assert points["data"]["estimate"] == pytest.approx(100 * plain["data"]["estimate"])
    assert points["exact"]["worthwhile"] == pytest.approx(plain["exact"]["worthwhile"], rel=1e-5)


def test_means_give_welchs_test():
    welch = stats.ttest_ind_from_stats(14.1, 5.2, 12, 9.8, 3.9, 11, equal_var=False)
    assert assessed(**FALL, **MEANS)["data"]["p"] == pytest.approx(welch.pvalue)


def test_one_arm_is_tested_against_its_benchmark():
    result = assessed(**SINGLE, **ONE_ARM)
    assert (result["data"]["estimate"], result["posterior_at_most"]) == (0.25, 0.5)
    assert result["exact"]["as_predicted"] < 0.5


def test_an_estimate_beside_the_arms_is_what_is_assessed():
    adjusted = LOWER | {"measure": "hazard ratio", "estimate": 0.83, "ci": [0.75, 0.93]}
    result = assessed(**adjusted, **RECOVERY)
    assert result["exact"] == assessed(**adjusted)["exact"]
    assert (result["data"]["measure_from_arms"], result["data"]["arms"]["treated"]["events"]) == (None, 482)


def test_no_event_in_either_arm_is_no_evidence_about_a_ratio():
    result = assessed(**LOWER | {"prior": 0.9}, **counts(0, 100, 0, 50), consequences=costs(1))
    assert (result["data"]["observed"], codes(result)) == ("no_effect", {"empty_cell", "few_events"})
    assert result["exact"]["bayes_factor"] == pytest.approx(1, abs=1e-4)
    assert result["decision"]["undecided_because"] == "prior_alone"


def test_one_event_against_none_does_not_show_non_inferiority():
    exact = assessed(**LOWER, **counts(0, 10, 1, 10), design="non_inferiority", margin=1.3)["exact"]
    assert 0.7 < exact["within_margin"] < 0.9


@pytest.mark.parametrize("arms", [[(3, 10), (7, 12)], [(0, 5), (5, 5)], [(9, 9), (2, 40)], [(2, 10**8), (9, 10**8)]])
@pytest.mark.parametrize("measure", ["risk ratio", "odds ratio", "risk difference"])
def test_the_profile_is_the_best_over_the_control_risk(arms, measure):
    (a, n), (c, m) = arms
    best = stats.binom.logpmf(a, n, a / n) + stats.binom.logpmf(c, m, c / m)
    for effect in np.array([-0.7, 0.2]) * (min(1, 10 / n) if measure == "risk difference" else 1):
        ratio = np.exp(effect)
        low, high, treated = {
            "risk ratio": (0, min(1, 1 / ratio), lambda p, r=ratio: p * r),
            "odds ratio": (0, 1, lambda p, r=ratio: p * r / (1 - p + p * r)),
            "risk difference": (max(0, -effect), min(1, 1 - effect), lambda p, d=effect: p + d),
        }[measure]

        def cost(logit, low=low, high=high, treated=treated):
            risk = low + (high - low) / (1 + np.exp(-logit))
            return best - stats.binom.logpmf(a, n, treated(risk)) - stats.binom.logpmf(c, m, risk)

        expected = -optimize.minimize_scalar(cost, bounds=(-25, 25), method="bounded").fun
        assert log_likelihood(measure, arms, effect) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (LOWER | counts(11, 10, 2, 10), ["/arms/treated/events"]),
        (LOWER | counts(1.5, 10, 0, 0), ["/arms/treated/events", "/arms/control/n"]),
        (LOWER | {"arms": {"treated": {"n": 10}}}, ["/arms/treated/events"]),
        (LOWER | {"arms": {"control": {"events": 1, "n": 10}}}, ["/arms/treated"]),
        (FALL | {"arms": MEANS["arms"] | ONE_ARM["arms"]}, ["/arms/control"]),
        (FALL | {"arms": {"treated": {"mean": 1, "sd": 0, "n": 1}}}, ["/arms/treated/n", "/arms/treated/sd"]),
        (LOWER | RECOVERY | {"measure": "Hazard ratio"}, ["/arms"]),
        (LOWER | RECOVERY | {"measure": "HR"}, ["/arms"]),
        (FALL | RECOVERY | {"measure": "mean difference"}, ["/arms"]),
        (FALL | RECOVERY | {"worthwhile": 5}, ["/arms"]),
        (LOWER | MEANS, ["/arms"]),
        (FALL | MEANS | {"measure": "standardised mean difference"}, ["/arms"]),
        (LOWER | ONE_ARM, ["/arms/control"]),
        (SINGLE | RECOVERY, ["/arms/control"]),
        (SINGLE | {"estimate": 25, "ci": [14, 40]}, ["/estimate"]),
        (SINGLE | {"estimate": 0.25, "se": 0.07}, ["/se"]),
        (LOWER | RECOVERY | {"observed": "opposite"}, ["/observed"]),
        (LOWER | RECOVERY | {"information": 50}, ["/information"]),
        ({"prior": 0.5} | RECOVERY, ["/scale"]),
    ],
)
def test_each_fault_names_its_field(fields, expected):
    assert pointers(assessed, **fields) == expected


@pytest.mark.parametrize(("n", "p", "warned"), [(2, None, True), (2, "0.08", True), (40, None, False)])
def test_very_few_patients_come_with_a_warning(n, p, warned):
    assert ("few_events" in codes(assessed(**SINGLE, p=p, arms={"treated": {"events": 2, "n": n}}))) == warned


@pytest.mark.parametrize("row", vectors("exact_tests"), ids=lambda row: " ".join(row.values()))
def test_few_events_get_the_exact_p_that_r_gives(row):
    result = counts(row["a"], row["n"], row["c"], row["m"])
    if not row["m"]:
        del result["arms"]["control"]
    plan = {"prior": 0.3, "scale": row["measure"].split()[-1], "measure": row["measure"]}
    assessment = assessed(**plan, benchmark=row["benchmark"] or None, **result)
    is_integrated = row["m"] and row["benchmark"]
    assert assessment["data"]["p"] == pytest.approx(float(row["p"]), rel=1e-3 if is_integrated else 1e-8)
    assert assessment["posterior_at_most"] == pytest.approx(posterior_bound(0.3, assessment["data"]["p"]))
    assert assessment["exact"]["as_predicted"] <= assessment["posterior_ceiling"] + 1e-6
    assert set(assessment["bounds"]) == {"sbb", "ceiling", "eqlnq"}


@pytest.mark.parametrize("plan", [LOWER, FALL, LOWER | {"effect_prior": normal(-5, 1)}])
@pytest.mark.parametrize(("table", "ways"), [((0, 11, 1, 1), 12), ((0, 2, 2, 2), 6), ((0, 3, 3, 3), 20)])
def test_a_few_events_count_for_no_more_than_the_ways_in_which_chance_could_deal_them(plan, table, ways):
    result = assessed(**plan | {"direction": "either"}, **counts(*table))
    assert result["bayes_factor_ceiling"] == pytest.approx(ways, rel=0.011)
    assert 1 < result["exact"]["bayes_factor"] < result["bayes_factor_ceiling"]


def test_a_reported_p_is_checked_against_the_exact_test():
    derived = assessed(**LOWER, **counts(0, 11, 1, 1))
    fishers, chi_square = (assessed(**LOWER, **counts(0, 11, 1, 1), p=p) for p in ("0.083", "0.0005"))
    assert codes(fishers) == codes(derived)
    assert fishers["posterior_ceiling"] == derived["posterior_ceiling"]
    assert codes(chi_square) - codes(derived) == {"p_conflicts"}
    assert chi_square["posterior_at_most"] == derived["posterior_at_most"]


def test_a_tail_too_small_for_a_float_keeps_the_likelihood_ratios_p():
    result = assessed(**SINGLE | {"benchmark": 0.001}, arms={"treated": {"events": 500, "n": 500}})
    assert result["data"]["log_p"] == pytest.approx(500 * np.log(0.001), rel=0.01)


@pytest.mark.parametrize(
    ("scale", "estimate", "treated", "control"),
    [
        ("ratio", 0.6, {"events": 50, "n": 100}, {"events": 30, "n": 100}),
        ("difference", -4, {"mean": 14, "sd": 5, "n": 50}, {"mean": 10, "sd": 5, "n": 50}),
    ],
)
def test_an_estimate_that_the_arms_clearly_reverse_is_refused(scale, estimate, treated, control):
    result = {"prior": 0.5, "scale": scale, "direction": "lower", "estimate": estimate, "se": 0.2}
    assert list(pointers(assessed, **result, arms={"treated": treated, "control": control})) == ["/arms"]
    assert assessed(**result, arms={"treated": control, "control": treated})["data"]["observed"] == "as_predicted"


def test_one_arms_two_sided_exact_p_value_is_scipys():
    draw = random.Random(1)
    cases = [(events, n, risk) for n in (1, 2, 9, 10) for events in range(n + 1) for risk in (0.1, 0.2, 0.5, 0.7)]
    for n in (round(10 ** draw.uniform(1, 6)) for _ in range(100)):
        risk = draw.uniform(0.01, 0.99)
        cases.append((min(n, max(0, round(draw.gauss(n * risk, math.sqrt(n))))), n, risk))
    for events, n, risk in cases:
        expected = stats.binomtest(events, n, risk).pvalue
        assert binomial_p_values((events, n), risk, 2)[1] == pytest.approx(expected, rel=1e-6), (events, n, risk)
