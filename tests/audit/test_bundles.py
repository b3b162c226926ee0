"""What a bundle opens, and what the verifier finds in one that nobody has touched."""

import io
from datetime import timedelta
from unittest import mock

import pytest
from cryptography import x509
from django.db import transaction

from audit import anchors, evidence, keys, nodes, signer
from audit.models import Checkpoint, Entry, Part
from audit.proofs import tree
from audit.proofs.checkpoints import TreeHead
from audit.proofs.verifier import UnopenedPart
from calculations.inference.stacking import FEWEST_STACKED
from registry.actions.erasure import close_account
from registry.actions.notices import record_decision, stop_trial
from registry.actions.panels import answer_panel, erase_expert_name, open_panel, reveal_panel
from registry.actions.results import Original, submit_results
from registry.actions.sealing import seal_trial
from registry.errors import Conflict, Forbidden
from registry.permissions import ANYONE, access_to
from registry.sealing import bundles
from registry.sealing.integrity import check_all_trials
from tests import factories
from tests.audit.authority import Authority
from tests.audit.records import lived, members_of, said, statuses, verify

pytestmark = pytest.mark.django_db
SOUND = {"intact": "passed", "ordered": "passed", "recomputed": "passed"}


def latest():
    return TreeHead.of_note(Checkpoint.objects.last().note)


def public_leaves():
    return io.BytesIO(b"".join(Entry.objects.order_by("index").values_list("leaf", flat=True)))


def roots_of(authority):
    return x509.load_pem_x509_certificates(authority.root.read_bytes())


def test_a_bundle_is_intact_and_ordered_and_its_bounds_are_recomputed(owner):
    report = verify(members_of(lived(owner)))

    assert statuses(report) == SOUND
    assert [(prior.hypothesis, prior.prior, prior.event) for prior in report.priors] == [("H1", 0.3, 0), ("H2", 0.4, 1)]
    assert report.results[0].posterior_at_most == pytest.approx(0.5128, abs=1e-4)
    assert "Dates rest on the operator's word" in said(report)


def test_a_batch_that_was_assessed_as_arrays_is_recomputed_one_result_at_a_time(owner):
    consequences = {"false_positive_cost": 4, "false_negative_cost": 1}
    plan = {f"H{row}": {"prior": row / 50, "planned_effect": 0.75} for row in range(1, FEWEST_STACKED + 1)}
    hypotheses = (factories.hypothesis(key, **fields, consequences=consequences) for key, fields in plan.items())
    trial_id = factories.sealed(owner, *hypotheses)
    results = [{"hypothesis": key, "estimate": 0.3 + fields["prior"], "se": 0.1} for key, fields in plan.items()]
    submit_results(trial_id=trial_id, results=results, by=owner)

    report = verify(members_of(trial_id))
    assert (statuses(report), len(report.results)) == (SOUND, FEWEST_STACKED)


def test_each_part_is_a_member_with_its_exact_bytes(owner):
    members = members_of(lived(owner))
    assert {name: content for name, content in members.items() if "/parts/" in name} == {
        f"events/{part.number:04}/parts/{part.name}.json": part.content for part in Part.objects.all()
    }


def test_every_form_of_prior_and_result_is_recomputed(owner):
    effect = [{"weight": 1, "mean": -0.22, "sd": 0.15}]
    costs = {"false_positive_cost": 4, "false_negative_cost": 1}
    interval = {"estimate": 0.75, "ci": [0.64, 0.89]}
    cases = [
        ({"effect_prior": effect, "consequences": costs, "worthwhile": 0.9}, interval),
        ({"prior": None, "effect_prior": effect, "design": "non_inferiority", "margin": 1.3}, interval),
        ({"direction": "higher"}, interval),
        ({"direction": "either"}, {"p": "<0.001"}),
        ({"direction": "either"}, {"p": "1e-400"}),
        ({"direction": "either"}, {"p": 0.03, "multiplicity_adjusted": True}),
        ({"direction": "either"}, {"statistic": {"kind": "t", "value": 2.2, "df": [10]}}),
    ]
    trial = factories.sealed(owner, *(factories.hypothesis(f"H{n}", **plan) for n, (plan, _) in enumerate(cases)))
    submit_results(
        trial_id=trial, results=[factories.result(f"H{n}", **data) for n, (_, data) in enumerate(cases)], by=owner
    )
    factories.amend(trial, owner, {"key": "H3", "prior": 0.9}, factories.hypothesis("late", prior=0.8))
    factories.report(trial, owner, "late")
    record_decision(trial_id=trial, fields={"decision": "Go on to phase 3", "interpretation": "Προχωρούμε."}, by=owner)

    report = verify(members_of(trial))

    assert statuses(report) == SOUND, said(report)
    assert {result.kind for result in report.results} >= {"exact", "opposite", "open_bound", "bound"}
    assert [(p.prior, p.timing) for p in report.priors if p.hypothesis in ("H3", "late")] == [
        (0.3, "prospective"),
        (0.01, "post_hoc"),
    ]
    assert "chosen after the results were known: 1 of 8" in said(report)
    assert list(check_all_trials()) == []


