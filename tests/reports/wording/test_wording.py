import itertools
import re

import pytest
from django.template.loader import render_to_string

from calculations import Claim, Finding, InvalidInput, assess
from reports.presenter.explanation import explain
from reports.wording import Voice, gist, headline, result_text, summary
from reports.wording.decision import turning_point
from reports.wording.method_1 import first_recorded
from tests.calculations.cases import assessed, counts

RATIO = {"scale": "ratio", "direction": "lower"}
SLAB = [{"weight": 1, "mean": -0.22, "sd": 0.15}]
MARGIN = {**RATIO, "design": "non_inferiority", "margin": 1.3}


def costs(false_positive, false_negative=1):
    return {"consequences": {"false_positive_cost": false_positive, "false_negative_cost": false_negative}}


def read(timing=None, concerns=None, **fields):
    return summary(assessed(**fields), concerns, timing)


def page_text(template, **context):
    html = render_to_string(f"reports/{template}.html", {"level": 2, **context})
    return " ".join(re.sub(r"<svg.*?</svg>|<[^>]+>", " ", html, flags=re.S).split())


def explained(**fields):
    claim, finding = Claim.from_fields(fields), Finding.from_fields(fields)
    return page_text("sections", sections=explain(claim, assess(claim, finding), finding=finding))


def test_a_result_gets_both_figures_and_why_one_passes_the_other():
    assert read(**RATIO, prior=0.3, p=0.05, observed="as_predicted") == (
        "The result leans towards benefit, but does not settle it. The probability of benefit went from 30% to 62.8%. "
        "That of harm is 1.2%. The p-value alone can raise 30% to at most 51.3% (Ruberg’s bound). The whole result can "
        "give more than the p-value alone, since it also counts the effect’s direction and size."
    )


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"prior": 0.5, "estimate": 0.56, "p": "2e-8"}, "points strongly to benefit"),
        ({"prior": 0.5, "estimate": 2.5, "ci": [1.5, 4.2]}, "points to harm"),
        ({"prior": 0.3, "estimate": 1.25, "se": 0.1}, "leans towards harm, but does not settle it"),
        ({"prior": 0.7, "planned_effect": 0.75, "estimate": 0.96, "ci": [0.81, 1.14]}, "counts against benefit"),
        ({"prior": 0.3, "p": 0.6, "estimate": 1.05}, "falls on the opposite side, and gives no sign of benefit"),
        ({"prior": 0.01, "estimate": 0.55, "ci": [0.37, 0.83]}, "leans towards benefit, which remains in doubt"),
        # ANDROMEDA-SHOCK, p = 0.06, under a prior with no lump at no effect.
        (
            {"effect_prior": [{"mean": 0, "sd": 0.392}], "estimate": 0.75, "ci": [0.55, 1.02]},
            "leans towards benefit, but does not settle it",
        ),
        (
            {**MARGIN, "margin": 1.8, "estimate": 1.33, "ci": [1.1, 1.61]},
            "points strongly to non-inferiority; its whole interval lies on the side of harm",
        ),
        # A high prior that the data hardly moved.
        ({"prior": 0.97, "estimate": 0.9, "ci": [0.73, 1.1]}, "neither shows nor rules out benefit"),
        (
            {"prior": 0.5, "worthwhile": 0.8, "estimate": 0.95, "ci": [0.93, 0.97]},
            "points strongly to benefit, though too little to matter",
        ),
        ({**MARGIN, "estimate": 0.98, "ci": [0.8, 1.2]}, "points strongly to non-inferiority"),
        ({**MARGIN, "estimate": 1.1, "ci": [0.91, 1.33]}, "leans towards non-inferiority, but does not settle it"),
        (
            {**MARGIN, "effect_prior": [{"mean": 0, "sd": 0.1}], "estimate": 1.5, "ci": [1, 2.25]},
            "counts against non-inferiority",
        ),
    ],
)
def test_the_gist_says_helped_harmed_or_unknown(fields, words):
    assert gist(assessed(**RATIO | fields), Voice()) == words


def test_a_large_p_lowers_the_probability_and_is_given_no_bound():
    text = read(prior=0.3, p=0.9)
    assert (
        "went from 30% to 13.8%. That of no effect is 86.2%. The p-value alone cannot raise the prior of 30%." in text
    )
    assert "at most" not in text


