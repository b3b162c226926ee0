"""The planner's page, and the draft that starts from it."""

import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from beforehand.pages.tools.planner import PlannerForm
from registry.models import Trial
from tests.beforehand.pages.test_tools import faults, figure, said

pytestmark = pytest.mark.django_db

EXAMPLES = PlannerForm.examples
RISKS, MARGIN, ONE_ARM = (EXAMPLES[name] for name in ("Two risks", "Non-inferiority", "A single arm"))


def test_the_cheapest_design_stands_beside_the_conventional_one(client):
    query = {"prior": 30, "direction": "higher", "outcome": "means", "effect": 5, "sd": 10}
    query |= {"false_positive_cost": 1, "false_negative_cost": 1}
    text = said(client.get("/planner/", query))
    assert "As a t-test it has 64 patients an arm" in text and "63 patients an arm and 80.1% power" in text
    assert "cost least with a one-sided α of 0.0441 and 86.5% power" in text
    assert "cheapest to decide now" in said(client.get("/planner/", query | {"cost_per_patient": 1}))


def test_a_result_at_alpha_has_its_probability_and_its_bound(client):
    text = said(client.get("/planner/"))
    assert re.search(
        r"predicted effect at 63\.1%[^.]*\. From that p-value alone, Ruberg’s bound is at most 51\.3%", text
    )


@pytest.mark.parametrize(
    ("query", "size"),
    [
        ({"scale": "ratio", "effect": 0.75}, "380 events"),
        ({"scale": "ratio", "effect": 0.75, "sd": 0.5}, "98 patients"),
        ({"scale": "difference", "effect": 5, "sd": 10}, "128 patients"),
    ],
)
def test_a_shared_address_that_names_a_scale_still_works(client, query, size):
    assert figure(client, "/planner/", prior=30, direction="lower", **query) == size


def test_a_single_arms_prior_on_its_rate_may_be_typed_in_per_cent(client):
    def success(*rates):
        query = ONE_ARM | dict(zip(("effect_5", "effect_50", "effect_95"), rates, strict=True))
        return client.get("/planner/", query).context["answer"].note

    assert success("25%", "40%", "57%") == success(0.25, 0.4, 0.57) != success(0.22, 0.3, 0.4)


def test_text_left_in_a_hidden_field_counts_for_nothing(client):
    stale = {"effect": "nonsense", "sd": 12, "margin": 1.3, "benchmark_rate": 20, "event_risk": 50}
    assert figure(client, "/planner/", **RISKS | stale) == figure(client, "/planner/", **RISKS)
    stale = {"design": "non_inferiority", "allocation": "2:1", "control_risk": 20, "benchmark": 0.7}
    assert figure(client, "/planner/", **ONE_ARM | stale) == figure(client, "/planner/", **ONE_ARM)


@pytest.mark.parametrize(
    ("query", "field"),
    [
        (RISKS | {"control_risk": ""}, "control_risk"),
        (RISKS | {"control_risk": "0.2"}, "control_risk"),
        (RISKS | {"treated_risk": 25}, "treated_risk"),
        (RISKS | {"allocation": "2:0"}, "allocation"),
        (RISKS | {"drop_out": 95}, "drop_out"),
        (RISKS | {"direction": "either"}, "direction"),
        (MARGIN | {"margin_points": ""}, "margin_points"),
        (MARGIN | {"treated_risk": 60}, "treated_risk"),
        (ONE_ARM | {"benchmark_rate": ""}, "benchmark_rate"),
        (ONE_ARM | {"expected_rate": 10}, "expected_rate"),
        (EXAMPLES["A survival trial, with costs"] | {"drop_out": 10}, "event_risk"),
        (EXAMPLES["A long shot"] | {"effect_prior": "0 1"}, "outcome"),
    ],
)
def test_a_fault_is_shown_on_a_field_that_is_in_sight(client, query, field):
    assert list(faults(client, "/planner/", **query)) == [field]


def draft_link(client, query):
    page = client.get("/planner/", query).text
    return unescape(re.search(r'href="([^"]+)">Start a draft from these figures', page)[1])


def saved_from(client, address, **changes):
    """The first hypothesis of the draft that is saved with the form as it came, but for these changes."""
    form = client.get(address).context["form"]
    typed = {name: form[name].value() or "" for name in form.fields}
    response = client.post(address, typed | {"title": "A planned trial", "leave": ""} | changes, follow=True)
    return response.context["ctx"].plan.hypotheses["H1"].as_dict()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            EXAMPLES["A survival trial, with costs"] | {"alpha": 0.01, "alpha_sides": 1},
            {"prior": 0.3, "scale": "ratio", "direction": "lower", "planned_effect": 0.75, "measure": "hazard ratio"}
            | {"alpha": 0.01, "alpha_sides": 1, "power": 0.8},
        ),
        (RISKS | {"outcome": "odds_ratio"}, {"measure": "odds ratio", "planned_effect": 0.761905, "power": 0.9}),
        (RISKS | {"benchmark": 0.9, "size_per_arm": 2000}, {"benchmark": 0.9, "power": 0.532}),
        (MARGIN | {"prior": 80}, {"design": "non_inferiority", "margin": 0.1, "prior": None, "alpha": 0.05}),
        (ONE_ARM, {"scale": "proportion", "benchmark": 0.2, "planned_effect": 0.4, "prior": 0.4}),
        (RISKS | {"effect_prior": "-0.2 0.1"}, {"effect_prior": [{"weight": 1, "mean": -0.2, "sd": 0.1}]}),
    ],
)
def test_the_figures_go_into_a_draft(client, owner, query, expected):
    client.force_login(owner.user)
    saved = saved_from(client, draft_link(client, query))
    assert {name: saved[name] for name in expected} == expected
    assert (saved["consequences"] or {}).get("false_positive_cost") == query.get("false_positive_cost")


def test_a_figure_can_be_changed_or_cleared_on_the_way(client, owner):
    client.force_login(owner.user)
    address = draft_link(client, EXAMPLES["A survival trial, with costs"])
    saved = saved_from(client, address, prior="45", power="", ratio="8000:2000")
    assert (saved["prior"], saved["power"]) == (0.45, None)
    assert [saved["consequences"][f"false_{error}_cost"] for error in ("positive", "negative")] == [8000, 2000]


def test_the_figures_survive_signing_up_and_no_get_stores_them(client):
    address = draft_link(client, ONE_ARM)
    with CaptureQueriesContext(connection) as queries:
        signup = client.get(address, follow=True)
    assert all(query["sql"].startswith("SELECT") for query in queries)
    account = {"name": "A statistician", "email": "new@example.org", "password1": "a long enough password"}
    opened = client.post(signup.request["PATH_INFO"], account | {"next": signup.context["redirect_field_value"]})
    assert opened.url == address
    assert client.get(address).context["form"]["prior"].value() == "40"
    assert not Trial.objects.exists()


@pytest.mark.parametrize(
    "query",
    [
        "prior=NaN&power=[]&scale=ratio&alpha=1e999",
        "scale=proportion&benchmark=7&effect_prior=[{}]&direction=%00",
        'effect_prior=[{"mean":0,"sd":1}]&false_positive_cost="x"&alpha_sides=3&margin=-1&scale=ratio',
        "statement=Words+from+a+stranger&prior=0.3&effect_prior=" + "[" * 2000,
    ],
)
def test_a_mangled_address_opens_the_form_with_what_is_sound(client, owner, query):
    client.force_login(owner.user)
    assert "stranger" not in said(client.get(f"/trials/new/?{query}"))
    assert client.post(f"/trials/new/?{query}", {"title": "A trial"}).status_code == 400