def test_a_closed_interim_result_and_its_file_stay_unopened_until_the_trial_stops(owner):
    trial = factories.sealed(owner, factories.hypothesis("H1"), factories.hypothesis("H2"))
    analyst = factories.member(trial, owner, "analyst")
    batch = [factories.result("H1", look="interim-1", p="0.01234", observed="as_predicted"), factories.result("H2")]
    submit_results(trial_id=trial, results=batch, by=analyst, original=Original("results_table", b"x"))

    for viewer in (ANYONE, owner, factories.reviewer(trial, owner)):
        members = members_of(trial, viewer)
        report = verify(members)
        assert statuses(report) == SOUND
        assert report.unopened == [UnopenedPart(1, "notice", "closed"), UnopenedPart(1, "result-0", "closed")]
        assert not any(secret in content for content in members.values() for secret in (b"0.01234", b"look.csv"))
        assert b"result-0" not in members["events/0001/salts.json"]
    assert verify(members_of(trial, analyst)).unopened == []

    stop_trial(trial_id=trial, fields={"reason": "Futility"}, by=owner)
    assert verify(members_of(trial)).unopened == []


def test_erasing_names_leaves_every_proof_intact(owner):
    trial = factories.draft(owner)
    experts = [{"name": "First expert"}, {"name": "Second expert"}]
    seats = open_panel(trial_id=trial, key="H1", fields={"rule": "linear", "panellists": experts}, by=owner)
    for _, token in seats:
        answer_panel(token=token, fields={"prior": 0.4, "reason": "The class has worked before."})
    reveal_panel(trial_id=trial, key="H1", by=owner)
    seal_trial(trial_id=trial, fields={"data_seen": "none"}, by=owner)
    factories.report(trial, owner)
    before, held = members_of(trial), latest()

    erase_expert_name(token=seats[0][1])
    close_account(by=owner)

    after = members_of(trial)
    report = verify(after, checkpoint=held)
    assert statuses(report) == SOUND | {"outside_checkpoint": "passed"}
    assert {(part.event, part.part) for part in report.unopened} == {(0, "panellist-0"), (0, "signer"), (1, "signer")}
    assert not any(name in content for content in after.values() for name in (b"Test owner", b"First expert"))
    assert statuses(verify(before)) == SOUND
    assert list(check_all_trials()) == []


def test_there_is_no_bundle_of_a_draft_or_for_those_who_may_not_see_it_all(owner):
    embargoed = factories.sealed(owner, embargo_until=factories.in_days(9))
    with pytest.raises(Conflict):
        members_of(factories.draft(owner), owner)
    for viewer in (ANYONE, factories.reviewer(embargoed, owner, nameless=True)):
        with pytest.raises(Forbidden):
            members_of(embargoed, viewer)


def test_a_bundle_takes_in_what_was_signed_while_it_waited_and_leaves_out_what_was_not(sealed, owner, settings):
    def write_meanwhile(_):
        factories.amend(sealed, owner, factories.hypothesis("H2"))
        signer.sign_checkpoint()
        factories.report(sealed, owner)

    settings.CHECKPOINT_WAIT_SECONDS = 60
    with mock.patch("time.sleep", write_meanwhile):
        report = verify(io.BytesIO(b"".join(bundles.make_bundle(access_to(sealed, ANYONE)))))

    assert report.passed
    assert [event.kind for event in report.events] == ["sealed", "amended"]