def test_a_censored_p_gives_a_lower_limit_and_no_upper_one():
    text = read(prior=0.3, p="<0.001")
    assert "went from 30% to at least 92.5%" in text
    assert text.endswith("Ruberg’s bound needs the exact, unadjusted p-value, and would be 95.8% or higher.")


def test_an_overwhelming_result_is_not_called_certain():
    assert read(prior=0.3, p="1e-400").endswith("to over 99.9%. So small a p-value sets no useful upper limit.")


def test_a_hypothesis_without_a_direction_claims_only_a_difference():
    text = read(prior=0.3, p=0.05)
    assert "The probability of a difference" in text and "benefit" not in text


def test_a_feared_harm_that_came_true_is_called_harm():
    text = read(concerns="harm", prior=0.3, scale="ratio", direction="higher", estimate=1.4, ci=[1.1, 1.78])
    assert text.startswith("The result leans towards harm, but does not settle it. The probability of harm went")


def test_no_support_for_a_harm_is_not_called_safety():
    text = read(concerns="harm", prior=0.3, scale="ratio", direction="higher", estimate=1.3, ci=[0.6, 2.8], **costs(1))
    assert text.endswith("That does not show that the treatment is safe.")


def test_a_safety_margin_does_not_call_the_better_side_harm():
    assert "harm" not in read(concerns="harm", **MARGIN, estimate=0.7, ci=[0.6, 0.82])


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"prior": 0.5, "p": 0.001, "estimate": 0.75}, "Act: the probability of benefit passes the threshold of 80%."),
        (
            {"prior": 0.3, "effect_prior": SLAB, "worthwhile": 0.75, "estimate": 0.8, "ci": [0.7, 0.92]},
            "Do not act: the probability of a worthwhile benefit does not pass the threshold of 80%.",
        ),
        (
            {"prior": 0.9, "effect_prior": SLAB, "estimate": 1.02, "ci": [0.7, 1.49]},
            "Undecided: the probability of benefit passes the threshold of 80% only because the prior did.",
        ),
        (
            {"prior": 0.3, "p": "<0.05", "observed": "as_predicted"},
            "Undecided: as the result was given, the probability of benefit may lie on either side of the threshold "
            "of 80%.",
        ),
    ],
)
def test_a_verdict_names_the_probability_that_it_rests_on(fields, verdict):
    assert read(**RATIO, **fields, **costs(4)).endswith(verdict)


def test_an_effect_prior_alone_gives_the_chances_of_benefit_and_harm():
    text = read(**RATIO, effect_prior=[{"mean": 0, "sd": 0.392}], estimate=0.75, ci=[0.55, 1.02])
    assert "went from 50.0% to 95.5%. That of harm is 4.5%. The prior takes some effect for granted" in text


def test_a_prior_chosen_with_hindsight_is_flagged_and_cannot_justify_acting():
    fields = {**RATIO, "effect_prior": SLAB, "estimate": 0.75, "ci": [0.64, 0.89], **costs(1)}
    text = read(timing="retrospective", chosen_unblinded=True, **fields)
    assert text.count("prior chosen after the results were known") == 1
    assert text.endswith("but hindsight cannot justify acting.")


@pytest.mark.parametrize(("estimate", "side"), [(0.7, "lower"), (1 / 0.7, "higher")])
def test_a_plain_difference_in_either_direction_does_not_look_refuted(estimate, side):
    assessment = assessed(scale="ratio", effect_prior=[{"mean": 0, "sd": 0.3}], estimate=estimate, se=0.1)
    assert headline(assessment, Voice())[:2] == ("over 99.9%", f"of a {side} value with treatment")


def test_a_doubt_about_units_comes_before_the_figure():
    plan = {**MARGIN, "scale": "difference", "margin": 10, "unit": "%"}
    assert read(**plan, estimate=-0.08, ci=[-0.15, -0.01]).startswith("Check the units")


