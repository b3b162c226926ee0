"""What a plan says of passing, of costs and of bad input. test_sizes.py checks its sizes."""

import json
import math
import random

import numpy as np
import pytest
from scipy import special, stats

from calculations import InvalidInput, plan
from tests.calculations.cases import costs, normal, pointers, vectors
from tests.calculations.reference.posterior import posterior

LOWER = {"scale": "ratio", "direction": "lower", "prior": 0.3}
RISKS = LOWER | {"control_risk": 0.2, "treated_risk": 0.16}
ONE_ARM = {"scale": "proportion", "direction": "higher", "prior": 0.4, "benchmark": 0.2, "effect": 0.4}
NON_INFERIOR = {"design": "non_inferiority", "margin": 1.3}


def test_a_directional_claim_spends_half_of_a_two_sided_alpha():
    assert plan({"prior": 0.3})["predictive_values"]["ppv"] == pytest.approx(0.873, abs=5e-4)
    assert plan(LOWER)["alpha_of_claim"] == 0.025


def test_a_hazard_ratio_is_planned_in_events():
    sizing = plan(LOWER | {"effect": 0.75})["sizing"]
    assert (sizing["unit"], 2 * sizing["conventional"]["size_per_arm"]) == ("events", 380)  # Schoenfeld: 379.4


def test_a_given_size_sets_the_power():
    planned = plan(LOWER | {"effect": 0.75, "size_per_arm": 95})
    assert planned["power"] == pytest.approx(0.509, abs=1e-3)


def test_the_search_for_the_best_size_says_when_it_stops_short():
    fields = LOWER | {"effect": 0.999, "consequences": costs(1e9, 1e9), "cost_per_patient": 1e-3}
    assert plan(fields)["sizing"]["search_was_capped"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ["/prior"]),
        ({"prior": 0.3, "power": 0.01}, ["/power"]),
        (LOWER | {"effect": 1.3}, ["/effect"]),
        (LOWER | {"effect": 2, "scale": "difference"}, ["/sd"]),
        (LOWER | {"effect": 0.8, "cost_per_patient": 1}, ["/consequences/false_positive_cost"]),
        (LOWER | {"size_per_arm": 100}, ["/effect"]),
        (LOWER | {"design": "equivalence", "margin": 1.25}, ["/design"]),
        (LOWER | {"control_risk": 0.2}, ["/effect"]),
        (LOWER | {"treated_risk": 0.2}, ["/control_risk"]),
        (LOWER | {"effect": 0.8, "measure": "odds ratio"}, ["/control_risk"]),
        (LOWER | {"effect": 0.8, "drop_out": 0.1}, ["/control_risk"]),
        (RISKS | {"effect": 0.8}, ["/treated_risk"]),
        (RISKS | {"treated_risk": 0.3}, ["/treated_risk"]),
        (RISKS | {"treated_risk": 0.2}, ["/treated_risk"]),
        (RISKS | {"control_risk": 20}, ["/control_risk"]),
        (RISKS | {"measure": "risk difference"}, ["/measure"]),
        (RISKS | {"measure": "win ratio"}, ["/measure"]),
        (RISKS | {"sd": 1}, ["/sd"]),
        (RISKS | {"allocation": 0, "drop_out": 10}, ["/allocation", "/drop_out"]),
        (LOWER | {"direction": "higher", "control_risk": 0.6, "effect": 2}, ["/effect"]),
        (RISKS | NON_INFERIOR | {"scale": "difference", "margin": 10}, ["/margin"]),
        (LOWER | NON_INFERIOR | {"effect": 1.4}, ["/effect"]),
        (LOWER | {"benchmark": 0.7, "effect": 0.8}, ["/effect"]),
        (ONE_ARM | {"benchmark": None}, ["/benchmark"]),
        (ONE_ARM | {"effect": 40}, ["/effect"]),
        (ONE_ARM | {"effect": 0.1}, ["/effect"]),
        (ONE_ARM | {"effect": 0.201}, ["/effect"]),
        (ONE_ARM | {"allocation": 2}, ["/allocation"]),
        (ONE_ARM | {"size_per_arm": 2}, ["/size_per_arm"]),
    ],
)
def test_each_fault_in_a_plan_names_its_field(fields, expected):
    assert pointers(plan, fields) == expected


