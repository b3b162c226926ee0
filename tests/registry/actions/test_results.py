import pytest

from audit import log
from registry import limits
from registry.actions import notices
from registry.actions.results import Original, submit_results
from registry.errors import Conflict, Forbidden, Invalid, TooLarge
from registry.events import Decided
from registry.models import Result, Trial
from registry.permissions import Viewer
from registry.records.rows import read_rows
from registry.sealing.summary import derived, sealed_facts
from tests import factories as f
from tests.refusals import refused

REASON = {"reason": "The committee advised it"}


@pytest.fixture
def two(owner):
    return f.sealed(owner, f.hypothesis(), f.hypothesis("H2"))


@pytest.fixture
def analyst(owner, two):
    return f.member(two, owner, "analyst")


def looks(trial_id, viewer):
    return {each.key: [result.look for result in each.results] for each in f.record(trial_id, viewer).hypotheses}


def test_a_batch_is_all_or_nothing_with_every_fault_at_once(owner, two):
    rows = [f.result(), f.result("H9"), f.result("H2", p="1.6", side=1), f.result("H2", p=0.2), f.result()]
    with pytest.raises(Invalid) as refusal:
        submit_results(trial_id=two, results=rows, by=owner)
    pointers = [fault.pointer for fault in refusal.value.faults]
    assert pointers[:3] == ["/1/hypothesis", "/2/side", "/2/p"]
    assert [pointer[:2] for pointer in pointers[3:]] == ["/3", "/4"]
    assert (Result.objects.count(), log.size()) == (0, 1)


def test_a_batch_past_the_limit_is_refused(owner, two):
    with pytest.raises(TooLarge):
        submit_results(trial_id=two, results=[{}] * (limits.BATCH_ROWS + 1), by=owner)


@pytest.mark.parametrize("p", ["<0.2", "0.050", 0.05, "1e-400", 5e-324])
def test_p_is_kept_as_it_was_sent(owner, sealed, p):
    f.report(sealed, owner, p=p, observed="as_predicted")
    assert f.record(sealed).by_key["H1"].result.fields.p == p


def test_a_correction_must_name_the_current_result_and_both_stay(owner, sealed):
    first = f.report(sealed, owner)
    with refused(Conflict, "result_exists", "/hypothesis", naming=first.id):
        f.report(sealed, owner)
    correction = {"p": 0.5, "observed": "as_predicted", "supersedes": first.id}
    with refused(Invalid, "missing", "/reason"):
        f.report(sealed, owner, **correction)
    second = f.report(sealed, owner, **correction, reason="Wrong row")
    with refused(Conflict, "superseded", "/supersedes", naming=second.id):
        f.report(sealed, owner, **correction, reason="Again")
    hypothesis = f.record(sealed).by_key["H1"]
    assert [result.superseded_by for result in hypothesis.results] == [second.id, None]
    assert hypothesis.result.id == second.id


def test_a_later_look_replaces_an_earlier_one_in_whatever_order_they_came(two, analyst):
    for look in ("interim-10", "interim-2"):
        f.report(two, analyst, look=look)
    assert f.record(two, analyst).by_key["H1"].result.look == "interim-10"


def test_only_an_analyst_submits_or_sees_an_interim_result(owner, two, analyst):
    with refused(Forbidden, "not_analyst"):
        f.report(two, owner, look="interim-1")
    f.report(two, analyst, look="interim-1")
    assert looks(two, analyst) == {"H1": ["interim-1"], "H2": []}
    for viewer in (owner, f.reviewer(two, owner), Viewer()):
        record = f.record(two, viewer)
        assert (record.by_key["H1"].results, record.reported_count) == ([], 0)
        assert record.events[-1].has_closed_results


def test_a_final_result_opens_its_own_interim_looks_but_not_the_file_they_shared(owner, two, analyst):
    rows = [f.result(key, look="interim-1") for key in ("H1", "H2")]
    submit_results(trial_id=two, results=rows, by=analyst, original=Original("results_table", b"x"))
    f.report(two, owner)
    assert looks(two, Viewer()) == {"H1": ["interim-1", "final"], "H2": []}
    assert f.record(two).files == []
    notices.stop_trial(trial_id=two, fields=REASON, by=owner)
    assert looks(two, Viewer())["H2"] == ["interim-1"]
    assert [file["status"] for file in f.record(two).files] == ["private"]


def test_the_counts_kept_as_results_arrive_agree_with_a_recount(owner, two, analyst):
    steps = [
        lambda: f.amend(two, owner, f.hypothesis("H3"), f.hypothesis("H4"), {"key": "H2", "retired": True}),
        lambda: f.report(two, analyst, look="interim-1"),
        lambda: f.report(two, owner, "H2"),
        lambda: submit_results(trial_id=two, results=[f.result("H3", look="interim-1"), f.result("H3")], by=analyst),
        lambda: notices.stop_trial(trial_id=two, fields=REASON, by=owner),
        lambda: f.report(two, owner),
        lambda: f.report(two, analyst, "H4", look="interim-1"),
    ]
    counts = []
    for step in steps:
        step()
        trial = Trial.objects.get()
        rows = read_rows([trial])[trial.pk]
        expected = sealed_facts(rows) | derived(rows, trial.status)
        assert {name: getattr(trial, name) for name in expected} == expected
        counts.append((trial.reported_count, trial.awaited_count))
    assert counts == [(0, 3), (0, 3), (1, 3), (2, 2), (3, 1), (3, 1), (4, 0)]


def test_a_token_for_one_trials_results_does_nothing_else(owner, two):
    other, token = f.sealed(owner), Viewer(owner.user, "results", two)
    f.report(two, token)
    with refused(Forbidden, "token_scope"):
        f.report(other, token)
    with refused(Forbidden, "token_scope"):
        notices.withdraw_trial(trial_id=two, fields=REASON, by=token)


def test_a_draft_and_a_withdrawn_trial_take_no_results(owner, draft, reported):
    notices.withdraw_trial(trial_id=reported, fields=REASON, by=owner)
    for trial in (draft, reported):
        with pytest.raises(Conflict, match=r"draft|withdrawn"):
            f.report(trial, owner)
    assert f.record(reported).by_key["H1"].result is not None


def test_a_decision_follows_a_result(owner, sealed):
    decision = {"decision": "Start phase III", "acted_on": ["H1"]}
    with pytest.raises(Conflict):
        notices.record_decision(trial_id=sealed, fields=decision, by=owner)
    f.report(sealed, owner)
    notices.record_decision(trial_id=sealed, fields=decision, by=owner)
    assert f.record(sealed).notices(Decided)[0][1].acted_on == ["H1"]


def test_a_batch_that_is_assessed_in_parts_is_answered_with_what_was_stored(owner, monkeypatch):
    monkeypatch.setattr("registry.actions.submissions._ASSESSED_AT_ONCE", 2)
    keys = [f"H{number}" for number in range(5)]
    trial = f.sealed(owner, *map(f.hypothesis, keys))
    rows = [f.result(key, p=0.01 + place / 100, observed="as_predicted") for place, key in enumerate(keys)]
    answered = [result for _, result in submit_results(trial_id=trial, results=rows, by=owner)]
    assert [each.assessment["data"]["p"] for each in answered] == [0.01, 0.02, 0.03, 0.04, 0.05]
    assert answered == [hypothesis.result for hypothesis in f.record(trial).hypotheses]
