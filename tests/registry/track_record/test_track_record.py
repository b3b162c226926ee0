import pytest

from accounts.tokens import issue_token
from registry.actions import notices
from registry.models import SponsorName, Tally, TallyTotal, Trial
from registry.track_record import reading, tallies
from tests import factories as make
from tests.audit.records import tamper

WON, LOST = {"estimate": 0.7, "se": 0.1}, {"estimate": 0.95, "se": 0.1}
REASON = {"reason": "A reason"}


def planned(key="H1", **fields):
    return make.hypothesis(key, planned_effect=0.75, power=0.9, **fields)


def scored_trial(by, result=WON, **details):
    trial = make.sealed(by, planned(), **details)
    make.report(trial, by, **result)
    return trial


@pytest.fixture
def public(client):
    return lambda **query: client.get("/api/v1/track-record/", query).json()


@pytest.fixture
def own(client):
    def get(who):
        headers = {"Authorization": f"Bearer {issue_token(who.user, name='Reader')}"}
        return client.get("/api/v1/me/track-record/", headers=headers).json()

    return get


def counts(record):
    return tuple(record[name] for name in ("reported", "successes", "unscored", "unreported"))


def test_every_hypothesis_is_counted_once_and_a_correction_replaces_its_score(owner, public):
    trial = make.sealed(owner, planned(), planned("H2"), make.hypothesis("H3"), planned("H4"))
    assert counts(public()) == (0, 0, 0, 4)
    first, second = make.report(trial, owner, **WON), make.report(trial, owner, "H2", **LOST)
    make.report(trial, owner, "H3", **WON)
    record, forecast = public(), first.assessment["exact"]["forecast"]
    assert counts(record) == (2, 1, 1, 1) and record["reading"] == "too_few"
    assert record["expected_successes"] == pytest.approx(2 * forecast)
    assert record["brier"] == pytest.approx(((1 - forecast) ** 2 + forecast**2) / 2)

    make.report(trial, owner, "H2", **WON, **REASON, supersedes=second.id)
    assert counts(public()) == (2, 2, 1, 1)


def test_neither_hindsight_nor_withdrawal_nor_a_new_sponsor_mends_a_record(owner, public):
    trial = make.sealed(owner, planned(prior=0.9), planned("H2"), sponsor="Hôpital Nord, Inc.")
    make.report(trial, owner, **LOST)
    expected = public()["expected_successes"]
    make.amend(trial, owner, {"key": "H1", "prior": 0.1}, planned("H3"), sponsor="Another")
    make.report(trial, owner, "H3", **WON)
    notices.withdraw_trial(trial_id=trial, fields=REASON, by=owner)

    for record in (public(), public(sponsor="hopital nord inc")):
        assert counts(record) == (1, 0, 1, 1) and record["expected_successes"] == pytest.approx(expected)
        assert record["unscored_because"]["hindsight"] == record["unreported_because"]["abandoned"] == 1
        assert record["warnings"]


def test_the_search_and_each_filter_choose_the_trials(owner, public, client, clock):
    scored_trial(owner, title="Aspirin", phase="2", sponsor="Unit A")
    other = scored_trial(owner, LOST, title="Statin", phase="3", sponsor="Unit AB")
    make.sealed(owner, planned(), title="Statin again", phase="3")
    assert counts(public(phase="2")) == counts(public(q="aspirin")) == counts(public(sponsor="unit a")) == (1, 1, 0, 0)
    assert counts(public(q="statin", phase="3")) == counts(public(phase="3", state="sealed")) == (1, 0, 0, 1)
    assert counts(public(q=other)) == (1, 0, 0, 0)
    assert counts(public(q="?")) == counts(public(overdue="true")) == counts(public(sponsor="Unit")) == (0, 0, 0, 0)
    assert [each["id"] for each in client.get("/api/v1/trials/?sponsor=Unit AB").json()["results"]] == [other]
    clock.move(days=4000)
    assert public()["unreported_because"]["overdue"] == public(overdue="true")["unreported"] == 1


