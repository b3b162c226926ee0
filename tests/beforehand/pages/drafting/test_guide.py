import pytest

from registry.actions.drafting import create_trial
from registry.queries import base_rates
from tests import factories
from tests.beforehand.pages.drafting.filling import drafting, plan_of, visit
from tests.factories import hypothesis
from tests.reports.pdf_text import Pdf, lacking

pytestmark = pytest.mark.django_db

GUIDE = "hypotheses/H1/working/"
PHASE_2 = {"name_0": "Our pilot", "estimate_0": "0.68", "low_0": "0.47", "high_0": "0.98", "weight_0": "50"}
NO_TRIAL = dict.fromkeys(PHASE_2, "")
WORKING = {"start": 0.4, "trials": [{"name": "Our pilot", "estimate": 0.68, "ci": [0.47, 0.98], "weight": 0.5}]}
CLAIM = {"scale": "ratio", "direction": "lower", "planned_effect": 0.75}


@pytest.fixture
def trial_id(owner):
    fields = {"title": "A trial", "hypotheses": [hypothesis(**CLAIM, prior=None)]}
    return create_trial(fields=fields, by=owner, complete=False).public_id


def stored(trial_id, owner):
    return plan_of(trial_id, owner).hypotheses["H1"]


def faults(page):
    return set(page.response.context["form"].errors)


def test_the_figure_follows_the_working_until_its_author_types_another(owner, trial_id):
    assert drafting(owner, trial_id, GUIDE).send(base_rate="bio-2021-2-industry", **PHASE_2).path.endswith("/check/")
    first = stored(trial_id, owner)
    assert (first.prior, first.opposite_share, first.working["base_rate"]["rate"]) == (0.65, 0.05, 0.289)
    drafting(owner, trial_id, GUIDE).send()
    assert stored(trial_id, owner) == first

    drafting(owner, trial_id, GUIDE).send(weight_0="100")
    assert stored(trial_id, owner).prior == 0.82
    assert stored(trial_id, owner).effect_prior != first.effect_prior
    drafting(owner, trial_id, GUIDE).send(prior="55")
    drafting(owner, trial_id, GUIDE).send(base_rate="", **NO_TRIAL)
    last = stored(trial_id, owner)
    assert (last.prior, last.working, last.effect_prior, last.opposite_share) == (0.55, None, None, None)


def test_a_prior_on_the_effect_is_replaced_only_when_its_author_says_so(owner):
    trial_id = factories.draft(owner, hypothesis(**CLAIM, effect_quantiles=[0.6, 0.8, 0.95]))
    own = stored(trial_id, owner).effect_prior
    drafting(owner, trial_id, GUIDE).send(start="40", **PHASE_2)
    assert stored(trial_id, owner).effect_prior == own
    drafting(owner, trial_id, GUIDE).send(sizes="take")
    assert stored(trial_id, owner).effect_prior != own
    assert stored(trial_id, owner).effect_quantiles is None


@pytest.mark.parametrize("limits", [("1.1", "1.4", "1.8"), ("0.7", "1.05", "1.57"), ("0.7", "1", "1.43")])
def test_a_disappointing_trial_lowers_the_prior_and_can_be_sealed(owner, trial_id, limits):
    typed = PHASE_2 | dict(zip(("low_0", "estimate_0", "high_0"), limits, strict=True))
    check = drafting(owner, trial_id, GUIDE).send(start="40", **typed)
    check.send(data_seen="none", visibility="now")
    assert factories.record(trial_id).hypotheses[0].prior < 0.4


@pytest.mark.parametrize(
    ("typed", "at"),
    [
        ({"start": "", **NO_TRIAL}, "base_rate"),
        ({"start": "", "base_rate": "ctgov-3-industry"}, "start"),
        ({"weight_0": ""}, "weight_0"),
        ({"weight_0": "0.5"}, "weight_0"),
        ({"weight_0": "1"}, "weight_0"),
        ({"high_0": ""}, "high_0"),
        ({"estimate_0": "2"}, "low_0"),
        ({"name_0": "x" * 501}, "name_0"),
        (
            {"name_3": "Counts", "weight_3": "100", "treated_events_3": "9", "treated_n_3": "5"}
            | {"control_events_3": "1", "control_n_3": "5"},
            "treated_events_3",
        ),
    ],
)
def test_a_fault_is_shown_on_its_field_and_nothing_is_saved(owner, trial_id, typed, at):
    assert faults(drafting(owner, trial_id, GUIDE).send(**{"start": "40", **PHASE_2, **typed})) == {at}
    assert stored(trial_id, owner).working is None


def test_a_ratio_that_looks_like_per_cent_is_saved_only_once_it_is_confirmed(owner, trial_id):
    page = drafting(owner, trial_id, GUIDE)
    typed = PHASE_2 | {"start": "40", "estimate_0": "68", "low_0": "47", "high_0": "98"}
    assert "give 0.68" in page.preview(**typed).text
    asked = page.send(**typed)
    assert (faults(asked), stored(trial_id, owner).working) == ({"estimate_0"}, None)
    assert "give 0.68" in asked.send(units_confirmed="on").text
    assert drafting(owner, trial_id, GUIDE).send(weight_0="25").path.endswith("/check/")


