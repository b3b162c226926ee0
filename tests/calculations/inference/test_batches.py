import math
import random
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest

from calculations import Claim, Finding, InvalidInput, assess, assess_many, posterior_probability
from calculations.inference import assessing
from calculations.inference.stacking import FEWEST_STACKED
from tests.calculations.cases import assessed, costs, counts, normal, pointers

LOWER = {"scale": "ratio", "direction": "lower"}
# Each takes a number from 0 to 1, so that no two rows of a stack are alike.
PLANS = [
    lambda u: {"prior": u, **LOWER},
    lambda u: {"prior": u, "scale": "ratio", "worthwhile": 1 + u, "consequences": costs(3)},
    lambda u: {"prior": u, "scale": "ratio", "direction": "higher", "opposite_share": 0.05 + u / 3},
    lambda u: {"prior": u, **LOWER, "planned_effect": u, "worthwhile": u**0.2, "consequences": costs(9 * u)},
    lambda u: {"prior": u, **LOWER, "planned_effect": u / 2, "alpha": 0.01, "chosen_unblinded": u > 0.5},
    lambda u: {"prior": u, **LOWER, "planned_effect": u / 2, "benchmark": 0.5 + u / 2},
    lambda u: {"prior": u, "scale": "difference", "planned_effect": u, "benchmark": u - 1},
    lambda u: {"prior": u, **LOWER, "effect_prior": normal(-u, 0.1 + u), "consequences": costs(2)},
    lambda u: {**LOWER, "effect_prior": [{"weight": u, "mean": -u, "sd": u}, {"weight": 1 - u, "mean": 1, "sd": 0.01}]},
    lambda u: {"scale": "ratio", "effect_prior": normal(0, u)},
    lambda u: {**LOWER, "design": "non_inferiority", "margin": 1 + u, "consequences": costs(19)},
    lambda u: {"scale": "ratio", "design": "equivalence", "margin": 1 + u, "effect_prior": normal(0, u)},
    lambda u: {"prior": u, "scale": "proportion", "direction": "higher", "benchmark": u, "planned_effect": u**0.5},
]
RESULTS = [
    lambda u, z: {"estimate": math.exp(z * u / 3), "se": u / 3},
    lambda u, z: {"estimate": 0.1 + u / 2, "ci": [u / 4, 0.4 + u / 2], "information": u},
    lambda u, z: {"estimate": math.exp(z * u / 3), "statistic": {"kind": "chi2", "value": z * z, "df": [1]}},
    lambda u, z: {"p": f"{u**6:.2g}", "observed": "as_predicted" if z > 0 else "opposite"},
    lambda u, z: {"p": f"<{u:.2g}", "observed": "as_predicted" if z > 0 else "opposite"},
]
# Results whose likelihood is not normal.
CURVES = [
    lambda u, z: {"estimate": math.exp(z * u / 3), "se": u / 3, "ci_df": 2 + 25 * u, "information": u},
    lambda u, z: {"estimate": math.exp(z / 9), "statistic": {"kind": "t", "value": z, "df": [30 + 99 * u]}},
    lambda u, z: {"p": f">{u:.2g}", "observed": "as_predicted"},
    lambda u, z: {"measure": "risk ratio", **counts(round(100 + 9 * z), 900, round(70 + 60 * u), 800)},
    lambda u, z: {"measure": "odds ratio", **counts(0, round(20 + 200 * u), round(3 + abs(z)), 90)},
]


def pair(fields):
    return Claim.from_fields(fields), Finding.from_fields(fields)


def assert_same(found, expected, path=""):
    assert type(found) is type(expected), path
    if isinstance(expected, dict):
        assert list(found) == list(expected), path
        for name in expected:
            assert_same(found[name], expected[name], f"{path}/{name}")
    elif isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_same(one, other, path)
    elif isinstance(expected, float):
        assert math.isclose(found, expected, rel_tol=1e-8, abs_tol=1e-12), path  # closer than `verify` asks
    else:
        assert found == expected, path


def assess_together(rows):
    """Checks each answer against `assess`, and says how many rows were worked out alone."""
    pairs = list(map(pair, rows))
    with mock.patch.object(assessing, "figures_of", wraps=assessing.figures_of) as alone:
        answers = assess_many(pairs)
    for answer, each in zip(answers, pairs, strict=True):
        assert_same(answer, assess(*each))
    return alone.call_count


def test_a_mixed_batch_is_worked_out_as_arrays_and_gives_what_each_result_does_alone():
    draw = random.Random(1)
    rows = [
        plan(draw.uniform(0.01, 0.99)) | result(draw.uniform(0.01, 0.99), draw.gauss(0, 3))
        for plan in PLANS
        for result in RESULTS
        for _ in range(3 * FEWEST_STACKED)
        if plan(0.5)["scale"] != "proportion" or result is RESULTS[1]
    ]
    draw.shuffle(rows)
    without_a_probability = sum(assessed(**row)["exact"] is None for row in rows)
    assert assess_together(rows) - without_a_probability < len(rows) / 20


@pytest.mark.parametrize("result", CURVES)
def test_like_results_with_a_curve_are_integrated_together_and_give_what_each_does_alone(result):
    draw = random.Random(2)
    rows = [
        plan(draw.uniform(0.01, 0.99)) | result(draw.uniform(0.01, 0.99), -abs(draw.gauss(0, 2)) - 0.5)
        for plan in (PLANS[3], PLANS[8], PLANS[10])
        for _ in range(2 * FEWEST_STACKED + 1)
    ]
    without_a_probability = sum(assessed(**row)["exact"] is None for row in rows)
    assert assess_together(rows) - without_a_probability < len(rows) / 4


