import csv
import json
import math
from unittest import mock

import pytest

from calculations import posterior_bound
from registry.actions.drafting import change_draft, save_hypothesis
from registry.actions.notices import stop_trial, withdraw_trial
from registry.errors import Invalid
from registry.models import Hypothesis
from registry.plans import links
from registry.sealing.integrity import check_all_trials
from reports.presenter.amendments import _priors
from reports.presenter.notices import record_notices
from tests import factories as f
from tests.calculations.cases import costs, counts
from tests.refusals import refused

EFFECT = [{"weight": 1.0, "mean": -0.2, "sd": 0.2}]
EARLIER = {"estimate": 0.8, "se": 0.1}
LATER = {"estimate": 0.85, "se": 0.05}
POOLED_Z = -(math.log(0.8) / 0.01 + math.log(0.85) / 0.0025) / math.sqrt(500)


def linked(*links, **fields):
    if any(use == "carry_forward" for _, use in links):
        fields.setdefault("prior", None)
    return f.hypothesis(links=[{"trial": trial, "hypothesis": "H1", "use": use} for trial, use in links], **fields)


def earlier(owner, *hypotheses, **details):
    trial = f.sealed(owner, *hypotheses, **details)
    f.report(trial, owner, **EARLIER)
    return trial


def test_estimates_are_pooled_once_under_the_original_prior(owner):
    first = earlier(owner)
    result = f.report(f.sealed(owner, linked((first, "pool"), prior=0.6)), owner, **LATER)
    expected = posterior_bound(prior=0.3, p=math.erfc(POOLED_Z / math.sqrt(2)))
    assert result.combined["assessment"]["posterior_at_most"] == pytest.approx(expected)
    assert result.combined["trials"][0]["leaf_hash"] == f.record(first).events[-1].leaf_hash
    assert result.assessment["prior"] == 0.6


def test_a_trial_reached_by_two_paths_counts_once(owner):
    first = earlier(owner)
    second = earlier(owner, linked((first, "pool")))
    third = f.sealed(owner, linked((second, "pool"), (first, "pool")))
    assert [each["trial"] for each in f.report(third, owner, **LATER).combined["trials"]] == [second, first]


@pytest.mark.parametrize("sizes", [{}, {"effect_prior": EFFECT}])
def test_a_carried_prior_starts_where_the_earlier_trial_ended(owner, sizes):
    first = earlier(owner, f.hypothesis(**sizes))
    ended = f.record(first).hypotheses[0].result.assessment["exact"]
    carried = f.report(f.sealed(owner, linked((first, "carry_forward"), prior=None)), owner, **LATER)
    assert carried.combined is None
    for state in ("as_predicted", "no_effect", "opposite"):
        assert carried.assessment["exact"]["before"][state] == pytest.approx(ended[state])


def test_nothing_is_carried_from_a_trial_with_no_result(owner):
    with refused(Invalid, "unsupported", "/hypotheses/0/links/0"):
        f.sealed(owner, linked((f.sealed(owner), "carry_forward")))


def test_a_prior_carried_from_an_unblinded_one_never_gives_act_however_far_it_travels(owner):
    trial = earlier(owner, f.hypothesis(protocol="Section 9"), data_seen="unblinded")
    for _ in range(2):
        trial = f.sealed(owner, linked((trial, "carry_forward"), consequences=costs(1)))
        decision = f.report(trial, owner, **LATER).assessment["decision"]
        assert decision["probability"] > 0.9
        assert (decision["verdict"], decision["undecided_because"]) == ("not_ruled_out", "chosen_unblinded")


def sealed_without_marks(owner, hypothesis):
    """As release 0.1.0 pinned links."""

    def resolve(*arguments, real=links.resolve):
        pins, carried = real(*arguments)
        return [{name: pin[name] for name in pin if name != "chosen_unblinded"} for pin in pins], carried

    with mock.patch.object(links, "resolve", resolve):
        return f.sealed(owner, hypothesis)