def test_the_guide_says_why_a_figure_is_surprising(owner, trial_id):
    page = drafting(owner, trial_id, GUIDE)
    huge = PHASE_2 | {"start": "40", "estimate_0": "0.3", "low_0": "0.25", "high_0": "0.36", "weight_0": "100"}
    modest = {"name_1": "Another", "estimate_1": "0.8", "low_1": "0.72", "high_1": "0.89", "weight_1": "100"}
    assert "weaker evidence than any one alone" in page.preview(**huge, **modest).text
    check = page.send(**huge)
    assert "to 99%, the highest that" in check.text
    assert [url.split("/")[-2] for _, url, _ in check.response.context["warnings"]] == ["prior", "effect"]


@pytest.mark.parametrize("concerns", ["benefit", "harm"])
def test_only_a_benefit_is_set_beside_the_base_rates(owner, concerns):
    trial_id = factories.draft(owner, hypothesis(**CLAIM, concerns=concerns))
    preview = drafting(owner, trial_id, GUIDE).preview(start="40")
    assert ("with the base rates" in preview.text) is (concerns == "benefit")


def test_quantiles_show_their_chance_of_success_and_suppose_the_hypothesis_true(owner):
    trial_id = factories.draft(owner, hypothesis(**CLAIM, prior=0.4))
    page = drafting(owner, trial_id, "hypotheses/H1/effect/")
    assert "How likely is the hypothesis to be true?" in page.text  # any effect at all has 52%
    preview = page.preview(low="0.64", middle="0.75", high="0.879")
    assert "Chance of success: 30.4%" in preview.text
    assert "If the hypothesis is true, the prior puts the effect at 0.75" in preview.text


def test_a_colleagues_working_is_not_replaced_in_passing(owner, trial_id):
    page = drafting(owner, trial_id, GUIDE)
    drafting(owner, trial_id, GUIDE).send(start="20")
    assert page.send(start="40").status == 400
    assert stored(trial_id, owner).prior == 0.2


def test_a_margin_takes_earlier_trials_and_warns_where_they_alone_pass_it(owner):
    margin = hypothesis(scale="ratio", direction="lower", design="non_inferiority", margin=1.3, prior=None)
    trial_id = factories.draft(owner, margin)
    assert not drafting(owner, trial_id, "check/").response.context["warnings"]
    check = drafting(owner, trial_id, GUIDE).send(**PHASE_2)
    assert [key for key, *_ in check.response.context["warnings"]] == ["H1"]


def test_the_first_screen_takes_consequences_and_needs_a_claim_for_the_guide(owner):
    page = visit(owner, "/trials/new/")
    assert faults(page.send(title="A trial", guide="")) == {"statement", "scale", "direction"}
    claim = {"statement": "Fewer deaths", "scale": "ratio", "direction": "lower", "justification": "A hunch"}
    check = page.send(title="A trial", prior="85", action="Adopt it", ratio="4", **claim)
    given = check.response.context["ctx"].hypothesis("H1").consequences
    assert (given["action"], given["false_positive_cost"], given["false_negative_cost"]) == ("Adopt it", 4, 1)
    assert check.response.context["warnings"]


def test_a_script_gets_the_same_figure_and_seals_the_working(owner, client):
    answer = client.post("/api/v1/calculate/prior/", CLAIM | {"working": WORKING}, "application/json").json()
    assert answer["suggestion"]["prior"] == 0.65
    assert answer["implies"]["chance_of_success"] == pytest.approx(0.496, abs=0.001)
    trial_id = factories.sealed(owner, hypothesis(**CLAIM, working=WORKING, prior=0.5))
    [sealed] = client.get(f"/api/v1/trials/{trial_id}/").json()["hypotheses"]
    assert sealed["working"]["trials"][0]["weight"] == 0.5
    assert "chose 50% instead" in visit(None, f"/trials/{trial_id}/").text


def test_the_registrys_own_rate_counts_public_final_results_once_there_are_enough(owner, client, monkeypatch):
    monkeypatch.setattr(base_rates, "FEWEST_RESULTS", 3)

    def own_rates():
        rates = client.get("/api/v1/base-rates/").json()["results"]
        return [(each["phase"], each["n"], each["base_rate"]["rate"]) for each in rates if each["sponsor"] == "any"]

    def report(estimate, **options):
        trial_id = factories.sealed(owner, hypothesis(**CLAIM), phase="3", **options)
        factories.report(trial_id, owner, estimate=estimate, se=0.1, p=None)

    report(0.7)
    report(1.4)
    report(0.7, embargo_until=factories.in_days(300))
    assert own_rates() == []
    report(0.95)
    assert own_rates() == [("3", 3, 0.333)]


def test_a_link_that_hides_names_shows_the_working_without_its_citations(owner):
    trial_id = factories.sealed(owner, hypothesis(**CLAIM, working=WORKING))
    [shown] = factories.record(trial_id, factories.reviewer(trial_id, owner, nameless=True)).hypotheses
    [trial] = shown.counted.fields.working["trials"]
    assert (trial["name"], trial["estimate"]) == ("withheld", 0.68)


def test_the_pdf_has_the_working_and_an_amendment_shows_its_change(owner, client):
    trial_id = factories.sealed(owner, hypothesis(**CLAIM, working=WORKING))
    factories.amend(trial_id, owner, {"key": "H1", "working": WORKING | {"start": 0.25}})
    assert "Starting point: 25%" in visit(None, f"/trials/{trial_id}/versions/2/").text
    assert not lacking(Pdf(client.get(f"/api/v1/trials/{trial_id}/report.pdf").getvalue()).text, ["Our pilot: 0.68"])