def test_a_stack_of_risk_differences_may_mix_rare_outcomes_with_common_ones():
    plan = {"prior": 0.3, "scale": "difference", "measure": "risk difference", "worthwhile": 0.02}
    assert assess_together([plan | counts(30 * n, 1000, 30 * n + 9, 1000) for n in range(1, FEWEST_STACKED + 1)]) == 0


def test_a_curve_that_is_halved_to_the_limit_does_not_disturb_its_neighbours(monkeypatch):
    monkeypatch.setattr("calculations.numerics.tabulated._MOST_PANELS", 220)
    rows = [{"prior": 0.3, **LOWER, "estimate": 0.9**n, "se": 0.1, "ci_df": 30 * n} for n in range(1, 34)]
    assert assess_together(rows) == 0


@pytest.mark.parametrize(
    "odd",
    [
        {"estimate": 0.5, "se": 0.001},  # its Bayes factor is too large for a float
        {"estimate": 0.5, "se": 0.2, "ci_df": 4},
        {"estimate": 0.5, "se": 0.2, "effect_prior": normal(-0.5, 0)},
        counts(3, 40, 9, 40),
    ],
)
def test_a_row_that_the_stack_cannot_hold_is_worked_out_alone(odd):
    plan = {"prior": 0.3, **LOWER, "effect_prior": normal(-0.3, 0.2)}
    assert assess_together([plan | {"estimate": 0.8, "se": 0.1}] * FEWEST_STACKED + [plan | odd]) == 1


def test_a_verdict_that_the_last_digit_could_settle_is_worked_out_alone():
    plan = {**LOWER, "design": "non_inferiority", "margin": 1.3, "consequences": costs(1), "se": 0.1}
    assert assess_together([plan | {"estimate": 1.1}] * FEWEST_STACKED + [plan | {"estimate": 1.3}]) == 1


def test_no_two_answers_share_a_part():
    first, second, *_ = assess_many([pair({"prior": 0.3, "p": 1})] * FEWEST_STACKED)
    first["exact"]["before"].clear()
    first["bounds"]["sbb"].clear()
    assert_same(second, assessed(prior=0.3, p=1))


def test_a_refusal_keeps_its_place_and_spoils_no_other_result():
    claim = Claim.from_fields({"prior": 0.3, **LOWER})
    first, sideless, last = map(
        Finding.from_fields, ({"p": 0.05, "estimate": 0.8}, {"p": 0.05}, {"p": 0.2, "estimate": 1.1})
    )
    one, refusal, other = assess_many([(claim, first), (claim, sideless), (claim, last)])
    assert (one, other) == (assess(claim, first), assess(claim, last))
    assert isinstance(refusal, InvalidInput)
    assert [problem.pointer for problem in refusal.problems] == ["/observed"]


def test_no_results_give_no_answers():
    assert assess_many([]) == []


def test_a_few_plain_results_do_not_load_numpy():
    program = (
        "import sys; from calculations import *;"
        "assess_many([(Claim(prior=0.3), Finding.from_fields({'p': 0.05}))] * 20); assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("as_predicted", "share"), [(None, 0.2), (True, 0.2), (False, 0.2), (True, 0.5), (False, 0.05)]
)
def test_the_probability_of_many_p_values_is_that_of_each_alone(as_predicted, share):
    p = np.concatenate([[1, 5e-324], np.geomspace(1e-300, 1e-9, 20), np.geomspace(1e-9, 0.99, 150)])
    side = {"direction": "lower", "observed": "as_predicted" if as_predicted else "opposite"}
    fields = {"opposite_share": share} | ({} if as_predicted is None else side)
    for prior in (1e-40, 0.3):
        expected = [assessed(prior=prior, p=float(each), **fields)["exact"]["as_predicted"] for each in p]
        found = posterior_probability(prior, p, as_predicted=as_predicted, opposite_share=share)
        assert found == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_probability_takes_floats_or_arrays_that_broadcast():
    assert posterior_probability(0.3, 0.05, as_predicted=True) == pytest.approx(0.628, abs=1e-3)
    assert type(posterior_probability(0.3, 0.05)) is float
    assert posterior_probability(0.3, [], as_predicted=[]).size == 0
    table = posterior_probability([[0.3], [0.5]], 0.05, as_predicted=[True, False])
    assert table[1].tolist() == [posterior_probability(0.5, 0.05, as_predicted=side) for side in (True, False)]


@pytest.mark.parametrize(
    ("given", "pointer"),
    [
        ({"p": [0.05, 0]}, "/p"),
        ({"prior": 30}, "/prior"),
        ({"as_predicted": "opposite"}, "/as_predicted"),
        ({"as_predicted": [1, -1]}, "/as_predicted"),
        ({"as_predicted": [True, [False]]}, "/as_predicted"),
        ({"opposite_share": 0.9}, "/opposite_share"),
        ({"p": [0.1, 0.2, 0.3], "as_predicted": [True, False]}, ""),
    ],
)
def test_the_probability_refuses_what_it_cannot_read(given, pointer):
    assert pointers(posterior_probability, **{"prior": 0.3, "p": 0.05} | given) == [pointer]