@pytest.mark.parametrize(("data_seen", "verdict"), [("unblinded", "not_ruled_out"), ("none", "act")])
def test_a_link_that_was_sealed_without_its_mark_takes_it_from_the_linked_record(owner, data_seen, verdict):
    trial = earlier(owner, f.hypothesis(protocol="Section 9"), data_seen=data_seen)
    for _ in range(2):
        trial = sealed_without_marks(owner, linked((trial, "carry_forward"), consequences=costs(1)))
        assert "chosen_unblinded" not in Hypothesis.objects.get(trial__public_id=trial).pins[0]
        assert f.report(trial, owner, **LATER).assessment["decision"]["verdict"] == verdict
        claim = f.record(trial, f.reviewer(trial, owner, nameless=True)).hypotheses[0].claim
        assert claim.chosen_unblinded == (verdict != "act")
    assert list(check_all_trials()) == []


def test_a_prior_that_does_not_count_keeps_the_mark_of_its_own_link(owner):
    source = earlier(owner, f.hypothesis(protocol="Section 9"), data_seen="unblinded")
    trial = f.sealed(owner, linked((source, "carry_forward"), consequences=costs(1)))
    f.amend(trial, owner, {"key": "H1", "links": None, "prior": 0.6, "opposite_share": None})
    f.report(trial, owner, **LATER)
    priors = _priors(f.record(trial).hypotheses[0])
    assert [prior.assessment["decision"]["verdict"] for prior in priors] == ["not_ruled_out", "act"]


@pytest.mark.parametrize("use", ["pool", "carry_forward"])
@pytest.mark.parametrize("other", [{"measure": "odds ratio"}, {"unit": "per week"}, {"benchmark": 0.9}])
def test_another_measure_unit_or_benchmark_is_refused_at_the_seal(owner, use, other):
    same = {"measure": "Hazard ratio", "unit": "per day"}
    first = earlier(owner, f.hypothesis(**same | other))
    with refused(Invalid, "inconsistent", "/hypotheses/0/links/0"):
        f.sealed(owner, linked((first, use), **same))


def test_another_measure_further_along_a_chain_is_left_out_with_its_prior(owner):
    first = earlier(owner, f.hypothesis(measure="odds ratio", prior=0.9))
    second = earlier(owner, linked((first, "pool"), measure=None))
    third = earlier(owner, f.hypothesis(measure="HR"))
    last = f.sealed(owner, linked((second, "pool"), (third, "pool"), measure="hazard ratio"))
    combined = f.report(last, owner, **LATER).combined
    assert [each["trial"] for each in combined["trials"]] == [second, third]
    assert [each["trial"] for each in combined["left_out"]] == [first]
    assert combined["prior_from"]["trial"] == second


def test_results_given_as_arms_are_pooled(owner):
    first = f.sealed(owner, f.hypothesis(measure="risk ratio"))
    f.report(first, owner, **counts(80, 1000, 100, 1000))
    second = f.sealed(owner, linked((first, "pool"), measure="relative risk"))
    combined = f.report(second, owner, **counts(40, 500, 50, 500)).combined
    assert [combined["trials"][0]["estimate"], combined["assessment"]["data"]["estimate"]] == pytest.approx([0.8, 0.8])


def test_another_record_of_the_same_trial_is_not_pooled(owner):
    first = earlier(owner, outside_ids=["NCT01206062"])
    with refused(Invalid, "duplicate", "/hypotheses/0/links/0"):
        f.sealed(owner, linked((first, "pool")), outside_ids=["NCT01206062"])


def test_a_link_discloses_neither_an_embargoed_record_nor_an_interim_result(owner):
    with refused(Invalid, "unknown_reference", "/hypotheses/0/links/0"):
        f.sealed(owner, linked((earlier(owner, embargo_until=f.in_days(9)), "pool")))
    running = f.sealed(owner)
    f.report(running, f.member(running, owner, "analyst", who=owner), look="interim-1", **EARLIER)
    combined = f.report(f.sealed(owner, linked((running, "pool"))), owner, **LATER).combined
    assert (combined["trials"], combined["assessment"], len(combined["left_out"])) == ([], None, 1)