def test_a_bundle_verifies_with_each_key_that_was_signing_when_it_was_made(reported):
    first_bundle, first = members_of(reported), evidence.current_vkey()
    second = signer.rotate_key(reason="Routine", overlap=timedelta(days=1))
    second_bundle = members_of(reported)
    third = signer.begin_new_origin(reason="Restored")

    verdicts = [
        [verify(bundle, vkey).passed for vkey in (first, second, third)]
        for bundle in (first_bundle, second_bundle, members_of(reported))
    ]
    assert verdicts == [[True, False, False], [True, True, False], [False, False, True]]
    assert "not signed by the key that you gave" in said(verify(first_bundle, str(keys.generate("example.org").vkey)))


def test_each_event_existed_by_the_time_of_the_first_stamp_that_covers_it(authority, sealed, owner, tmp_path):
    signer.sign_checkpoint()
    anchors.stamp_checkpoint()
    factories.report(sealed, owner)
    members = members_of(sealed)

    report = verify(members, roots=roots_of(authority))

    stamped_at = evidence.read_evidence(sealed)[0].stamps[0].at
    assert [event.existed_by for event in report.events] == [stamped_at, None]
    assert statuses(report) == SOUND | {"existed_by": "passed"}
    assert [event.existed_by for event in verify(members).events] == [None, None]
    assert statuses(verify(members, roots=roots_of(Authority(tmp_path))))["existed_by"] == "failed"


def test_a_stamp_that_covers_the_results_too_is_not_passed_off_as_proof_of_order(authority, owner, clock):
    def says_so(trial_id):
        clock.move(minutes=1)
        signer.sign_checkpoint()
        anchors.stamp_checkpoint()
        roots = x509.load_pem_x509_certificates(authority.root.read_bytes())
        return "does not show" in verify(members_of(trial_id), roots=roots).findings["existed_by"].summary

    early = factories.sealed(owner)
    assert not says_so(early)
    late = factories.sealed(owner)
    for trial_id in (early, late):
        factories.report(trial_id, owner)
    assert says_so(late) and not says_so(early)


def test_a_held_checkpoint_is_linked_by_the_bundle_by_a_proof_or_by_the_leaves(sealed, owner):
    heads, made = [], []
    for _ in range(4):
        made.append(members_of(sealed))
        heads.append(latest())
        factories.sealed(owner)
    in_receipt, between, same, later = heads

    def status(held, **more):
        return verify(made[2], checkpoint=held, **more).findings["outside_checkpoint"].status

    def proof(old, new):
        return tree.prove_consistency([old.size], new.size, nodes.read_hashes)[0]

    assert [status(held) for held in heads] == ["passed", "not_checked", "passed", "not_checked"]
    assert [status(held, leaves=public_leaves()) for held in heads] == ["passed"] * 4
    assert status(between, consistency=proof(between, same)) == "passed"
    assert status(later, consistency=proof(same, later)) == "passed"
    assert status(later, consistency=proof(in_receipt, later)) == "failed"


def test_a_history_that_the_operator_rewrote_and_signed_afresh_does_not_match_a_receipt(sealed, owner):
    signer.sign_checkpoint()
    before = latest()
    with transaction.atomic():
        factories.amend(sealed, owner, {"key": "H1", "prior": 0.1})
        honest = verify(members_of(sealed))
        receipt, leaves = latest(), public_leaves()
        transaction.set_rollback(True)
    keys.write_last_signed(before)
    factories.amend(sealed, owner, {"key": "H1", "prior": 0.9})
    rewritten = members_of(sealed)

    assert verify(rewritten).passed
    assert "tell different histories" in said(verify(rewritten, checkpoint=receipt))
    assert "come from different histories" in said(verify(rewritten, leaves=leaves))
    assert not verify(rewritten, leaf_hashes=[honest.events[1].leaf_hash]).passed
    assert verify(rewritten, leaf_hashes=[honest.events[0].leaf_hash]).findings["outside_checkpoint"].status == "passed"


def test_the_public_leaves_show_that_a_bundle_is_out_of_date(sealed, owner):
    members = members_of(sealed)
    assert statuses(verify(members, leaves=public_leaves()))["complete"] == "passed"
    resaved = io.BytesIO(public_leaves().read().replace(b"\n", b" \r\n") + b"\r\n")
    assert statuses(verify(members, leaves=resaved))["complete"] == "passed"

    factories.report(sealed, owner)

    assert "it has 1 of the 2 events that the record now has" in said(verify(members, leaves=public_leaves()))
    assert "Download the list again" in said(verify(members, leaves=io.BytesIO()))
    assert "cannot be used" in said(verify(members, leaves=io.BytesIO(b"<html>")))