def test_assurance_is_continuous_where_the_effect_prior_is_centred_on_no_effect():
    def assurance(mean, sd):
        design = {"prior": 0.5, "direction": "higher", "scale": "difference", "effect": 5, "sd": 12}
        return plan(design | {"effect_prior": normal(mean, sd)})["sizing"]["conventional"]["assurance"]

    assert assurance(0, 5) == pytest.approx(assurance(1e-9, 5))
    assert assurance(1e-300, 1e12) == pytest.approx(0.5 + 0.5 * 0.025)


@pytest.mark.parametrize(
    "fields",
    [
        ONE_ARM | {"effect_prior": normal(math.log(0.4 / 0.6), 0)},
        LOWER | NON_INFERIOR | {"effect": 0.95, "effect_prior": normal(math.log(0.95), 0)},
    ],
)
def test_with_no_doubt_of_the_effect_assurance_is_the_power(fields):
    planned = plan(fields | {"prior": None})
    option = planned["sizing"]["conventional"]
    assert [option["assurance"], planned["chance_of_success"]] == pytest.approx([option["power"]] * 2)


@pytest.mark.parametrize("share", [0.05, 0.5])
def test_success_and_a_result_at_alpha_are_those_of_the_reference_model(share):
    fields = LOWER | {"opposite_share": share}
    planned, se = plan(fields | {"effect": 0.75, "size_per_arm": 150}), math.sqrt(4 / 300)
    result = {"estimate": math.exp(-stats.norm.isf(0.025) * se), "se": se}
    expected = posterior(fields | {"planned_effect": 0.75} | result)
    assert planned["chance_of_success"] == pytest.approx(expected["forecast"], abs=1e-6)
    assert planned["at_alpha"]["probability"] == pytest.approx(expected["as_predicted"], abs=1e-3)
    assert planned["at_alpha"]["posterior_at_most"] == pytest.approx(0.5128, abs=1e-4)


def test_the_power_alone_sets_the_chance_of_success():
    sized = plan(LOWER | {"effect": 0.99})
    assert plan(LOWER)["chance_of_success"] == pytest.approx(sized["chance_of_success"], abs=1e-5)


def test_a_single_arms_chance_of_success_is_near_that_of_trials_drawn_from_its_prior():
    planned, draw = plan(ONE_ARM | {"effect_prior": normal(-0.4, 0.5), "prior": None}), np.random.default_rng(1)
    option = planned["sizing"]["conventional"]
    events = draw.binomial(option["size_per_arm"], special.expit(draw.normal(-0.4, 0.5, 200_000)))
    assert planned["chance_of_success"] == pytest.approx((events >= option["events_to_pass"]).mean(), abs=0.005)


@pytest.mark.parametrize("row", vectors("success"), ids=lambda row: row["success"])
def test_the_chance_of_success_for_two_risks_is_the_sum_over_every_pair_of_counts(row):
    fields = {name: value for name, value in row.items() if value} | {
        "scale": "difference" if row["measure"] == "risk difference" else "ratio",
        "design": "non_inferiority" if row["margin"] else "superiority",
        "effect_prior": normal(float(row["mean"]), float(row["spread"])),
    }
    planned, expected = plan(fields), pytest.approx(float(row["success"]), abs=5e-4)
    assert planned["sizing"]["conventional"]["assurance"] == expected
    assert row["prior"] or planned["chance_of_success"] == expected


@pytest.mark.parametrize(
    ("trial", "simulated"),
    [
        (LOWER | {"control_risk": 0.4, "effect": 0.1}, 0.682),
        (LOWER | {"control_risk": 0.1, "effect": 3, "direction": "higher"}, 0.609),
        (ONE_ARM | {"benchmark": 0.01, "effect": 0.2}, 0.583),
    ],
)
def test_the_chance_of_success_with_few_events_is_that_of_trials_simulated_in_r(trial, simulated):
    # 400,000 trials each, with effects drawn from all three states. A normal estimate gives 0.625, 0.622 and 0.602.
    assert plan(trial | {"prior": 0.9})["chance_of_success"] == pytest.approx(simulated, abs=0.002)


def test_just_excluding_a_margin_is_the_confidence_level_unless_a_prior_says_more():
    flat = plan(LOWER | NON_INFERIOR | {"prior": None})
    assert (flat["at_alpha"]["probability"], flat["chance_of_success"]) == (pytest.approx(0.975), None)
    gloomy = plan(LOWER | NON_INFERIOR | {"prior": None, "effect_prior": normal(0.4, 0.1)})
    assert gloomy["at_alpha"]["probability"] < 0.8