def link_notices(trial, *viewer):
    return {each.code: each.text for each in record_notices(f.record(trial, *viewer)) if each.code.startswith("linked")}


def withdraw(trial, by):
    withdraw_trial(trial_id=trial, fields={"reason": "The data were fabricated"}, by=by)


@pytest.mark.parametrize("use", ["pool", "carry_forward"])
def test_a_linked_result_that_is_later_corrected_or_withdrawn_reaches_the_page_and_the_cached_json(client, owner, use):
    first = earlier(owner, f.hypothesis(effect_prior=EFFECT))
    second = f.sealed(owner, linked((first, use)))
    f.report(second, owner, **LATER)

    def served():
        notices = client.get(f"/api/v1/trials/{second}/").json()["notices"]
        return [notice["code"] for notice in notices if notice["code"].startswith("linked")]

    assert served() == []
    revisions = {f.record(second).revision}

    f.report(first, owner, **LATER, supersedes=f.record(first).hypotheses[0].result.id, reason="A slip")
    assert served() == ["linked_result_changed"]
    revisions.add(f.record(second).revision)

    withdraw(first, owner)
    assert served() == ["linked_withdrawn"]
    assert len(revisions | {f.record(second).revision}) == 3
    assert link_notices(second)["linked_withdrawn"] in client.get(f"/trials/{second}/").text
    assert first not in link_notices(second, f.reviewer(second, owner, nameless=True))["linked_withdrawn"]


def test_a_closed_look_in_a_linked_trial_is_no_news_until_it_opens(owner):
    running = f.sealed(owner)
    ours = f.sealed(owner, linked((running, "pool")))
    f.report(ours, owner, **LATER)
    f.report(running, f.member(running, owner, "analyst"), look="interim-1", **EARLIER)
    assert link_notices(ours) == {}
    stop_trial(trial_id=running, fields={"reason": "Futility"}, by=owner)
    assert list(link_notices(ours)) == ["linked_result_changed"]


def test_a_withdrawal_reaches_the_end_of_a_chain_of_carried_posteriors(owner):
    first = earlier(owner, f.hypothesis(effect_prior=EFFECT))
    third = f.sealed(owner, linked((earlier(owner, linked((first, "carry_forward"))), "carry_forward")))
    withdraw(first, owner)
    assert first in link_notices(third)["linked_withdrawn"]


def test_a_withdrawn_record_is_neither_linked_nor_pooled(owner):
    fabricated, sound = earlier(owner, f.hypothesis(prior=0.95)), earlier(owner)
    ours = f.sealed(owner, linked((fabricated, "pool"), (sound, "pool")))
    withdraw(fabricated, owner)
    combined = f.report(ours, owner, **LATER).combined
    assert ([each["trial"] for each in combined["trials"]], combined["assessment"]["prior"]) == ([sound], 0.3)
    assert list(link_notices(ours)) == ["linked_withdrawn"]
    with refused(Invalid, "unsupported", "/hypotheses/0/links/0"):
        f.sealed(owner, linked((fabricated, "pool")))


@pytest.mark.parametrize("is_direct", [True, False])
def test_amending_a_linked_prior_after_our_seal_does_not_move_the_pool(owner, is_direct):
    origin, unlinked = f.sealed(owner, f.hypothesis(prior=0.05)), earlier(owner, f.hypothesis(prior=0.9))
    ours = f.sealed(owner, linked((origin if is_direct else earlier(owner, linked((origin, "pool"))), "pool")))
    f.amend(origin, owner, linked((unlinked, "pool"), prior=0.95))
    f.report(origin, owner, **EARLIER)
    combined = f.report(ours, owner, **LATER).combined
    assert combined["assessment"]["prior"] == 0.05
    assert unlinked not in [each["trial"] for each in combined["trials"]]