def test_an_embargoed_trial_counts_for_its_members_alone_until_the_day(owner, public, own, client, clock):
    queries = [{}, {"phase": "3"}, {"q": "secret"}, {"sponsor": "Secret"}, {"overdue": "false"}]
    nothing = public()
    details = {"phase": "3", "sponsor": "Secret", "embargo_until": make.in_days(10)}
    trial = scored_trial(owner, **details)
    running = make.sealed(owner, planned(), **details)
    for query in [*queries, {"q": trial}, {"q": running}]:
        assert public(**query) == nothing
        assert f"/trials/{running}/" not in client.get("/track-record/", query).text
    assert counts(own(owner)) == (1, 1, 0, 1) and own(make.person("stranger")) == nothing
    assert [each.record.id for each in reading.own_running(owner).trials] == [running]

    clock.move(days=10)
    assert {counts(public(**query)) for query in queries} == {(1, 1, 0, 1)}
    assert f"/trials/{running}/" in client.get("/track-record/").text


def test_a_hidden_record_leaves_no_trace_until_it_is_shown_again(owner, public, client):
    staff, nothing = make.person("staff", is_staff=True), public()
    trial = make.sealed(owner, planned(), planned("H2"), sponsor="Unit")
    make.report(trial, owner, **WON)
    shown = public()
    notices.set_hidden(trial_id=trial, hidden=True, fields=REASON, by=staff)
    assert public() == public(sponsor="Unit") == public(q=trial) == nothing
    assert trial not in client.get("/track-record/").text
    notices.set_hidden(trial_id=trial, hidden=False, fields=REASON, by=staff)
    assert public() == shown != nothing


@pytest.mark.parametrize("opened_by", ["stop", "final"])
def test_a_closed_look_changes_nothing_even_for_its_analyst(owner, public, own, opened_by):
    trial = make.sealed(owner, planned())
    analyst = make.member(trial, owner, "analyst")

    def seen():
        chances = [each.prospects[0].chance for each in reading.own_running(analyst).trials]
        return public(), own(owner), own(analyst), chances

    before = seen()
    make.report(trial, analyst, look="interim-1", information=0.5, **WON)
    make.amend(trial, owner, summary="An amendment counts the trial again.", data_seen="blinded")
    assert seen() == before and 0.2 < before[3][0] < 0.3

    if opened_by == "stop":
        notices.stop_trial(trial_id=trial, fields=REASON, by=owner)
    else:
        make.report(trial, owner, **LOST)
    assert counts(public()) == (1, opened_by == "stop", 0, 0) and seen()[3] == []


def test_records_without_tallies_are_counted_as_they_would_have_been_unless_they_were_edited(owner, public):
    trial = make.sealed(owner, planned(), planned("H2", prior=0.8), planned("H3"), sponsor="Unit")
    make.report(trial, owner, **WON)
    make.report(trial, owner, "H2", **LOST)
    kept = public()
    edited = Trial.objects.get(public_id=scored_trial(owner)).pk
    tamper(f"UPDATE registry_hypothesis SET prior = 0.9 WHERE trial_id = {edited}")
    for model in (Tally, TallyTotal, SponsorName):
        model.objects.all().delete()

    tallies.count_missing()

    assert public(sponsor="Unit") == kept
    assert counts(public()) == (2, 1, 1, 1) and public()["unscored_because"]["damaged"] == 1

    tamper(f"UPDATE registry_hypothesis SET prior = 0.3 WHERE trial_id = {edited}")
    tallies.count_missing()
    assert counts(public()) == (3, 2, 0, 1)


def test_running_trials_come_a_page_at_a_time_with_the_primary_hypothesis_first(owner, client, monkeypatch):
    monkeypatch.setattr(reading, "TRIALS_A_PAGE", 1)
    older = make.sealed(owner, make.hypothesis(), planned("H2", role="primary"))
    make.sealed(owner, planned())
    last = reading.own_running(owner, reading.own_running(owner).next_cursor)
    [trial] = last.trials
    assert (trial.record.id, last.next_cursor) == (older, None)
    assert [(each.hypothesis.key, each.chance is None) for each in trial.prospects] == [("H2", False), ("H1", True)]
    assert client.get("/track-record/?phase=nine").status_code == 400
    assert client.get("/api/v1/me/track-record/").status_code == 401


def test_a_chance_of_success_is_shown_with_the_power_that_it_rests_on(owner, client):
    make.sealed(owner, planned(), make.hypothesis("H2", planned_effect=0.75))
    page = client.get("/track-record/").text
    assert "With 90% power" in page and "Assuming 80% power" in page