def test_a_p_that_the_interval_contradicts_is_named_before_any_figure():
    text = read(**RATIO, prior=0.3, p="0.0001", estimate=0.97, ci=[0.85, 1.11])
    assert text.startswith("The p-value and the interval disagree")
    assert "neither shows nor rules out benefit" in text


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"p": "0.025", "sides": 1}, "p = 0.05 (two-sided; reported as 0.025, one-sided)"),
        ({"p": "0.6", "multiplicity_adjusted": True}, "p reported as 0.6, adjusted for multiplicity"),
        ({"estimate": 0.8, "ci": [0.64, 1]}, "0.80 (95% CI 0.64 to 1.00), p = 0.05 (derived)"),
        ({"p": "<0.01", "estimate": 0.5, "se": 0.2}, "0.5 (SE 0.2), p = 0.00053 (derived; reported as <0.01)"),
    ],
)
def test_a_p_of_our_making_does_not_pass_for_the_reported_one(fields, text):
    assert result_text(assessed(prior=0.3, scale="ratio", **fields)["data"]) == text


@pytest.mark.parametrize(
    ("p", "words"),
    [
        # 62.8% is odds of 1.7, and 16.7% would be odds of 1 to 5.
        (0.05, "unless a false positive is more than 1.7 times as bad as a false negative"),
        (0.9, "only if a false negative is more than 5 times as bad as a false positive"),
        ("<0.05", "if a false positive is less than 1.7 times as bad as a false negative"),
    ],
)
def test_the_cost_ratio_at_which_the_choice_turns_is_the_odds(p, words):
    assert turning_point(assessed(**RATIO, prior=0.3, p=p, observed="as_predicted")) == (
        f"The odds favour acting {words}."
    )


@pytest.mark.parametrize(
    ("prior", "p", "words"),
    [
        # These priors end within a point of 50%.
        (0.205, 0.05, "unless a false positive is worse than a false negative"),
        (0.2, 0.05, "only if a false negative is worse than a false positive"),
        (0.205, "<0.05", "if a false positive is less bad than a false negative"),
    ],
)
def test_at_even_odds_the_choice_turns_on_which_error_is_worse(prior, p, words):
    assert turning_point(assessed(**RATIO, prior=prior, p=p, observed="as_predicted")) == (
        f"The odds favour acting {words}."
    )


def test_without_costs_both_errors_are_still_named_with_their_chances():
    text = explained(**RATIO, prior=0.3, p=0.05, observed="as_predicted")
    assert "False positive Acting on a false hypothesis 37.2% if acting" in text
    assert "False negative Not acting on a true one 62.8% if not" in text
    assert "No costs were given. The odds favour acting unless" in text


@pytest.mark.parametrize(("unit", "text"), [(None, "−0.100 (95% CI"), ("percentage points", "−10.00 (95% CI")])
def test_a_risk_difference_from_counts_is_in_the_units_of_the_hypothesis(unit, text):
    arms = {"treated": {"events": 200, "n": 1000}, "control": {"events": 300, "n": 1000}}
    plan = {"prior": 0.3, "scale": "difference", "direction": "lower", "measure": "risk difference", "unit": unit}
    assert result_text(assessed(**plan, arms=arms)["data"]).startswith(text)


@pytest.mark.parametrize(
    ("plan", "counts", "text"),
    [
        # VIGOR's heart attacks: 4.98 (1.70 to 14.55) in R.
        ({"scale": "ratio"}, (20, 4047, 4, 4029), "5.0 (95% CI 1.7 to 14.6)"),
        ({"scale": "difference", "unit": "%"}, (44, 124, 60, 125), "−12.5 (95% CI −24.2 to −0.3)"),
    ],
)
def test_an_estimate_from_counts_keeps_enough_digits(plan, counts, text):
    arms = {"treated": {"events": counts[0], "n": counts[1]}, "control": {"events": counts[2], "n": counts[3]}}
    assert result_text(assessed(prior=0.3, **plan, arms=arms)["data"]).startswith(text)


def test_a_precise_null_says_that_its_precision_was_not_weighed_without_a_planned_effect():
    result = {**RATIO, "prior": 0.7, "estimate": 1.001, "ci": [0.98, 1.022]}
    assert "a narrow interval counts for no more than a wide one" in read(**result)
    assert "narrow interval" not in read(**result, planned_effect=0.9)