def test_a_pool_that_the_first_release_made_is_read_again_under_the_pinned_prior(owner):
    origin = f.sealed(owner, f.hypothesis(prior=0.05))
    ours = f.sealed(owner, linked((origin, "pool")))
    f.amend(origin, owner, {"key": "H1", "prior": 0.95})
    f.report(origin, owner, **EARLIER)
    f.report(ours, owner, **LATER)
    with mock.patch("registry.records.result_reader.METHOD_VERSION", "later"):
        result = f.record(ours).by_key["H1"].result
    del result.recorded_combined["inputs"]
    result.recorded_combined["assessment"]["prior"] = 0.95
    assert result.combined["assessment"]["prior"] == 0.05


def test_an_old_record_amended_after_a_result_does_not_supply_the_earliest_prior(owner):
    spare, real = f.sealed(owner), earlier(owner, f.hypothesis(prior=0.05))
    f.amend(spare, owner, {"key": "H1", "prior": 0.95})
    ours = f.sealed(owner, linked((spare, "pool"), (real, "pool")))
    assert f.report(ours, owner, **LATER).combined["assessment"]["prior"] == 0.05
    assert list(link_notices(ours)) == ["linked_left_out"]


def test_a_prior_cannot_be_raised_and_still_pass_for_a_carried_posterior(owner):
    ours = f.sealed(owner, linked((earlier(owner, f.hypothesis(effect_prior=EFFECT)), "carry_forward")))
    with refused(Invalid, "unchangeable", "/hypotheses/0/prior"):
        f.amend(ours, owner, {"key": "H1", "prior": 0.9})
    f.amend(ours, owner, {"key": "H1", "outcome": "Death"})


def test_a_linked_prior_that_turns_out_to_have_been_late_is_told(owner):
    first = earlier(owner)
    ours = f.sealed(owner, linked((first, "pool")))
    f.report(ours, owner, **LATER)
    f.amend(first, owner, start_date="2020-01")
    assert list(link_notices(ours)) == ["linked_lowered"]


@pytest.mark.parametrize("own", [{"prior": 0.9}, {"opposite_share": 0.3}, {"effect_prior": EFFECT}])
def test_a_figure_beside_a_carried_link_is_refused_unless_it_is_the_carried_one(owner, own):
    link, [name] = (earlier(owner), "carry_forward"), own
    with refused(Invalid, "inconsistent", f"/hypotheses/0/{name}"):
        f.draft(owner, linked(link, **own))
    draft = f.draft(owner, linked(link))
    with refused(Invalid, "inconsistent", f"/{name}"):
        save_hypothesis(trial_id=draft, fields={"key": "H1", **own}, by=owner)
    read = f.record(draft, owner).hypotheses[0].counted.fields
    rounded = json.loads(json.dumps(read.as_dict()), parse_float=lambda text: float(f"{float(text):.15g}"))
    assert change_draft(trial_id=draft, fields={"hypotheses": [rounded]}, by=owner).hypotheses["H1"] == read


def test_a_carried_link_can_be_removed_whatever_share_it_set(owner):
    ours = f.sealed(owner, linked((earlier(owner), "carry_forward")))
    carried = f.record(ours).hypotheses[0].counted.fields
    assert carried.opposite_share < 0.05
    f.amend(ours, owner, {"key": "H1", "links": []})
    freed = f.record(ours).hypotheses[0].counted.fields
    assert (freed.links, freed.prior, freed.opposite_share) == (None, carried.prior, 0.05)


@pytest.mark.parametrize("name", ["summary.csv", "export.csv"])
def test_a_pooled_probability_is_in_the_tables(client, owner, name):
    ours = f.sealed(owner, linked((earlier(owner), "pool")))
    pooled = f.report(ours, owner, **LATER).combined["assessment"]["exact"]["as_predicted"]
    [row] = csv.DictReader(client.get(f"/api/v1/trials/{ours}/{name}").getvalue().decode("utf-8-sig").splitlines())
    assert (row["pooled_trials"], float(row["pooled_exact_as_predicted"])) == ("2", pooled)
    assert float(row["exact_as_predicted"]) != pooled