def test_a_margin_has_no_p_value_that_a_bound_needs():
    planned = plan(LOWER | NON_INFERIOR | {"consequences": costs(4)})
    assert (planned["p_needed"], planned["p_needed_to_act"]) == (None, None)


@pytest.mark.parametrize("size", [1, 5, 60, 2000])
@pytest.mark.parametrize("false_positive_cost", [0.01, 1, 100])
@pytest.mark.parametrize("allocation", [0.2, 5])
def test_no_cut_off_for_two_risks_costs_less_than_the_best(size, false_positive_cost, allocation):
    fields = RISKS | {"treated_risk": 0.05, "allocation": allocation, "size_per_arm": size}
    best = plan(fields | {"consequences": costs(false_positive_cost)})["sizing"]["best_cut_off"]
    for alpha in stats.norm.sf([step / 4 for step in range(1, 30)]):
        other = plan(fields | {"alpha": alpha, "alpha_sides": 1, "prior": None})["sizing"]["conventional"]
        loss = 0.7 * false_positive_cost * other["alpha_one_sided"] + 0.3 * other["beta"]
        assert best["error_loss"] <= loss * (1 + 1e-12)
    assert best["error_loss"] <= min(0.7 * false_positive_cost, 0.3) * (1 + 1e-12)


@pytest.mark.parametrize(
    "trial",
    [
        ONE_ARM | {"drop_out": 0.1},
        ONE_ARM | {"direction": "lower", "benchmark": 0.4, "effect": 0.2},
        RISKS | {"treated_risk": 0.05, "allocation": 1.5, "drop_out": 0.1},
        LOWER | {"effect": 0.5, "control_risk": 0.6, "measure": "hazard ratio", "drop_out": 0.2},
    ],
)
def test_the_best_size_costs_least_and_pays_for_everyone_enrolled(trial):
    fields = trial | {"consequences": costs(3000, 2000), "cost_per_patient": 1}
    best = plan(fields)["sizing"]["best_size"]
    assert best["total_loss"] == pytest.approx(best["error_loss"] + best["enrolled"]["total"])
    without_search = fields | {"cost_per_patient": None}
    options = [plan(without_search | {"size_per_arm": size})["sizing"]["best_cut_off"] for size in range(8, 200)]
    assert best["total_loss"] == pytest.approx(min(each["error_loss"] + each["enrolled"]["total"] for each in options))


@pytest.mark.filterwarnings("error")
def test_extreme_trials_give_finite_json_or_a_refusal():
    draw, outcomes = random.Random(13), set()
    chances = [1e-200, 1e-6, 0.01, 0.2, 0.5, 0.9, 1 - 1e-6, 1 - 1e-15]
    effects = [-1e9, -0.999, -0.1, 0, 1e-20, 1e-3, 0.1, 0.7, 0.999, 1.3, 999, 1e25]
    optional = {
        "measure": ["hazard ratio", "odds ratio"],
        "sd": [1e-20, 1, 1e9],
        "alpha": [1e-99, 1e-9, 0.99],
        "power": [0.03, 0.5, 1 - 1e-15],
        "allocation": [0.01, 1.5, 100],
        "drop_out": [0, 0.9],
        "size_per_arm": [1, 2, 50, 10**9],
        "consequences": [costs(1e-9), costs(1), costs(1e9)],
        "effect_prior": [normal(0, 1e-9), normal(0, 50)],
        "prior": chances,
    }
    for _ in range(4000):
        fields = {"scale": draw.choice(["ratio", "difference", "proportion"]), "prior": 0.3}
        fields |= {"direction": draw.choice(["lower", "higher"])}
        fields |= draw.choice([{"effect": draw.choice(effects)}, {"treated_risk": draw.choice(chances)}])
        fields |= draw.choice([{}, {"control_risk": draw.choice(chances)}])
        null = draw.choice(effects)
        fields |= draw.choice([{}, {"benchmark": null}, NON_INFERIOR | {"margin": null}])
        fields |= {name: draw.choice(values) for name, values in optional.items() if draw.random() < 0.25}
        try:
            planned = plan(fields)
        except InvalidInput:
            continue
        json.dumps(planned, allow_nan=False)
        outcomes.add(planned["sizing"]["outcome"])
    assert len(outcomes) == 6