def test_a_shrunken_proportion_is_in_the_units_of_the_estimate():
    plan = {"scale": "proportion", "direction": "higher", "benchmark": 0.2, "prior": 0.4}
    assert re.search(r"Shrunken estimate 2\d\.\d% ", explained(**plan, arms={"treated": {"events": 10, "n": 40}}))


def test_a_result_of_method_1_says_what_it_first_said_only_where_that_differs():
    today = assessed(**RATIO, prior=0.3, p=0.05, observed="as_predicted", **costs(1))
    recorded = {**today, "method_version": 1, "exact": None, "decision": {"verdict": "not_ruled_out"}}
    assert first_recorded(recorded, today) == (
        "It was first recorded under method 1, with the verdict “acting is not ruled out”."
    )
    assert first_recorded({**recorded, "decision": None}, today) == ""


CLAIMS = [
    {"prior": 0.3},
    {"prior": 1e-9, **RATIO},
    {"prior": 0.999999, **RATIO},
    {**RATIO},
    {"prior": 0.3, "planned_effect": 0.8, "worthwhile": 0.9, **RATIO},
    {"prior": 0.3, "effect_prior": SLAB, "worthwhile": 0.9, **RATIO},
    {"prior": 0.3, "effect_prior": SLAB, "scale": "ratio"},
    {"prior": 0.3, "effect_prior": [{"mean": -0.2, "sd": 0}], **RATIO},
    {"effect_prior": [{"weight": 0.5, "mean": 0, "sd": 0}, {"weight": 0.5, "mean": 0, "sd": 90}], **RATIO},
    {"effect_prior": SLAB, "scale": "difference"},
    {"effect_prior": SLAB, "scale": "ratio", "worthwhile": 0.9},
    {"effect_prior": SLAB, "worthwhile": 0.9, **MARGIN},
    {"effect_prior": SLAB, "design": "equivalence", "margin": 1.25, "scale": "ratio"},
    MARGIN,
]
FINDINGS = [
    {"p": "0.05", "observed": "as_predicted"},
    {"p": "1e-9999", "observed": "as_predicted"},
    {"p": ">0.05", "observed": "opposite"},
    {"p": "<0.9", "observed": "as_predicted"},
    {"p": "0.01", "multiplicity_adjusted": True, "estimate": 0.7},
    {"estimate": 0.75, "ci": [0.64, 0.89]},
    {"estimate": 1.0, "se": 0.1},
    {"estimate": 3.0, "se": 1e-9},
    {"estimate": 1e-20, "se": 1e9},
    {"p": 1.0, "estimate": 0.99},
    {"arms": {"treated": {"events": 0, "n": 30}, "control": {"events": 9, "n": 31}}},
]


@pytest.mark.parametrize("claim_fields", CLAIMS)
def test_every_form_of_prior_and_result_is_worded_within_the_rules(claim_fields):
    forbidden = re.compile(
        r"significan|confirmatory|exploratory|(?<!false )(positive|negative)"
        r"|(?<![\d.(])(0|100)(\.0+)?%|\bnan\b|\binf\b",
        re.I,
    )
    worded = 0
    for finding_fields, stakes in itertools.product(FINDINGS, ({}, costs(4))):
        claim, finding = Claim.from_fields(claim_fields | stakes), Finding.from_fields(finding_fields)
        try:
            assessment = assess(claim, finding)
        except InvalidInput:
            continue
        text = summary(assessment) + page_text("sections", sections=explain(claim, assessment, finding=finding))
        assert not forbidden.search(text), (finding_fields, text)
        assert " None" not in text
        worded += 1
    assert worded >= 8


@pytest.mark.parametrize(
    ("table", "opening"),
    [
        ((0, 9, 4, 10), "The result leans towards benefit"),
        ((0, 1000, 8, 1000), "The result points strongly to benefit"),
    ],
)
def test_a_few_events_point_to_an_effect_only_if_their_exact_test_does(table, opening):
    text = read(prior=0.5, **RATIO, **counts(*table))
    assert text.startswith(opening)
    assert "With so few events and no planned effect" in text
    assert "With so few events" not in read(prior=0.5, **RATIO, **counts(*table), planned_effect=0.5)
